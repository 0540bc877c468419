import { type Action, type ActionName, ACTIONS } from "../../actions/table.ts";
import { act } from "../../workspace/edit/actions.ts";
import type { Command } from "../command.ts";
import { editOptions, editOutcome, interruptibleOnceStaged } from "../edit-outcome.ts";
import { EDIT_FLAGS } from "../flags.ts";

/** As a header, except that the FILES of an action that takes many come last. */
function commandFor(name: ActionName, about: string, examples: string[]): Command {
  const action: Action = ACTIONS[name];
  const [fewest, most] = action.arity;
  const ownFlags = Object.keys(action.flags ?? {});
  return {
    usage: action.takesFiles ? `${action.usage} [FILES…]` : `PATH ${action.usage}`,
    about: `${about}\nNothing is written without -y or --apply.`,
    arity: action.takesFiles ? [fewest, Infinity] : [fewest + 1, most + 1],
    flags: { ...action.flags, ...EDIT_FLAGS },
    examples,
    async run(invocation) {
      const { flags, positionals, workspace } = invocation;
      const request = {
        files: action.takesFiles ? positionals.slice(most) : positionals.slice(0, 1),
        operands: action.takesFiles ? positionals.slice(0, most) : positionals.slice(1),
        flags: new Set(ownFlags.filter((flag) => flags.has(flag))),
        body: "",
      };
      const options = interruptibleOnceStaged(editOptions(flags));
      return editOutcome(invocation, await act(workspace, name, request, options), true);
    },
  };
}

export const subCommand = commandFor(
  "sub",
  "Replace every match of a literal text in FILES, the current folder by default. Ignored and binary files are skipped.",
  [
    "txedit sub -y tool@v1 tool@v2",
    "txedit sub -yE 'get(\\w+)Sync' 'read$1' 'src/**/*.ts'",
    "txedit sub -y -- --old --new",
  ],
);

export const rewriteCommand = commandFor(
  "rewrite",
  "Rewrite code by its syntax in FILES, the current folder by default. $A stands for one node, and $$$A for several.",
  ["txedit rewrite -y 'log($$$A)' 'logger.info($$$A)' src"],
);

export const renameCommand = commandFor(
  "rename",
  "Rename a symbol that PATH declares or uses, in the whole project, and list what still holds the old name.",
  ["txedit rename -y src/parser.ts Parser.parse read"],
);

export const moveCommand = commandFor(
  "move",
  "Move a file or folder to the full path TO, or with NAMEs move those symbols there. Imports follow, and what still names the old path is listed.",
  ["txedit move -y src/a.ts src/lib/a.ts", "txedit move -y src/app.ts src/parse.ts parse Options"],
);

export const setCommand = commandFor(
  "set",
  "Set a key in JSON, YAML or TOML, and change no other byte. VALUE stays a string where the old value is one; otherwise it is JSON if it parses.",
  ["txedit set -y package.json version 2.0.0", "txedit set -y ci.yml 'jobs.test.steps[0].uses' tool@v2"],
);

export const unsetCommand = commandFor("unset", "Remove a key, or a list's item, from JSON, YAML or TOML.", [
  "txedit unset -y package.json scripts.lint",
]);
