import { TxError } from "../../base/error.ts";
import type { Span } from "../../text/splice.ts";
import {
  isComment,
  kindOf,
  type PatternLanguage,
  parseCode,
  spanOf,
  stringSpans,
  type SyntaxNode,
} from "./languages.ts";
import { indentAt, lineStart, Passage } from "./passage.ts";
import { mayComeApart } from "./precedence.ts";
import type { Query } from "./query.ts";
import { quoted, withSigil } from "./readings.ts";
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

function slotsOf(source: string, query: Query): Slot[] {
  return [...source.matchAll(SLOT)].flatMap(({ index: start, 0: whole, 2: word = "" }): Slot[] => {
    const end = start + whole.length;
    if (whole === "\\") return [{ start, end }];
    if (query.variables.has(word)) return [{ start, end, name: word }];
    // In $NAMEAsync and $NAME_old the variable ends one character sooner.
    // With no such variable it is a name, like $Element.
    if (/[a-z]/.test(source[end] ?? ""))
      return query.variables.has(word.slice(0, -1)) ? [{ start, end: end - 1, name: word.slice(0, -1) }] : [];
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
  readonly #slots: readonly Slot[];
  readonly #groups: readonly Group[];
  /** The template's own step of indentation, where that is spaces. */
  readonly #step: string | undefined;
  readonly #strings = new Map<PatternLanguage, Span[]>();

  constructor(source: string, query: Query) {
    this.#source = source;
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
    const base = site.indentAt(site.found.start);
    const result = new Passage();
    let done = 0;
    const copyUpTo = (end: number): void => {
      if (end > done) result.append(this.#literal(site, { start: done, end }, base));
      done = Math.max(done, end);
    };
    const currentIndent = (): string => {
      const start = lineStart(result.text, result.text.length);
      return start === 0 ? base : indentAt(result.text, start);
    };
    const place = (span: Span, node?: SyntaxNode): void => {
      const taken = site.take(span);
      const start = result.text.length;
      const needsIndent = /[\r\n]/.test(taken.text) && !result.endsOnFixedLine;
      result.append(needsIndent ? taken.shifted(site.indentAt(span.start), currentIndent()) : taken);
      if (node && mayComeApart(taken.text, node)) result.markUnit(start, site.where);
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
      if (laidOut) place(laidOut);
      else if (capture?.made !== undefined) result.append(capture.made);
      else if (capture) {
        const following = /^.*/.exec(this.#source.slice(slot.end))![0].trim();
        const isFollowedByComma = capture.isList && following.startsWith(",");
        const comma = isFollowedByComma && capture.nodes.findLast((node) => !isComment(node));
        const indent = currentIndent();
        // A list that brings its own last comma needs none from the template.
        if (comma && kindOf(comma) === ",") done = this.#source.indexOf(",", slot.end) + 1;
        place(capture, capture.nodes.length === 1 ? capture.nodes[0] : undefined);
        if (following !== "" && endsInLineComment(site.text, capture)) result.append(site.ending + indent);
      }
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
      this.#strings.set(language, stringSpans(language, parseCode(language, withSigil(language, this.#source))));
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

function endsInLineComment(text: string, { nodes }: Capture): boolean {
  const last = nodes.at(-1)!;
  return isComment(last) && !text.startsWith("/*", spanOf(last).start);
}
