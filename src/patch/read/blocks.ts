import { isBlank } from "../../text/likeness.ts";
import { badPatch, type BlockSplit, quoted, type Section, type Surroundings } from "../model.ts";
import { assertProse, FENCE, SEARCH_MARKER, TAG_FENCE } from "./markers.ts";

const DIVIDER = /^\s*={5,9}\s*$/;
const REPLACE_MARKER = /^\s*>{5,9} ?REPLACE\s*(?:<\/\w+>\s*)?$/;
const LINES_BACK_TO_PATH = 4;
/** Each divider is one more reading to try against the file. */
const MAX_DIVIDERS = 64;
const MAX_PATH_LINE = 1024;
const SHAPE_HINT =
  "Write each block as: the path, <<<<<<< SEARCH, the old lines, =======, the new lines, >>>>>>> REPLACE.";

interface Extent {
  dividers: number[];
  close: number;
}

const isFence = (line: string): boolean => FENCE.test(line) || TAG_FENCE.test(line);

/** The path that a fence carries, after its language, between two tags or in an attribute. */
function pathOnFence(line: string): string | undefined {
  const attribute = /^<[^>]*\s(?:path|file|filename|name)=["']([^"']+)["']/.exec(line)?.[1];
  const text = line.replace(FENCE, "").replace(/<[^<>]*>/g, "");
  const label = text.trim().split(/[\s:]/).at(-1)!;
  return attribute ?? (/[./]\w/.test(label) ? label : undefined);
}

/** The block's end, where any whole blocks inside it are its content. */
function nestedExtent(lines: readonly string[], open: number): Extent | undefined {
  const dividers: number[] = [];
  for (let index = open + 1, depth = 0; index < lines.length; index++) {
    const line = lines[index]!;
    if (SEARCH_MARKER.test(line)) depth++;
    else if (DIVIDER.test(line) && depth === 0) dividers.push(index);
    else if (REPLACE_MARKER.test(line) && depth > 0) depth--;
    else if (REPLACE_MARKER.test(line) && dividers.length > 0) return { dividers, close: index };
  }
  return undefined;
}

/** The block's end, where a lone SEARCH line is content, or where a second divider closes it. */
function flatExtent(lines: readonly string[], open: number): Extent | undefined {
  const dividers: number[] = [];
  let next: number | undefined;
  for (let index = open + 1; index < lines.length; index++) {
    const line = lines[index]!;
    if (SEARCH_MARKER.test(line) && dividers.length > 0) next ??= index;
    else if (REPLACE_MARKER.test(line) && dividers.length > 0) return { dividers, close: index };
    else if (DIVIDER.test(line) && next !== undefined) break;
    else if (DIVIDER.test(line)) dividers.push(index);
  }
  if (dividers.length !== 2) return undefined;
  const after = lines.slice(dividers[1]! + 1, next).filter((line) => !isBlank(line) && !isFence(line));
  return after.length <= (next === undefined ? 0 : 1) ? { dividers: [dividers[0]!], close: dividers[1]! } : undefined;
}

function extentOf(lines: readonly string[], open: number): Extent {
  const extent = nestedExtent(lines, open) ?? flatExtent(lines, open);
  if (!extent) throw badPatch(open, "this block is cut off, or lacks its ======= or its >>>>>>> REPLACE", SHAPE_HINT);
  // A further REPLACE line with no block of its own shows that the first was content.
  for (let index = extent.close + 1; index < lines.length; index++) {
    if (SEARCH_MARKER.test(lines[index]!) || DIVIDER.test(lines[index]!)) break;
    if (REPLACE_MARKER.test(lines[index]!)) extent.close = index;
  }
  const width = /<+/.exec(lines[open]!)![0].length;
  const twins = extent.dividers.filter((index) => lines[index]!.trimEnd() === "=".repeat(width));
  const dividers = twins.length > 0 ? twins : extent.dividers;
  if (dividers.length > MAX_DIVIDERS) {
    throw badPatch(
      open,
      `this block has more than ${MAX_DIVIDERS} divider lines`,
      "Use markers of another length, such as nine characters, or smaller blocks.",
    );
  }
  return { dividers, close: extent.close };
}

function pathIn(line: string, isOnlyChance: boolean, { exists }: Surroundings): string | undefined {
  if (line.length > MAX_PATH_LINE) return undefined;
  if (exists(line)) return line;
  const name = line
    .replace(/^(?:#+|\/\/|[-*] )?[\s*`]*(?:(?:file(?:name)?|path):[\s*`]*)?/i, "")
    .replace(/[\s*`:]+$/, "");
  if (name === "") return undefined;
  if (exists(name)) return name;
  if (!/\s/.test(name)) return /[./]\w/.test(name) || isOnlyChance || !/[.:!,]$/.test(line) ? name : undefined;
  const mentioned = new Set(
    line
      .split(/[\s`*"]+/)
      .map((word) => word.replace(/[.:,]+$/, ""))
      .filter((word) => /[./]\w/.test(word) && exists(word)),
  );
  if (mentioned.size === 1) return [...mentioned][0];
  return /\.\w+$/.test(line) ? name : undefined;
}

/** The path above a block, looking across fences and blank lines, but not into the block before. */
function pathAbove(
  lines: readonly string[],
  open: number,
  floor: number,
  isOnlyChance: boolean,
  around: Surroundings,
): string | undefined {
  for (let index = open - 1; index >= Math.max(floor, open - LINES_BACK_TO_PATH); index--) {
    const line = lines[index]!.trim();
    if (line === "") continue;
    if (!isFence(line)) return pathIn(line, isOnlyChance, around);
    const label = pathOnFence(line);
    if (label !== undefined) return label;
  }
  return undefined;
}

export function readBlocks(lines: readonly string[], around: Surroundings): Section[] {
  const sections = new Map<string, Section>();
  let name: string | undefined;
  for (let index = 0, floor = 0; index < lines.length; index++) {
    const line = lines[index]!;
    if (REPLACE_MARKER.test(line) || /^\s*<{3,} ?SEARCH/i.test(line) !== SEARCH_MARKER.test(line)) {
      throw badPatch(index, `${quoted(line)} belongs to no well-formed block`, SHAPE_HINT);
    }
    if (!SEARCH_MARKER.test(line)) {
      assertProse(lines, index);
      continue;
    }
    const open = index;
    name = pathAbove(lines, open, floor, name === undefined, around) ?? name;
    if (name === undefined)
      throw badPatch(open, "this block names no file", "Put the file's path alone on the line above <<<<<<< SEARCH.");
    const { dividers, close } = extentOf(lines, open);
    const splits = dividers.toReversed().map((at): BlockSplit => ({
      search: lines.slice(open + 1, at),
      divider: lines[at]!,
      replace: lines.slice(at + 1, close),
    }));
    if (!sections.has(name))
      sections.set(name, { format: "search-replace", at: open + 1, action: "update", from: name, to: name, hunks: [] });
    sections.get(name)!.hunks.push({ at: open + 1, lines: [], splits });
    index = close;
    floor = close + 1;
  }
  return [...sections.values()];
}
