import { catchInterrupts } from "../base/terminal.ts";
import type { EditOptions } from "../workspace/options.ts";
import type { Given } from "./flags.ts";
import path from "node:path";
import { disk } from "../base/disk.ts";
import { errorMessage, TxError } from "../base/error.ts";
import { patchParts } from "../change/render.ts";
import { invert } from "../change/changeset.ts";
import { changesNamed } from "../workspace/history/inspect.ts";
import type { EditResult } from "../workspace/result.ts";
import { diffForOutput } from "./colour.ts";
import type { Invocation, Outcome } from "./command.ts";
import { resultText } from "../present/results.ts";

export function editOptions(flags: Given): EditOptions {
  const apply = flags.has("apply") || flags.has("yes");
  if (apply && flags.has("dry-run")) {
    const hint = "Give one of them. Without --apply nothing is written.";
    throw new TxError("USAGE", "--apply and --dry-run contradict each other", hint);
  }
  return { ...flags.landOptions, apply, format: flags.has("format"), on: flags.text("on") };
}

/** Ctrl-C is caught only once all is staged: a handler would keep it from stopping a busy loop. */
export function interruptibleOnceStaged(options: EditOptions): EditOptions & { onStaged?: () => void } {
  if (!options.apply) return options;
  const interrupts = new AbortController();
  return { ...options, signal: interrupts.signal, onStaged: () => void catchInterrupts(interrupts) };
}

/** Writes the file that -o names. */
export function writeOutputFile({ flags, workspace }: Invocation, parts: Iterable<Uint8Array>): void {
  const file = flags.text("output")!;
  try {
    const descriptor = disk.openSync(path.resolve(workspace.project.cwd, file), "w");
    try {
      for (const part of parts) disk.writeFileSync(descriptor, part);
    } finally {
      disk.closeSync(descriptor);
    }
  } catch (error) {
    if (error instanceof TxError) throw error;
    const hint = "Give -o a file in a folder that exists and can be written.";
    throw new TxError("IO", `cannot write the patch to ${file}: ${errorMessage(error)}`, hint);
  }
}

function savePatch(invocation: Invocation, result: EditResult): void {
  const id = result.undoId ?? result.id;
  const changes = id === null ? [] : changesNamed(invocation.workspace, id, {}).changes;
  try {
    const patch = patchParts(result.applied ? invert(changes) : changes, invocation.flags.number("unified"));
    writeOutputFile(invocation, patch);
  } catch (error) {
    // The landing stands, so its undo id must still be printed.
    if (!result.applied) throw error;
    result.notes.push(errorMessage(error));
  }
}

/** How every dry run and landing is shown. `withDiff` is for a landing whose diff nobody has seen. */
export function editOutcome(invocation: Invocation, result: EditResult, withDiff = false): Outcome {
  const { flags, json } = invocation;
  if (flags.has("output")) savePatch(invocation, result);
  const stat = flags.has("stat") || flags.has("output");
  return { result, text: json ? "" : resultText(result, { stat, withDiff, colour: diffForOutput }) };
}
