// What the sender of an edit does not know yet: where each change landed, and how often.
import { withRawBytesSpelt } from "../../text/encoding.ts";
import { groupBy } from "../../base/collections.ts";
import { clip, count, printable, shortList } from "../../base/wording.ts";
import type { FileDiff } from "../../change/file-diff.ts";
import { lineTotals } from "../../change/file-summary.ts";
import { isBlank } from "../../text/likeness.ts";
import { addedBy, blockOf, joined, keyOf, linesIn, removedBy, type Spot, spotsOf } from "./spots.ts";
import { type Surroundings, surroundings } from "./surroundings.ts";

/** A row is made only if there is room for it, since naming a symbol means parsing its file. */
type Row = () => string;

/** With the totals and the id, the report stays within about 1,000 bytes. */
const ROWS_BYTES = 800;
const QUOTED_LENGTH = 48;
const NAMED_FILES = 3;
/** Changes this near to each other are one edit that the diff has split. */
const NEAR_LINES = 2;
const MOVED_BLOCK_LINES = 3;
const MAX_COMPARED_BLOCKS = 200;
const MAX_EXAMINED_BYTES = 32 << 20;

function quoted(text: string): string {
  const mark = text.includes("`") ? '"' : "`";
  return mark + clip(withRawBytesSpelt(text.trim()), QUOTED_LENGTH) + mark;
}

const lineOf = (spot: Spot): string => `${spot.file.path}:${spot.newStart + 1}`;
const firstText = (lines: readonly string[]): string => quoted(lines.find((line) => !isBlank(line)) ?? "");

/** A long line is quoted from a little before its change. */
function quotedNear(line: string, column: number): string {
  const start = column - QUOTED_LENGTH / 2;
  const fits = line.trim().length <= QUOTED_LENGTH || start <= line.search(/\S/);
  return quoted(fits ? line : `…${line.slice(start)}`);
}

/** Blanks that change are the whole news, so they are spelt out. */
function shownWords(text: string): string {
  return isBlank(text) || text !== text.trim() ? JSON.stringify(text) : quoted(text);
}

function whereAdded(spot: Spot, around: Surroundings): string {
  const above = spot.file.fresh.slice(0, spot.newStart).findLastIndex((line) => !isBlank(line));
  if (above < 0) return "at the top";
  const closed = around.closedBy(spot.file, above);
  return `after ${quoted(spot.file.fresh[above]!)}${closed ? ` of ${closed}` : ""}`;
}

function describe(spot: Spot, sent: string, around: Surroundings): string {
  const { oldCount, newCount } = spot;
  const symbol = around.holding(spot);
  const inSymbol = symbol ? ` in ${symbol}` : "";
  if (oldCount === 0) return `+${newCount} ${whereAdded(spot, around)}${inSymbol}`;
  if (newCount === 0) return `-${oldCount} from ${firstText(removedBy(spot))}${inSymbol}`;
  if (oldCount > 1 || newCount > 1) return `+${newCount} -${oldCount} from ${firstText(removedBy(spot))}${inSymbol}`;
  const [fresh] = addedBy(spot) as [string];
  const isNews = !sent.includes((spot.words?.fresh ?? fresh).trim());
  const near = (line: string): string => quotedNear(line, spot.words?.column ?? 0);
  return `was ${near(removedBy(spot)[0]!)}${isNews ? `, now ${near(fresh)}` : ""}${inSymbol}`;
}

function repeatedRow(spots: readonly Spot[], around: Surroundings): Row {
  const first = spots[0]!;
  const paths = [...new Set(spots.map(({ file }) => file.path))];
  const lines = [...new Set(spots.map(({ newStart }) => String(newStart + 1)))];
  const where = paths.length > 1 ? shortList(paths, NAMED_FILES) : `${paths[0]}:${shortList(lines)}`;
  const { words } = first;
  if (words) return () => `${spots.length}× ${shownWords(words.old)} → ${shownWords(words.fresh)} in ${where}`;
  return () => `${spots.length}× in ${where}; the first: ${describe(first, addedBy(first).join(""), around)}`;
}

/** Takes the blocks that went from one spot to another out of `spots`. */
function takeMovedBlocks(spots: Set<Spot>, around: Surroundings): Row[] {
  const large = (side: "oldCount" | "newCount"): Spot[] =>
    [...spots].filter((spot) => spot[side] >= MOVED_BLOCK_LINES).slice(0, MAX_COMPARED_BLOCKS);
  const targets = large("newCount").map((spot) => ({ spot, text: blockOf(addedBy(spot)).join("\n") }));
  return large("oldCount").flatMap((from) => {
    const block = blockOf(removedBy(from));
    const text = block.join("\n");
    const target = targets.find(({ spot, text: added }) => spot !== from && added.includes(text));
    if (from.newCount > 0 || block.length < MOVED_BLOCK_LINES || !target) return [];
    const to = target.spot;
    spots.delete(from);
    if (target.text === text && to.oldCount === 0) spots.delete(to);
    const what = `moved ${count(from.oldCount, "line")} from ${firstText(block)}`;
    return () => `${from.file.path}:${from.oldStart + 1} ${what} to ${lineOf(to)}, ${whereAdded(to, around)}`;
  });
}

function lineRows(diffs: readonly FileDiff[], sent: string): Row[] {
  const around = surroundings();
  const spots = new Set(diffs.flatMap(({ pair }) => spotsOf(pair)));
  const moved = takeMovedBlocks(spots, around);
  const inOldFiles = [...spots].filter(({ file }) => file.old.length > 0 && file.fresh.length > 0);
  const groups = [...groupBy(inOldFiles, keyOf).values()];
  // Words that repeat inside one rewritten line are no pattern.
  const isRepeated = (group: Spot[]): boolean => lineOf(group[0]!) !== lineOf(group.at(-1)!);
  const repeated = groups.filter(isRepeated).sort((a, b) => b.length - a.length);
  const told = new Set(repeated.flat());
  const isOneEdit = (last: Spot, next: Spot): boolean =>
    last.file === next.file &&
    last.oldCount > 0 &&
    next.oldCount > 0 &&
    next.oldStart - last.oldStart - last.oldCount < NEAR_LINES;
  const single = joined(
    inOldFiles.filter((spot) => !told.has(spot)),
    isOneEdit,
  );
  return [
    ...moved,
    ...repeated.map((group) => repeatedRow(group, around)),
    ...single.map((spot) => () => `${lineOf(spot)} ${describe(spot, sent, around)}`),
  ];
}

/** What happened to a file as a whole, if anything. */
function fileNews({ summary, pair: { before, after } }: FileDiff): [kind: string, name: string] | undefined {
  const { path, status, from, added, removed, mode } = summary;
  if (status === "moved") return ["moved", `${from} → ${path}`];
  if (status !== "modified")
    return [status, added + removed > 0 ? `${path} (${count(added + removed, "line")})` : path];
  if (mode) return [`mode ${mode.to} for`, path];
  const holdsText = [before, after].every((entry) => entry.kind === "file" && entry.content.weight > 0);
  if (summary.binary || !holdsText) return ["rewrote", `${path} (+${added} -${removed})`];
  const linesAreSame = added === removed && linesIn(before).join("") === linesIn(after).join("");
  return linesAreSame ? ["changed only the line endings or encoding of", path] : undefined;
}

function fileRows(diffs: readonly FileDiff[]): Row[] {
  const news = diffs.map(fileNews).filter((item) => item !== undefined);
  return Array.from(
    groupBy(news, ([kind]) => kind),
    ([kind, items]) =>
      () =>
        `${kind} ${shortList(
          items.map(([, name]) => name),
          NAMED_FILES,
        )}`,
  );
}

/** `sent` is what the sender wrote, which is not said back. `commandForAll` shows what did not fit. */
export function briefOf(diffs: readonly FileDiff[], sent: string, commandForAll: string): string {
  let bytes = 0;
  const text = diffs.filter(({ summary }) => !summary.binary && !summary.kind && summary.added + summary.removed > 0);
  const examined = text.filter(({ pair }) => {
    for (const entry of [pair.before, pair.after]) bytes += entry.kind === "file" ? entry.content.weight : 0;
    return bytes <= MAX_EXAMINED_BYTES;
  });
  const unexamined = new Set(text.slice(examined.length).filter(({ summary }) => summary.status === "modified"));
  const rows = [...fileRows(diffs.filter((diff) => !unexamined.has(diff))), ...lineRows(examined, sent)];
  let shown = "";
  let used = 0;
  for (; used < rows.length; used++) {
    const row = `${printable(rows[used]!())}\n`;
    if (Buffer.byteLength(shown + row) > ROWS_BYTES) break;
    shown += row;
  }
  const left = [
    ...(used < rows.length ? [count(rows.length - used, "more change")] : []),
    ...(examined.length < text.length ? [`the changes in ${count(text.length - examined.length, "more file")}`] : []),
  ];
  if (left.length === 0) return shown;
  const { added, removed } = lineTotals(diffs.map(({ summary }) => summary));
  return `${shown}… and ${left.join(" and ")}; in all ${count(diffs.length, "file")}, +${added} -${removed} (${commandForAll})\n`;
}
