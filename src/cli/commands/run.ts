import { areBlocks } from "../../actions/blocks.ts";
import { blocks } from "../../workspace/edit/actions.ts";
import { shellWord } from "../../base/wording.ts";
import { isUtf8 } from "node:buffer";
import path from "node:path";
import { disk } from "../../base/disk.ts";
import { errorMessage, TxError } from "../../base/error.ts";
import { decode } from "../../text/encoding.ts";
import { patch } from "../../workspace/edit/edit.ts";
import type { ScriptInput } from "../../workspace/edit/run-script.ts";
import type { Command, Invocation } from "../command.ts";
import { editOptions, editOutcome, interruptibleOnceStaged } from "../edit-outcome.ts";
import { EDIT_FLAGS, SCRIPT_FLAGS } from "../flags.ts";
import { catchInterrupts, isTerminal, MAX_INPUT_BYTES, readInput, STDERR, STDIN, write } from "../../base/terminal.ts";

const HELP = "`txedit --help` shows how to start.";

function misuse(message: string, hint: string): TxError {
  return new TxError("USAGE", message, hint);
}

/** The bytes of a file that was named, or of standard input. */
function readArgument({ workspace }: Invocation, file: string | undefined, kind: string): Buffer {
  if (file === undefined && isTerminal(STDIN))
    throw misuse(`no ${kind} was given`, `Name a file or pipe it to standard input. ${HELP}`);
  const limit = Math.max(MAX_INPUT_BYTES, workspace.project.settings.limits.stagedBytes);
  let descriptor = STDIN;
  try {
    if (file !== undefined && file !== "-") descriptor = disk.openSync(file, "r");
    return readInput({ descriptor, what: `the ${kind}`, limit });
  } catch (error) {
    if (error instanceof TxError) throw error;
    const hint = "Check the path. `txedit --help` lists the commands.";
    throw misuse(`cannot read the ${kind} ${file}: ${errorMessage(error)}`, hint);
  } finally {
    if (descriptor !== STDIN) disk.closeSync(descriptor);
  }
}

function scriptText(bytes: Buffer): string {
  const { text, encoding } = decode(bytes);
  if (encoding.name !== "unknown") return text;
  throw new TxError("ENCODING", "the script is not UTF-8", "Save it as UTF-8.");
}

function scriptInput(invocation: Invocation): ScriptInput {
  const [file] = invocation.positionals;
  const code = invocation.flags.all("eval");
  if (code.length > 0 && file !== undefined)
    throw misuse(`both -e and the file ${file} were given`, "Give one script. Arguments for it go after --.");
  if (file?.endsWith(".py"))
    throw misuse(
      `${file} is Python, and a script is TypeScript or JavaScript`,
      `To stage what it does: txedit exec -- python3 ${shellWord(file)}`,
    );
  const source = code.length > 0 ? code.join("\n") : scriptText(readArgument(invocation, file, "script"));
  if (source.trim() === "")
    throw misuse("the script is empty", `Pass one on standard input, as a file or with -e. ${HELP}`);
  const isFile = file !== undefined && file !== "-" && disk.statSync(file).isFile();
  return { source, file: isFile ? disk.realpathSync(path.resolve(file)) : undefined, args: invocation.rest };
}

function readPayload(invocation: Invocation, given: string): [name: string, text: string] {
  const [, name, file] = /^([^=]+)=(.+)$/s.exec(given) ?? [];
  if (name === undefined) throw misuse(`--payload cannot be "${given}"`, "Write --payload name=FILE.");
  const bytes = readArgument(invocation, file, "payload");
  return [name, isUtf8(bytes) ? bytes.toString() : decode(bytes).text];
}

export const runCommand: Command = {
  usage: "[FILE | -] [-e CODE] [-- ARGS]",
  about:
    "Run a script against staged files, and print its diff with an id. The script is TypeScript or JavaScript, from standard input\nby default; the word `run` may be left out. Input that begins with `@@@ ` is blocks, and needs no script.\nNothing is written without -y or --apply. `txedit skill` describes blocks and the tx object.",
  arity: [0, 1],
  takesRest: true,
  flags: { ...SCRIPT_FLAGS, ...EDIT_FLAGS },
  examples: [
    `txedit -y <<'T'\n@@@ src/app.ts after 1\nimport os from "node:os";\n@@@ delete Parser.reset\nT`,
    `txedit <<'TS'\ntx.edit("src/app.ts", "parse(cfg)", "parse(cfg, strict)");\nTS`,
    `txedit -e 'tx.replaceAll("src/**/*.ts", "oldName", "newName")' --apply`,
    "txedit run codemod.ts --typecheck",
  ],
  async run(invocation) {
    const { flags, json, workspace } = invocation;
    const options = interruptibleOnceStaged(editOptions(flags));
    const input = scriptInput(invocation);
    if (areBlocks(input.source)) {
      const isInAFile = input.file !== undefined;
      return editOutcome(invocation, await blocks(workspace, input.source, { ...options, isInAFile }), true);
    }
    const { runScript } = await import("../../workspace/edit/run-script.ts");
    const result = await runScript(workspace, input, {
      ...options,
      payloads: Object.fromEntries(flags.all("payload").map((given) => readPayload(invocation, given))),
      allowExec: flags.has("allow-exec"),
      renameDetection: !flags.has("no-rename-detection"),
      onOutput: json ? undefined : (text) => write(STDERR, text),
      onTimeout: invocation.fail,
    });
    return editOutcome(invocation, result, true);
  },
};

const PATCH_FORMATS = ["v4a", "unified", "git", "search-replace"] as const;

export const patchCommand: Command = {
  usage: "[FILE | -]",
  about:
    "Stage a V4A envelope, a unified or git diff, or SEARCH/REPLACE blocks. It gets the same checks, diff and id as a script.\nNothing is written without --apply.",
  arity: [0, 1],
  flags: {
    "patch-format": { value: "NAME", help: `${PATCH_FORMATS.join(", ")} (detected by default)` },
    overwrite: { help: "let an add or a move replace an existing file" },
    "skip-failed": { help: "skip the files whose hunks fail, and stage the rest" },
    ...EDIT_FLAGS,
  },
  examples: ["git diff main topic | txedit patch", "txedit patch fix.diff --apply"],
  async run(invocation) {
    const { flags, positionals } = invocation;
    const options = editOptions(flags);
    const wanted = flags.text("patch-format");
    const format = PATCH_FORMATS.find((name) => name === wanted);
    if (wanted !== undefined && !format)
      throw misuse(`--patch-format cannot be "${wanted}"`, `Use one of: ${PATCH_FORMATS.join(", ")}.`);
    const text = readArgument(invocation, positionals[0], "patch");
    const result = await patch(invocation.workspace, text, {
      ...options,
      signal: options.apply ? catchInterrupts() : undefined,
      patch: { format, overwrite: flags.has("overwrite"), skipFailed: flags.has("skip-failed") },
    });
    return editOutcome(invocation, result, true);
  },
};
