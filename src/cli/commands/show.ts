import { isUtf8 } from "node:buffer";
import { TxError } from "../../base/error.ts";
import { byteSize, printable, printableLines } from "../../base/wording.ts";
import { renderSummary } from "../../change/shorten.ts";
import { entryOf, type LogEntry, patchPartsOf, show } from "../../workspace/history/inspect.ts";
import { holderOf } from "../../workspace/history/moved-root.ts";
import type { EditResult } from "../../workspace/result.ts";
import { diffForOutput, styled } from "../colour.ts";
import type { Command, Invocation, Outcome } from "../command.ts";
import { writeOutputFile } from "../edit-outcome.ts";
import { VIEW_FLAGS } from "../flags.ts";
import { isTerminal, STDOUT } from "../../base/terminal.ts";
import { logRow, showText, withTurnFindings } from "../../present/history.ts";

const LISTED_FILES = 200;

export function patchOutcome(result: EditResult, patch: Iterable<Buffer>, json: boolean): Outcome {
  const whole = (): string => Buffer.concat([...patch]).toString();
  if (json) return { result: Object.assign(result, { diff: whole(), truncated: false }), text: "" };
  return {
    result: { ok: true, notes: result.notes },
    text: isTerminal(STDOUT) ? diffForOutput(whole()) : { parts: patch },
  };
}

async function showFile(invocation: Invocation, id: string, path: string): Promise<Outcome> {
  const { workspace, flags, json } = invocation;
  const bytes = await (await import("../../workspace/history/snapshots.ts")).fileAt(workspace, id, path);
  if (flags.has("output")) writeOutputFile(invocation, [bytes]);
  const encoding = isUtf8(bytes) ? "utf8" : "base64";
  const result = { ok: true, path, size: bytes.length, encoding, content: json ? bytes.toString(encoding) : "" };
  if (flags.has("output")) return { result, text: "" };
  return { result, text: isTerminal(STDOUT) ? printableLines(bytes.toString()) : bytes };
}

async function showFiles({ workspace, flags }: Invocation, step: LogEntry, id: string): Promise<Outcome> {
  if (flags.has("patch") || flags.has("output"))
    throw new TxError(
      "USAGE",
      `${id} names a whole tree here, not a change`,
      `For a patch from it to the disk: txedit diff ${id} --patch`,
    );
  const result = {
    ...(await (await import("../../workspace/history/snapshots.ts")).filesAt(workspace, id, flags.viewOptions)),
    step,
  };
  const rows = [
    ...result.files.map(({ path, size, target }) =>
      target === undefined ? `${path} (${byteSize(size)})` : `${path} -> ${target}`,
    ),
    ...result.unknown.map(({ path, reason }) => `${path} (not captured: ${reason})`),
  ].map((row) => `${printable(row)}\n`);
  const shown = flags.has("files") || flags.has("stat") ? rows : rows.slice(0, LISTED_FILES);
  const more =
    shown.length < rows.length
      ? `… and ${rows.length - shown.length} more (--files lists all; --include GLOB picks)\n`
      : "";
  return {
    result,
    text: `# ${logRow(step, styled)}${shown.join("")}${more}# txedit ${result.id} (one file: txedit show ${result.id} PATH; to go back: txedit restore ${result.id})\n`,
  };
}

export const showCommand: Command = {
  usage: "ID [PATH]",
  about:
    "Show what a plan, a landing or a turn holds, or a snapshot's files. An undo id shows the reverse. With PATH, print that file's bytes as they were, or as a plan would leave them.",
  arity: [1, 2],
  flags: {
    patch: { help: "print only the whole patch, which `git apply` takes" },
    files: { help: "list every file at that moment" },
    ...VIEW_FLAGS,
  },
  examples: ["txedit show 3fa9c21e", "txedit show 3fa9c21e --patch | git apply", "txedit show 3fa9c21e src/app.ts"],
  async run(invocation) {
    const { flags, json } = invocation;
    const [id, path] = invocation.positionals;
    if (path !== undefined) return showFile(invocation, id!, path);
    const workspace = holderOf(invocation.workspace, id!);
    const named = await entryOf(workspace, id!);
    if (named.kind === "snapshot" || flags.has("files")) return showFiles({ ...invocation, workspace }, named, id!);
    const result = await show(workspace, id!, flags.viewOptions);
    const patch =
      flags.has("patch") || flags.has("output") ? await patchPartsOf(workspace, id!, flags.viewOptions) : undefined;
    if (flags.has("output")) writeOutputFile(invocation, patch!);
    else if (patch) return patchOutcome(result, patch, json);
    const body = flags.has("stat") || patch ? renderSummary(result.files, Infinity) : diffForOutput(result.diff);
    return { result: withTurnFindings(result), text: showText(result, body, styled) };
  },
};
