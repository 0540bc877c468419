import { catchInterrupts, STDERR, write } from "../../base/terminal.ts";
import { tryText } from "../../present/commands.ts";
import { notesText } from "../../present/results.ts";
import { tryOn } from "../../workspace/commands/try.ts";
import type { Command } from "../command.ts";
import { SESSION_FLAG, TIMEOUT_FLAG } from "../flags.ts";

export const tryCommand: Command = {
  usage: "ID -- COMMAND…",
  about:
    "Run a command, such as your tests, on a plan or at any moment. It runs on a private copy, and what it writes is dropped.\nIts input, output and exit code pass through. It is no sandbox.",
  arity: [1, Infinity],
  takesRest: true,
  flags: { ...TIMEOUT_FLAG, ...SESSION_FLAG },
  examples: ["txedit try 3fa9c21e -- npm test"],
  async run({ workspace, flags, json, positionals: [id, ...words], rest }) {
    const { timeout, session } = flags.landOptions;
    const result = await tryOn(workspace, id!, [...words, ...rest], {
      timeout,
      session,
      signal: catchInterrupts(),
      sharesInput: true,
      onOutput: json ? undefined : (bytes, descriptor) => write(descriptor, bytes),
    });
    if (json) return { result, text: "", exitCode: result.exitCode };
    write(STDERR, notesText([...workspace.takeNotes(), ...result.notes]) + tryText(result));
    return result.exitCode;
  },
};
