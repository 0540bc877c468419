import { isBlank } from "../../text/likeness.ts";
import type { Span, Splice } from "../../text/splice.ts";
import { HASH_COMMENTS } from "./brackets.ts";
import { aboveComments, appendLines, insertion, lineAbove, lineBelow, lineEnd, lineStart, nextLine } from "./layout.ts";
import { keyName } from "./toml-scalars.ts";
import type { Value } from "./value.ts";

export type Table = Map<string, Value>;
type PairText = (name: string, value: Value) => string;

export function isTable(value: Value): value is Table {
  return value instanceof Map;
}

export function isTableList(value: Value): value is Table[] {
  return Array.isArray(value) && value.length > 0 && value.every(isTable);
}

function isBlankLine(line: string | undefined): boolean {
  return line !== undefined && isBlank(line);
}

/** Each header with its pairs. A table that holds only tables needs no header of its own. */
export function sectionsFor(names: string[], value: Table | Table[], pair: PairText): string[] {
  const section = (header: string, table: Table): string =>
    [header, ...[...table].map(([name, item]) => pair(keyName(name), item))].join("\n");
  if (Array.isArray(value)) return value.map((item) => section(`[[${names.join(".")}]]`, item));
  const holdsOnlyTables = value.size > 0 && [...value.values()].every((item) => isTable(item) || isTableList(item));
  if (!holdsOnlyTables) return [section(`[${names.join(".")}]`, value)];
  return [...value].flatMap(([name, item]) => sectionsFor([...names, keyName(name)], item as Table | Table[], pair));
}

/** Adds sections after one of `all` and the comments that end it, or with none at the end of the text. */
export function sectionsAfter(text: string, all: readonly Span[], after: Span | undefined, added: string[]): Splice {
  if (isBlank(text)) return appendLines(text, added.join("\n\n"));
  const next = after && all[all.indexOf(after) + 1];
  const limit = next ? Math.max(aboveComments(text, next.start, HASH_COMMENTS.line), after.end) : text.length;
  const at = lineEnd(text, text.slice(0, limit).trimEnd().length);
  const gap = next && !isBlankLine(lineBelow(text, at)) ? "\n" : "\n\n";
  return insertion(at, gap + added.join(gap));
}

export function sectionsBefore(text: string, next: Span, added: string[]): Splice {
  return insertion(aboveComments(text, next.start, HASH_COMMENTS.line), `${added.join("\n\n")}\n\n`);
}

/** Sections that follow each other as one span, with one of the blank lines that set it off. */
export function withBlankLines(text: string, sections: readonly Span[]): Span[] {
  const runs: Span[] = [];
  for (const { start, end } of sections) {
    const previous = runs.at(-1);
    const follows = previous && isBlank(text.slice(lineEnd(text, previous.end), start));
    if (follows) previous.end = end;
    else runs.push({ start, end });
  }
  return runs.map(({ start, end }) => {
    const below = lineBelow(text, end);
    if (isBlank(text.slice(0, start))) return { start, end: isBlankLine(below) ? nextLine(text, end) : end };
    const isSetOff = isBlankLine(lineAbove(text, start)) && (below === undefined || isBlank(below));
    return { start: isSetOff ? lineStart(text, start) - 1 : start, end };
  });
}
