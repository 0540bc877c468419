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
      await perform(...renumbered(name, requestOf(name, files, words, body), numbers), tx, stage);
    } catch (error) {
      if (!(error instanceof TxError)) throw error;
      failures.push({ label: `line ${line} (${printable(clip(header.trim(), SHOWN_HEADER_LENGTH))})`, error });
    }
  }
  if (blocks.length === 1 && failures[0]) throw failures[0].error;
  if (failures.length > 0) throw joinFailures(failures, blocks.length, "block");
}
