import { TxError } from "../base/error.ts";
import { clip, printable } from "../base/wording.ts";
import type { Tx } from "../script/api.ts";
import { joinFailures } from "../stage/edit-text.ts";
import type { Stage } from "../stage/stage.ts";
import { type Block, readHeader, requestOf } from "./blocks.ts";
import { LineNumbers } from "./line-numbers.ts";
import { type Action, type ActionName, ACTIONS, perform, type Request } from "./table.ts";

const SHOWN_HEADER_LENGTH = 60;
const MAY_HOLD_A_LINE_NUMBER = /\s\d+(?:[-,]\d+)?\s*$/;
const SHIFTED_LINES = "The line numbers shown count the changes of the blocks above, so do not put them in a header.";

/** The request, with its line numbers as they are now. */
function renumbered(name: ActionName, request: Request, numbers?: LineNumbers): [ActionName, Request] {
  const { place: side }: Action = ACTIONS[name];
  if (!numbers || !Array.isArray(request.place)) return [name, request];
  const [first, last] = request.place as [number, number];
  const path = request.files[0]!;
  if (first > last || (first === 0 && side !== "after"))
    throw new TxError("USAGE", `there are no lines ${first}-${last}`, "Lines count from 1, and the lower comes first.");
  if (side === "lines") return [name, { ...request, place: numbers.range(path, [first, last]) }];
  return ["after", { ...request, place: numbers.gap(path, side === "after" ? last : first - 1, last) }];
}

/** The error that a request gives on the files as they were before the call, if it gives one. */
async function errorBeforeCall(name: ActionName, request: Request, tx: Tx, stage: Stage): Promise<unknown> {
  // A scope sees no other edits, and one that throws keeps none of its own.
  const tried = tx.scope(async () => {
    await perform(name, request, tx, stage);
    throw new Error("it works there");
  });
  return tried.catch((error: unknown) => error);
}

/** Runs one block. A line number in its error either is one that a header can use, or is said not to be. */
async function runBlock(name: ActionName, request: Request, tx: Tx, stage: Stage): Promise<void> {
  try {
    await perform(name, request, tx, stage);
  } catch (error) {
    if (!(error instanceof TxError) || !looksForPlace(name, request) || !isEdited(stage, request.files[0]!))
      throw error;
    // What is nearest to a missing text may be the work of an earlier block.
    const isMissing = error.code === "NO_MATCH" || error.code === "NOT_FOUND";
    const before = isMissing ? undefined : await errorBeforeCall(name, request, tx, stage);
    if (before instanceof TxError && before.code === error.code) throw before;
    throw new TxError(error.code, error.message, `${error.hint} ${SHIFTED_LINES}`, error.details);
  }
}

/** True where the place is found by a text or a symbol, and not by its number. */
function looksForPlace(name: ActionName, { place }: Request): boolean {
  return name === "edit" || (place !== undefined && typeof place !== "number" && !Array.isArray(place));
}

function isEdited(stage: Stage, path: string): boolean {
  const { file, entry } = stage.locate(path);
  const original = stage.contentBeforeRun(file);
  return entry.kind === "file" && original !== undefined && entry.content !== original;
}

/** Runs the blocks in order. A block that fails does not stop the rest, so that one error can name every failure. */
export async function runBlocks(blocks: readonly Block[], tx: Tx, stage: Stage): Promise<void> {
  // Following lines costs a pass over each file that is edited.
  const needsNumbers = blocks.some(({ header }) => MAY_HOLD_A_LINE_NUMBER.test(header));
  const numbers = needsNumbers ? new LineNumbers(stage) : undefined;
  const failures: { label: string; error: TxError }[] = [];
  let files: readonly string[] = [];
  for (const { line, header, body } of blocks) {
    try {
      const { name, files: named, words } = readHeader(header);
      if (named.length > 0) files = named;
      if (numbers) numbers.block = line;
      await runBlock(...renumbered(name, requestOf(name, files, words, body), numbers), tx, stage);
    } catch (error) {
      if (!(error instanceof TxError)) throw error;
      failures.push({ label: `line ${line} (${printable(clip(header.trim(), SHOWN_HEADER_LENGTH))})`, error });
    }
  }
  if (blocks.length === 1 && failures[0]) throw failures[0].error;
  if (failures.length > 0) throw joinFailures(failures, blocks.length, "block");
}
