import { TxError } from "../../base/error.ts";
import type { Span } from "../../text/splice.ts";
import { isComment, kindOf, type PatternLanguage, patternLanguages, spanOf, stringsInFragment } from "./languages.ts";
import { laidOutLike } from "./list-layout.ts";
import { indentAt, lineStart, Passage } from "./passage.ts";
import type { Query } from "./query.ts";
import { quoted, withSigil } from "./readings.ts";
import { roleOfCapture } from "./roles.ts";
import type { Capture, Found } from "./search.ts";

/** The place that a template is filled in for. */
export interface Site {
  readonly found: Found;
  readonly language: PatternLanguage;
  readonly text: string;
  readonly ending: string;
  readonly usesTabs: boolean;
  /** path:line, for errors. */
  where(): string;
  indentAt(offset: number): string;
  /** A stretch of the file, with the matches inside it rewritten. */
  take(span: Span): Passage;
}

/** A variable in the template, or the backslash of an escaped `\$`, which has no name. */
interface Slot extends Span {
  readonly name?: string;
}

/** Brackets that hold only variables and stand the same in the pattern, such as `($A, $B)` or `{ $$$BODY }`. */
interface Group extends Span {
  readonly slots: readonly Slot[];
}

const SLOT = /\\(?=\$+[A-Z_])|(?<!\\\$*)(?:(\$+)([A-Z_][A-Z_\d]*)|\$\$\$(?!\w))/g;
const GROUP = /[([{] *\$+[A-Z][A-Z_\d]*(?:, *\$+[A-Z][A-Z_\d]*)* *[)\]}]/g;
const UP_TO_CLOSING_BRACKET = /(?:\s|,|\/\*[^]*?\*\/|(?:\/\/|#).*[\r\n])*/y;

function isOwnVariable(name: string): boolean {
  return patternLanguages().some(
    ({ patterns }) => patterns.ownVariables && new RegExp(patterns.ownVariables).test(name),
  );
}

function slotsOf(source: string, query: Query): Slot[] {
  return [...source.matchAll(SLOT)].flatMap(({ index: start, 0: whole, 2: word = "" }): Slot[] => {
    const end = start + whole.length;
    if (whole === "\\") return [{ start, end }];
    if (query.variables.has(word)) return [{ start, end, name: word }];
    // In $NAMEAsync and $NAME_old the variable ends one character sooner.
    // With no such variable it is a name, like $Element.
    if (/[a-z]/.test(source[end] ?? ""))
      return query.variables.has(word.slice(0, -1)) ? [{ start, end: end - 1, name: word.slice(0, -1) }] : [];
    if (isOwnVariable(whole)) return [];
    const bound = [...query.variables].map(([name, kind]) => (kind === "many" ? "$$$" : "$") + name);
    throw new TxError(
      "SCRIPT",
      `the replacement uses ${whole}, which the pattern ${query.shown} does not capture`,
      `${bound.length > 0 ? `Use ${bound.join(", ")}, or capture` : "Capture"} it in the pattern under a name that starts with a letter. For literal text, put a backslash before the $.`,
    );
  });
}

/** Replacement text with variables. */
export class Template {
  readonly #source: string;
  readonly #query: Query;
  /** This template with its lists spread over lines, by the resulting source. */
  readonly #spread = new Map<string, Template>();
  readonly #slots: readonly Slot[];
  readonly #groups: readonly Group[];
  /** The template's own step of indentation, where that is spaces. */
  readonly #step: string | undefined;
  readonly #strings = new Map<PatternLanguage, Span[]>();

  constructor(source: string, query: Query) {
    this.#source = source;
    this.#query = query;
    this.#slots = slotsOf(source, query);
    const squeezed = (code: string): string => code.replace(/\s+/g, "");
    this.#groups = [...source.matchAll(GROUP)]
      .filter(([group]) => squeezed(query.code ?? "").includes(squeezed(group)))
      .map(({ index: start, 0: { length } }) => ({
        start,
        end: start + length,
        slots: this.#slots.filter((slot) => slot.start > start && slot.end < start + length),
      }));
    this.#step = source.match(/(?<=\n) +(?=\S)/g)?.sort()[0];
  }

  fill(site: Site): Passage {
    const source = laidOutLike(site, this.#source, this.#groups);
    if (source === this.#source) return this.#fill(site);
    if (!this.#spread.has(source)) this.#spread.set(source, new Template(source, this.#query));
    return this.#spread.get(source)!.#fill(site);
  }

  #fill(site: Site): Passage {
    const base = site.indentAt(site.found.start);
    const result = new Passage();
    let done = 0;
    const copyUpTo = (end: number): void => {
      if (end > done) result.append(this.#literal(site, { start: done, end }, base));
    };
    for (const slot of this.#slots) {
      if (slot.start < done) continue;
      const group = this.#groups.find(({ slots }) => slots[0] === slot);
      const laidOut = group && this.#asLaidOut(site, group);
      const capture = slot.name === undefined ? undefined : this.#captureOf(site, slot.name);
      const isEmptyList = !laidOut && capture?.isList && capture.nodes.length === 0;
      const whole = laidOut ? group : slot;
      const replaced = isEmptyList ? this.#aroundEmpty(slot, done) : whole;
      copyUpTo(replaced.start);
      done = replaced.end;
      if (laidOut) place(result, site, laidOut);
      else if (capture?.made !== undefined) result.append(capture.made);
      else if (capture) done += placeCapture(result, site, capture, /^.*/.exec(this.#source.slice(done))![0]);
    }
    copyUpTo(this.#source.length);
    return result;
  }

  #captureOf(site: Site, name: string): Capture {
    const capture = site.found.captures.get(name);
    if (capture) return capture;
    throw new TxError(
      "SCRIPT",
      `the replacement ${quoted(this.#source)} uses $${name}, which the match at ${site.where()} does not capture`,
      "Capture it in every branch of the rule, or use a function as the replacement.",
    );
  }

  /** The template's own text, indented for its new place. */
  #literal(site: Site, span: Span, base: string): Passage | string {
    const text = this.#source.slice(span.start, span.end);
    if (!text.includes("\n")) return text;
    const { language } = site;
    if (!this.#strings.has(language))
      this.#strings.set(language, stringsInFragment(language, withSigil(language, this.#source)));
    const step = site.usesTabs ? this.#step : undefined;
    const inFileStyle = (line: string): string =>
      step ? line.replace(/^ +/, (spaces) => spaces.replaceAll(step, "\t")) : line;
    return Passage.of(this.#source, this.#strings.get(language), span).mapLines(
      (line) => base + inFileStyle(line),
      site.ending,
    );
  }

  /** An empty list takes its comma with it, or the line that it stood alone on. */
  #aroundEmpty({ start, end }: Slot, done: number): Span {
    const before = this.#source.slice(done, start);
    const after = this.#source.slice(end);
    const commaAfter = /^\s*,\s*/.exec(after)?.[0];
    if (commaAfter) return { start, end: end + commaAfter.length };
    const dropped = /,\s*$/.exec(before) ?? (/^[ \t]*\r?\n/.test(after) ? /\r?\n[ \t]*$/.exec(before) : null);
    return { start: start - (dropped?.[0].length ?? 0), end };
  }

  /** Where the file has the group spread over lines or commented, so that it can be carried over as it is. */
  #asLaidOut({ text, found }: Site, group: Group): Span | undefined {
    const captures = group.slots
      .map(({ name }) => found.captures.get(name!))
      .filter((capture) => capture !== undefined && capture.made === undefined);
    const first = captures[0];
    const last = captures.at(-1);
    if (!first || !last) return undefined;
    let opening = first.nodes[0]!.prev();
    while (opening && isComment(opening)) opening = opening.prev();
    const start = opening ? spanOf(opening).start : text.slice(0, first.start).trimEnd().length - 1;
    UP_TO_CLOSING_BRACKET.lastIndex = last.end;
    const tail = UP_TO_CLOSING_BRACKET.exec(text)![0];
    const end = last.end + tail.length + 1;
    const hasSameBrackets = text[start] === this.#source[group.start] && text[end - 1] === this.#source[group.end - 1];
    if (!hasSameBrackets || start < found.start || end > found.end) return undefined;
    // A last comma is harmless in a call, but `(a,)` alone is a tuple or an error.
    const isBare = text[start] === "(" && !/[\w$>)\]!]/.test(this.#source[group.start - 1] ?? "");
    if (tail.includes(",") && !last.isList && (isBare || text[start] === "[")) return undefined;
    return /[\r\n]|\/\*/.test(text.slice(start, end)) ? { start, end } : undefined;
  }
}

function currentIndent({ text }: Passage, site: Site): string {
  const start = lineStart(text, text.length);
  return start === 0 ? site.indentAt(site.found.start) : indentAt(text, start);
}

/** Appends a stretch of the file, indented for its new place. */
function place(result: Passage, site: Site, span: Span): void {
  const taken = site.take(span);
  const needsIndent = /[\r\n]/.test(taken.text) && !result.endsOnFixedLine;
  result.append(needsIndent ? taken.shifted(site.indentAt(span.start), currentIndent(result, site)) : taken);
}

/** Appends a capture, and gives how much of `following`, the rest of the template's line, it has made needless. */
function placeCapture(result: Passage, site: Site, capture: Capture, following: string): number {
  const before = result.text;
  const indent = currentIndent(result, site);
  const comma = capture.isList ? (/^\s*,/.exec(following)?.[0] ?? "") : "";
  const last = comma ? capture.nodes.findLast((node) => !isComment(node)) : undefined;
  const endsInComment = endsInLineComment(site.text, capture);
  // A list may bring its own last comma. If it has none, the template's goes before its last comment.
  const hasComma = last !== undefined && kindOf(last) === ",";
  const takesComma = last !== undefined && !hasComma && endsInComment;
  if (takesComma) {
    place(result, site, { start: capture.start, end: spanOf(last).end });
    place(result.append(","), site, { start: spanOf(last).end, end: capture.end });
  } else place(result, site, capture);
  const role = roleOfCapture(site.language, capture, {
    before,
    code: result.text.slice(before.length),
    after: following,
  });
  if (role) result.markUnit(before.length, { role, isMatch: false, where: site.where });
  const used = hasComma || takesComma ? comma.length : 0;
  if (endsInComment && following.slice(used).trim() !== "") result.append(site.ending + indent);
  return used;
}

function endsInLineComment(text: string, { nodes }: Capture): boolean {
  const last = nodes.at(-1)!;
  return isComment(last) && !text.startsWith("/*", spanOf(last).start);
}
