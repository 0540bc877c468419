// Members between brackets, with commas: all of JSON, YAML's flow style, and TOML's arrays and inline tables.
import type { Span, Splice } from "../../text/splice.ts";
import { aboveComments, blanksBefore, cutLines, indentAt, insertion, lineEnd, skip, startsLine } from "./layout.ts";
import { isCollection, isFilled, type Scalar, type Value } from "./value.ts";

export interface Bracketed extends Span {
  readonly members: readonly Span[];
}

/** How a format, and a file in it, write what stands between brackets. */
export interface BracketStyle {
  scalar(value: Scalar): string;
  /** A key with what follows it, such as `"a": `. */
  label(name: string): string;
  /** Between members on one line. */
  readonly comma: string;
  /** Inside the braces of an object, and the brackets of a list, that is on one line. */
  readonly objectPadding: string;
  readonly listPadding: string;
  readonly indentStep: string;
  readonly hasTrailingCommas: boolean;
  /** Whether a list of scalars stays on one line where other values are spread over several. */
  readonly keepsListsShort: boolean;
}

/** A value between brackets. With an indent it is spread over lines, and without one it stays on one. */
export function bracketed(value: Value, style: BracketStyle, indent?: string): string {
  if (!isCollection(value)) return style.scalar(value);
  const isList = Array.isArray(value);
  const enclosed = (inside: string): string => (isList ? `[${inside}]` : `{${inside}}`);
  if (!isFilled(value)) return enclosed("");
  const isShort = indent === undefined || (isList && style.keepsListsShort && !value.some(isFilled));
  const inner = isShort ? undefined : indent + style.indentStep;
  const members = [...value.entries()].map(
    ([key, item]) => (isList ? "" : style.label(String(key))) + bracketed(item, style, inner),
  );
  if (!isShort)
    return enclosed(`\n${inner}${members.join(`,\n${inner}`)}${style.hasTrailingCommas ? "," : ""}\n${indent}`);
  const padding = isList ? style.listPadding : style.objectPadding;
  return enclosed(padding + members.join(style.comma) + padding);
}

/** What may stand between two members. All but `line` are sticky. */
export interface Comments {
  /** Any blanks, line breaks and comments. */
  readonly gap: RegExp;
  /** Blanks and comments, up to the end of a line. */
  readonly restOfLine: RegExp;
  /** Comments that more can follow on their line, and the blanks before them. */
  readonly closed: RegExp;
  /** A line that holds only a comment. */
  readonly line: RegExp;
}

export const SLASH_COMMENTS: Comments = {
  gap: /(?:\s|\/\/[^\n]*|\/\*[^]*?\*\/)*/y,
  restOfLine: /(?:[ \t]|\/\/[^\r\n]*|\/\*[^]*?\*\/)*/y,
  closed: /(?:[ \t]*\/\*[^]*?\*\/)*/y,
  line: /^\s*(\/\/|\/\*.*\*\/\s*$)/,
};
export const HASH_COMMENTS: Comments = {
  gap: /(?:\s|#[^\n]*)*/y,
  restOfLine: /[ \t]*(?:#[^\r\n]*)?/y,
  closed: /(?:)/y,
  line: /^\s*#/,
};

const BLANKS = /[ \t]*/y;
const COMMENT = /(?:\/\/|#)[^\r\n]*|\/\*[^]*?\*\//g;

/** A member's text. It gets the indent of its line if it has that line to itself. */
export type MemberText = (indent: string | undefined) => string;

const cut = (start: number, end: number): Splice => ({ start, end, text: "" });

/** The edits in one text's brackets. Removing a member that was just appended gives the text back. */
export class Brackets {
  readonly #text: string;
  readonly #comments: Comments;

  constructor(text: string, comments: Comments) {
    this.#text = text;
    this.#comments = comments;
  }

  commaAfter(member: Span): number | undefined {
    const at = skip(this.#text, member.end, this.#comments.gap);
    return this.#text[at] === "," ? at : undefined;
  }

  isOnOneLine({ start, end }: Span): boolean {
    return !this.#text.slice(start, end).includes("\n");
  }

  /** The blank after the opening bracket of a container on one line. */
  paddingOf({ start }: Span): string {
    return this.#text[start + 1] === " " ? " " : "";
  }

  /** What follows the first comma of a container on one line. */
  commaOf({ members: [first, second] }: Bracketed): string | undefined {
    if (!second) return undefined;
    return this.#text.slice(first!.end, second.start) === "," ? "," : ", ";
  }

  /** Adds a member at an index, which may be the length. `spreads` says how to fill a container that is empty. */
  add(container: Bracketed, index: number, member: MemberText, style: BracketStyle, spreads: boolean): Splice[] {
    const { members } = container;
    if (members.length === 0) return [this.#fill(container, member, style, spreads)];
    const comma = this.commaOf(container) ?? style.comma;
    const next = members[index];
    return next ? [this.#insertBefore(next, member, comma)] : this.#append(container, member, comma);
  }

  /** Takes the member, one comma, and the member's lines if it has them to itself. */
  remove(container: Bracketed, member: Span): Splice[] {
    const text = this.#text;
    const previous = container.members[container.members.indexOf(member) - 1];
    const comma = this.commaAfter(member) ?? (previous && this.commaAfter(previous));
    const taken = this.#spanToTake(member, previous?.end ?? container.start, comma);
    const takesComma = comma === undefined || (taken.start <= comma && comma < taken.end);
    const left = text.slice(container.start + 1, taken.start) + text.slice(taken.end, container.end - 1);
    if (container.members.length === 1 && /^\s*,?\s*$/.test(left)) return [cut(container.start + 1, container.end - 1)];
    return takesComma ? [taken] : [taken, cut(comma, comma + 1)];
  }

  #spanToTake(member: Span, gapStart: number, comma: number | undefined): Splice {
    const text = this.#text;
    const ownComma = this.commaAfter(member);
    const { restOfLine } = this.#comments;
    const hasCommaOnLine = ownComma === skip(text, member.end, restOfLine);
    const rest = skip(text, hasCommaOnLine ? ownComma + 1 : member.end, restOfLine);
    const endsLine = rest === lineEnd(text, rest);
    const before = blanksBefore(text, member.start);
    const start = comma === before - 1 ? comma : member.start;
    if (endsLine && startsLine(text, start)) return cutLines(text, [{ start, end: rest }])[0]!;
    const hasCommaNext = ownComma === skip(text, member.end, BLANKS);
    const isBeforeAnother = hasCommaNext && !endsLine && !"]}".includes(text[rest]!);
    if (isBeforeAnother) return cut(member.start, skip(text, ownComma + 1, BLANKS));
    if (!startsLine(text, member.start)) return cut(before, member.end);
    // The line break stays where it is all that ends a comment.
    const above = lineEnd(text, before - 1);
    const last = text.slice(gapStart, above).match(COMMENT)?.at(-1) ?? "";
    const endsComment = last !== "" && !last.startsWith("/*") && text.endsWith(last, above);
    return cut(endsComment ? member.start : above, member.end);
  }

  /** After the last comment, and after the blanks that end its line. */
  #endOfContent(container: Span): number {
    const end = container.start + this.#text.slice(container.start, container.end - 1).trimEnd().length;
    const afterBlanks = skip(this.#text, end, BLANKS);
    return afterBlanks === lineEnd(this.#text, end) ? afterBlanks : end;
  }

  #fill(container: Span, member: MemberText, style: BracketStyle, spreads: boolean): Splice {
    const inside = { start: container.start + 1, end: container.end - 1 };
    const hasComments = /\S/.test(this.#text.slice(inside.start, inside.end));
    if (!spreads && this.isOnOneLine(container) && !hasComments) {
      const padding = this.#text[container.start] === "[" ? style.listPadding : style.objectPadding;
      return { ...inside, text: padding + member(undefined) + padding };
    }
    const outer = indentAt(this.#text, container.start);
    const indent = outer + style.indentStep;
    const line = `\n${indent}${member(indent)}${style.hasTrailingCommas ? "," : ""}`;
    if (hasComments) return insertion(this.#endOfContent(container), line);
    const closing = this.isOnOneLine(container) ? outer : indentAt(this.#text, inside.end);
    return { ...inside, text: `${line}\n${closing}` };
  }

  #insertBefore(next: Span, member: MemberText, comma: string): Splice {
    if (!startsLine(this.#text, next.start)) return insertion(next.start, member(undefined) + comma);
    const indent = indentAt(this.#text, next.start);
    return insertion(aboveComments(this.#text, next.start, this.#comments.line), `${indent}${member(indent)},\n`);
  }

  /** The new member goes after any comments, so that they stay with what they describe. */
  #append(container: Bracketed, member: MemberText, comma: string): Splice[] {
    const last = container.members.at(-1)!;
    const trailing = this.commaAfter(last);
    const hasOwnLine = startsLine(this.#text, last.start);
    const indent = hasOwnLine ? indentAt(this.#text, last.start) : undefined;
    const afterLast = trailing === undefined ? last.end : trailing + 1;
    const at = hasOwnLine ? this.#endOfContent(container) : skip(this.#text, afterLast, this.#comments.closed);
    const added = (hasOwnLine ? `\n${indent}` : comma.slice(1)) + member(indent);
    return trailing === undefined ? [insertion(last.end, ","), insertion(at, added)] : [insertion(at, `${added},`)];
  }
}
