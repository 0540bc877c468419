// An anchor is a line to search on from. One that opens an indented block also says which block is meant.
import { indentationOf, isBlank } from "../../text/likeness.ts";
import { countAtMost } from "../../text/lines.ts";
import type { Candidates, Missed } from "./candidates.ts";
import type { LineTable } from "./line-table.ts";
import { oldLines, quoted } from "../model.ts";

/** Lines that say nothing about which block they are in. */
const BLANK_OR_CLOSER = /^\s*(?:[)\]}][\s)\]};,]*|end|fi|done|<\/[\w.-]+>)?\s*$/;
/** `public:` or a goto's label stands at the margin without ending the block around it. */
const LABEL = /^\s*\w+:\s*$/;

function opensBlock({ lines }: LineTable, header: number): boolean {
  let next = header + 1;
  while (next < lines.length && (isBlank(lines[next]!) || lines[next]!.trim() === "{")) next++;
  return next < lines.length && indentationOf(lines[next]!).length > indentationOf(lines[header]!).length;
}

/** The first line of the block that holds all `length` lines from `start`, where that block begins after the header's own has ended. */
function otherBlock(table: LineTable, header: number, start: number, length: number): number | undefined {
  const end = table.blockEnd(header);
  if (start <= end || !opensBlock(table, header)) return undefined;
  if (LABEL.test(table.lines[end]!) && !table.lines[header]!.includes(":")) return undefined;
  const openers = Array.from({ length }, (_, offset) => start + offset)
    .filter((line) => !BLANK_OR_CLOSER.test(table.lines[line]!))
    .map((line) => table.enclosing(line));
  // A hunk that shows a block's first line says itself which block it means.
  const showsOpener = openers.some((opener) => opener >= start);
  return !showsOpener && openers.every((opener) => opener >= end) ? openers[0] : undefined;
}

/** The refusal for a place that the search reached only by running on from an anchor's block into another. */
export function strayedFromAnchor(
  table: LineTable,
  { hunk, anchored = [] }: Candidates,
  place: number,
): Missed | undefined {
  let start = place;
  let length = oldLines(hunk).length;
  for (const [level, headers] of anchored.toReversed().entries()) {
    // A hunk may repeat its anchor as context, but each anchor stands below the one before.
    const above = countAtMost(headers, level === 0 && length > 0 ? start : start - 1);
    const header = headers[above - 1];
    if (header === undefined) return undefined;
    const other = otherBlock(table, header, start, length);
    if (other !== undefined && headers.slice(0, above).every((outer) => table.blockEnd(outer) < start)) {
      const name = (line: number): string => quoted(table.lines[line]!.trim());
      const wanted = `under its @@ anchor ${name(header)}: that place is inside ${name(other)}`;
      return { kind: "elsewhere", wanted, starts: [place] };
    }
    start = header;
    length = 1;
  }
  return undefined;
}
