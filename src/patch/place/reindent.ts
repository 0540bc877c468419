import { groupBy } from "../../base/collections.ts";
import { indentationOf, isBlank } from "../../text/likeness.ts";
import { type HunkLine, newLines } from "../model.ts";

/** A matched line's indentation in the patch and in the file. */
interface Sample {
  readonly index: number;
  readonly isRemoved: boolean;
  readonly patch: string;
  readonly file: string;
}

/** One level of indentation, in the patch and in the file. */
interface Levels {
  readonly patch: number;
  readonly file: string;
}

const TAB_COLUMNS = 4;
const USUAL_STEPS = [2, 3, 4, 8];
/** Enough lines on each side of a hunk to show how the file is indented. */
const STYLE_LINES = 40;

function columns(indentation: string): number {
  return indentation.replaceAll("\t", " ".repeat(TAB_COLUMNS)).length;
}

/** The commonest step by which these lines go deeper. */
function stepOf(lines: readonly string[]): string | undefined {
  const indents = lines.filter((line) => !isBlank(line)).map(indentationOf);
  const votes = new Map<string, number>();
  for (const [index, indent] of indents.entries()) {
    const above = indents[index - 1] ?? indent;
    const step = indent.startsWith(above) ? indent.slice(above.length) : "";
    if (step === "\t" || (!step.includes("\t") && USUAL_STEPS.includes(step.length)))
      votes.set(step, (votes.get(step) ?? 0) + 1);
  }
  return [...votes].sort(([a, forA], [b, forB]) => forB - forA || a.length - b.length)[0]?.[0];
}

function levelsOf(samples: readonly Sample[], hunk: readonly HunkLine[], nearby: readonly string[]): Levels {
  const usesTabs = samples.some(({ file }) => file.includes("\t"));
  const file = usesTabs ? "\t" : (stepOf(nearby) ?? " ".repeat(TAB_COLUMNS));
  const depths = new Map(samples.map((sample) => [columns(sample.patch), columns(sample.file)]));
  const ascending = [...depths].sort(([a], [b]) => a - b);
  const shallow = ascending[0]!;
  const deep = ascending.at(-1)!;
  const measured = ((deep[0] - shallow[0]) * columns(file)) / (deep[1] - shallow[1]);
  if (Number.isInteger(measured) && measured > 0) return { patch: measured, file };
  const seen = stepOf(newLines({ lines: hunk }));
  if (seen) return { patch: columns(seen), file };
  const scaled = (shallow[0] * columns(file)) / shallow[1];
  return { patch: USUAL_STEPS.includes(scaled) ? scaled : columns(file), file };
}

/** The indentation `distance` patch columns deeper than the sample's. What is less than a level is alignment, and stays spaces. */
function shifted({ file }: Sample, distance: number, levels: Levels): string {
  const steps = Math.floor(distance / levels.patch);
  const alignment = " ".repeat(distance - steps * levels.patch);
  if (steps >= 0) return file + levels.file.repeat(steps) + alignment;
  return file.slice(0, Math.max(0, file.length + steps * levels.file.length)) + alignment;
}

/** True when only the context is off, by the one space that should have been its sign. The new lines are then right as written. */
function lostItsSigns(samples: readonly Sample[], hunk: readonly HunkLine[]): boolean {
  const isOdd = (text: string): boolean => indentationOf(text).length % 2 === 1;
  const lacksOnlySign = ({ patch, file, isRemoved }: Sample): boolean =>
    !isRemoved && file === ` ${patch}` && isOdd(patch);
  const addsOddLine = hunk.some(({ sign, text }) => sign === "+" && isOdd(text) && !text.trimStart().startsWith("*"));
  return !addsOddLine && samples.every((sample) => sample.patch === sample.file || lacksOnlySign(sample));
}

/**
 * The hunk with its new lines indented as the file is, given that its old lines matched at `start`.
 * Undefined when the lines around an insertion disagree about how deep it belongs.
 */
export function reindent(
  hunk: readonly HunkLine[],
  lines: readonly string[],
  start: number,
): readonly HunkLine[] | undefined {
  const samples: Sample[] = [];
  let line = start;
  for (const [index, { sign, text }] of hunk.entries()) {
    if (sign === "+") continue;
    if (!isBlank(text))
      samples.push({ index, isRemoved: sign === "-", patch: indentationOf(text), file: indentationOf(lines[line]!) });
    line++;
  }
  if (lostItsSigns(samples, hunk) || samples.every(({ patch, file }) => patch === file)) return hunk;
  const levels = levelsOf(samples, hunk, lines.slice(Math.max(0, start - STYLE_LINES), line + STYLE_LINES));
  const byDepth = groupBy(samples, ({ patch }) => columns(patch));
  const depths = [...byDepth.keys()].sort((a, b) => a - b);
  const isUniform = new Map(
    [...byDepth].map(([depth, peers]) => [depth, peers.every(({ file }) => file === peers[0]!.file)]),
  );
  const result = [...hunk];
  for (const [index, entry] of hunk.entries()) {
    if (entry.sign !== "+" || isBlank(entry.text)) continue;
    const own = indentationOf(entry.text);
    const depth = depths.findLast((known) => known <= columns(own)) ?? depths[0]!;
    const sample = isUniform.get(depth) ? byDepth.get(depth)![0] : decidingSample(byDepth.get(depth)!, index);
    if (!sample) return undefined;
    result[index] = { sign: "+", text: shifted(sample, columns(own) - depth, levels) + entry.text.slice(own.length) };
  }
  return result;
}

/** Where the patch has flattened lines of several depths: the lines that are replaced decide, or else both neighbours together. */
function decidingSample(peers: readonly Sample[], index: number): Sample | undefined {
  const last = peers.findLastIndex((peer) => peer.index < index);
  const above = peers[last];
  const below = peers[last + 1];
  if (!above?.isRemoved) return above && below && above.file === below.file ? above : undefined;
  for (let at = last; peers[at]?.isRemoved; at--) if (peers[at]!.file !== above.file) return undefined;
  return above;
}
