import { AGENT_NAMES, SCOPES } from "../../agents/init/agents.ts";
import { init, type InitResult, type InitStep } from "../../agents/init/init.ts";
import { PARTS } from "../../agents/init/installer.ts";
import { TxError } from "../../base/error.ts";
import { diffForOutput } from "../colour.ts";
import type { Command } from "../command.ts";
import { type Given, LAND_FLAGS } from "../flags.ts";
import { resultText } from "../../present/results.ts";
import { catchInterrupts } from "../../base/terminal.ts";

/** A flag's values, given one by one or with commas. */
function choices<T extends string>(flags: Given, name: string, known: readonly T[]): T[] {
  const values = flags.all(name).flatMap((given) => given.split(",")) as T[];
  const wrong = values.find((value) => !known.includes(value));
  if (wrong === undefined) return values;
  throw new TxError("USAGE", `--${name} cannot be "${wrong}"`, `Use one of: ${known.join(", ")}.`);
}

/** A whole copy of the manual would bury the few lines of settings. */
function withoutManual(fileDiff: string): string {
  const isWholeManual = /^diff --git .*SKILL\.md"?\n(new|deleted) file/.test(fileDiff);
  return isWholeManual ? `${fileDiff.split(/^@@/m)[0]}… the text of \`txedit skill\`\n` : fileDiff;
}

function stepText(step: InitStep, stat: boolean): string {
  const fileDiffs = step.diff.split(/^(?=diff --git )/m).map(withoutManual);
  const text = resultText({ ...step, diff: fileDiffs.join("") }, { stat, withDiff: true, colour: diffForOutput });
  return text.replace(/^(# txedit .*: )txedit(?= apply )/gm, (_all, start: string) => start + step.command);
}

function agentsText({ agents, byHand, applied }: InitResult, remove: boolean): string {
  const verbs = remove ? { done: "removed", planned: "would remove" } : { done: "installed", planned: "would install" };
  const verb = applied ? verbs.done : verbs.planned;
  const rows = agents.map(({ title, changed, unchanged }) => {
    const cells = [
      changed.length > 0 && `${verb} ${changed.join(", ")}`,
      !remove && unchanged.length > 0 && `has ${unchanged.join(", ")} already`,
    ];
    return `${title}: ${cells.filter(Boolean).join("; ") || "takes none of those parts"}\n`;
  });
  if (byHand.length > 0) rows.push("Left to do by hand:\n", ...byHand.map((step) => `  ${step}\n`));
  return rows.join("");
}

export const initCommand: Command = {
  usage: "",
  about:
    "Install the skill, the MCP server and the hooks for the agents that are in use. Other settings stay as they are, and it can be undone.",
  arity: [0, 0],
  flags: {
    agent: { value: "NAME", help: `${AGENT_NAMES.join(", ")}; may be repeated (default: those found)` },
    scope: { value: "SCOPE", help: "project (default) or user" },
    only: { value: "PART", help: `${PARTS.join(", ")}; may be repeated` },
    remove: { help: "take out what init installs" },
    "dry-run": LAND_FLAGS["dry-run"]!,
    stat: LAND_FLAGS.stat!,
    unified: LAND_FLAGS.unified!,
  },
  examples: ["txedit init --dry-run", "txedit init --agent claude --only hooks", "txedit init --scope user --remove"],
  async run({ workspace, flags }) {
    const remove = flags.has("remove");
    const result = await init(workspace, {
      agents: choices(flags, "agent", AGENT_NAMES),
      scope: choices(flags, "scope", SCOPES).at(-1),
      only: choices(flags, "only", PARTS),
      remove,
      dryRun: flags.has("dry-run"),
      context: flags.number("unified"),
      signal: catchInterrupts(),
    });
    const steps = [result, ...result.otherSteps].map((step) => stepText(step, flags.has("stat")));
    return { result, text: steps.join("") + agentsText(result, remove) };
  },
};
