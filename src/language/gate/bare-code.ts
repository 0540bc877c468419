// Takes the comments and strings out of a text, and keeps every offset.
import type { Span } from "../../text/splice.ts";
import type { Lexicon, Stretch } from "./lexicons.ts";
import { type Complaint, complaintAt } from "./verdict.ts";

export interface BareCode {
  /** A comment has become blanks with its line breaks, and a string one long run of `"`. */
  readonly code: string;
  /** The strings and comments that never end. */
  readonly unclosed: Complaint[];
}

interface Found extends Span {
  readonly stretch: Stretch;
  readonly isClosed: boolean;
}

interface Opening {
  readonly stretch: Stretch;
  readonly match: RegExpExecArray;
}

const CLOSERS: Record<string, string> = { "(": ")", "[": "]", "{": "}" };
const NEVER = "(?!)";

function escaped(text: string): string {
  return text.replace(/[^\w\s]/g, "\\$&");
}

/** Finds the next match of a pattern, and searches again only when the reader has passed that match. */
class Lookout {
  readonly #pattern: RegExp;
  readonly #text: string;
  #match: RegExpExecArray | null | undefined;

  constructor(pattern: RegExp, text: string) {
    this.#pattern = new RegExp(pattern, `${pattern.flags}g`);
    this.#text = text;
  }

  next(offset: number): RegExpExecArray | null {
    if (this.#match === null || (this.#match && this.#match.index >= offset)) return this.#match;
    this.#pattern.lastIndex = offset;
    return (this.#match = this.#pattern.exec(this.#text));
  }
}

const insides = new Map<Stretch, Map<string, RegExp>>();

/** What matters inside a stretch. A delimiter that is a bracket, as in Ruby's `%w(…)`, is closed by its partner. */
function insideOf(stretch: Stretch, delimiter = ""): RegExp {
  if (!insides.has(stretch)) insides.set(stretch, new Map());
  const known = insides.get(stretch)!;
  if (known.has(delimiter)) return known.get(delimiter)!;
  const partner = delimiter === "<" ? ">" : CLOSERS[delimiter];
  const parts = [
    `(?<escape>${stretch.escape?.source ?? NEVER})`,
    `(?<close>${stretch.close!.replace("$1", () => escaped(partner ?? delimiter))})`,
    `(?<hole>${stretch.hole?.source ?? NEVER})`,
    `(?<nested>${partner ? escaped(delimiter) : (stretch.nested?.source ?? NEVER)})`,
    `(?<lineEnd>${stretch.isOneLine ? "\\n" : NEVER})`,
  ];
  known.set(delimiter, new RegExp(parts.join("|"), "gm"));
  return known.get(delimiter)!;
}

class Reader {
  readonly #text: string;
  readonly #lookouts: { stretch: Stretch; lookout: Lookout }[];
  readonly #brackets: Lookout;
  #offset = 0;

  constructor({ stretches }: Lexicon, text: string) {
    this.#text = text;
    this.#lookouts = stretches.map((stretch) => ({ stretch, lookout: new Lookout(stretch.open, text) }));
    this.#brackets = new Lookout(/[()[\]{}]/, text);
  }

  /** The outermost stretches, in order. */
  *stretches(): Generator<Found> {
    const lineBreaks = new Lookout(/\n/, this.#text);
    const heredocs: Opening[] = [];
    for (;;) {
      const opening = this.#nextOpening();
      const lineBreak = heredocs.length > 0 ? lineBreaks.next(this.#offset) : null;
      if (lineBreak && lineBreak.index < (opening?.match.index ?? Infinity)) {
        yield this.#readHeredoc(heredocs.shift()!, lineBreak.index + 1);
        continue;
      }
      if (!opening) return;
      if (opening.stretch.isHeredoc) heredocs.push(opening);
      const isClosed = this.#pass(opening);
      yield { stretch: opening.stretch, start: opening.match.index, end: this.#offset, isClosed };
    }
  }

  #nextOpening(): Opening | undefined {
    let first: Opening | undefined;
    for (const { stretch, lookout } of this.#lookouts) {
      const match = lookout.next(this.#offset);
      if (match?.[0] && match.index < (first?.match.index ?? Infinity)) first = { stretch, match };
    }
    return first;
  }

  #readHeredoc(opening: Opening, start: number): Found {
    this.#offset = start;
    const isClosed = this.#passInside(opening);
    return { stretch: opening.stretch, start, end: this.#offset, isClosed };
  }

  /** Moves past a stretch, or past the mark that announces a heredoc. False if it never ends. */
  #pass(opening: Opening): boolean {
    const { stretch, match } = opening;
    this.#offset = match.index + match[0].length;
    return stretch.close === undefined || stretch.isHeredoc === true || this.#passInside(opening);
  }

  #passInside({ stretch, match }: Opening): boolean {
    const inside = insideOf(stretch, match[1]);
    for (let depth = 1; depth > 0;) {
      inside.lastIndex = this.#offset;
      const token = inside.exec(this.#text);
      if (!token || token.groups!.lineEnd) {
        this.#offset = token?.index ?? this.#text.length;
        return false;
      }
      this.#offset = inside.lastIndex;
      if (token.groups!.close) depth--;
      if (token.groups!.nested) depth++;
      if (token.groups!.hole && !this.#passHole(token[0].at(-1)!)) return false;
    }
    return true;
  }

  #passHole(opener: string): boolean {
    for (let depth = 1; depth > 0;) {
      const bracket = this.#brackets.next(this.#offset);
      if (!bracket) return false;
      const opening = this.#nextOpening();
      if (opening && opening.match.index <= bracket.index) {
        if (!this.#pass(opening)) return false;
        continue;
      }
      this.#offset = bracket.index + 1;
      if (bracket[0] === opener) depth++;
      if (bracket[0] === CLOSERS[opener]) depth--;
    }
    return true;
  }
}

/** One #if: whether the current branch is read, and whether any has been. */
interface Conditional {
  isRead: boolean;
  wasRead: boolean;
}

/** Branches often open the same bracket each, so only the first that is not `#if 0` is read. */
function follow(conditionals: Conditional[], directive: string): void {
  const [, word, never] = /^#\s*(if|el|endif)\w*\s*(0\b|false\b)?/.exec(directive) ?? [];
  if (word === "if") conditionals.push({ isRead: false, wasRead: false });
  else if (word === "endif") conditionals.pop();
  const current = conditionals.at(-1);
  if (!current || (word !== "if" && word !== "el")) return;
  current.isRead = !current.wasRead && never === undefined;
  current.wasRead ||= current.isRead;
}

export function blank(text: string): string {
  return text.replace(/[^\n]+/g, (line) => " ".repeat(line.length));
}

function neverClosed({ stretch, start }: Found): Complaint {
  const message = `this ${stretch.isComment ? "comment" : "string"} is never closed`;
  return { ...complaintAt(start, message), kind: "unclosed" };
}

export function bareCodeOf(lexicon: Lexicon, text: string): BareCode {
  const unclosed: Complaint[] = [];
  const conditionals: Conditional[] = [];
  let code = "";
  for (const found of new Reader(lexicon, text).stretches()) {
    const between = text.slice(code.length, found.start);
    const written = text.slice(found.start, found.end);
    const isRead = conditionals.every((conditional) => conditional.isRead);
    code += isRead ? between : blank(between);
    code += isRead && !found.stretch.isComment ? '"'.repeat(written.length) : blank(written);
    if (isRead && !found.isClosed) unclosed.push(neverClosed(found));
    if (lexicon.hasConditionals) follow(conditionals, written);
  }
  return { code: code + text.slice(code.length), unclosed };
}
