// What goes with a match that is replaced by nothing, and what must stand in for it.
import { TxError } from "../../base/error.ts";
import type { Span } from "../../text/splice.ts";
import { isComment, kindOf, type PatternLanguage, spanOf, type SyntaxNode } from "./languages.ts";
import { indentAt, lineStart, Passage } from "./passage.ts";
import { kindBeside, neighbour, roleOfMatch, type Statement, statementOf, withWrappers } from "./roles.ts";
import type { Site } from "./template.ts";

export interface Removal extends Span {
  readonly passage: Passage;
}

const ONLY_COMMENTS = /^(?:\s*(?:\/\/.*|#(?![[\w]).*|-- .*|\/\*(?:(?!\*\/)[^])*\*\/))+\s*$/;
/** A line that starts with one of these can continue the line above. */
const MAY_CONTINUE = /(?:\s|\/\*(?:(?!\*\/)[^])*\*\/|\/\/.*(?!.)|--.*(?!.))*(?:[([`+*<-]|\/(?![/*]))/y;
const OPERATOR = /^(?:[-+*/%=&|<>!?.^~:]+|and|or|not|await|in|is|if|unless|else)$/;
const TAKES_OPERAND = /^(?:defer|go|throw|new|typeof|delete|del|assert)$/;
const NEEDS_OPERANDS =
  /(?:expression|operator|declarator|declaration|assignment|_modifier)$|^(?:binary|unary|call|attribute|pair)$/;

/** The removals in one file, which must come in the order of the text. */
export class Removals {
  readonly #language: PatternLanguage;
  readonly #text: string;
  /** The ids of the commas that went with the item before them. */
  readonly #goneCommas = new Set<number>();
  /** The ids of the removed statements that only other removed statements precede in their block. */
  readonly #goneFromStart = new Set<number>();
  #lastEnd = 0;

  constructor(language: PatternLanguage, text: string) {
    this.#language = language;
    this.#text = text;
  }

  remove(site: Site): Removal {
    const statement = statementOf(this.#language, site.found);
    const removal = statement ? this.#removeStatement(site, statement) : this.#removePart(site);
    // Two removals in a row may both reach for the space between them.
    const start = this.#lastEnd <= site.found.start ? Math.max(removal.start, this.#lastEnd) : removal.start;
    this.#lastEnd = removal.end;
    return { ...removal, start };
  }

  /** A replacement that is only a comment removes a statement too. */
  withFiller({ found }: Site, passage: Passage): Passage {
    const statement = ONLY_COMMENTS.test(passage.text) ? statementOf(this.#language, found) : undefined;
    const filler = statement && this.#fillerFor(statement);
    return filler ? Passage.of(`${filler} `).append(passage) : passage;
  }

  /** A statement goes with its semicolon, and with its lines when it has them to itself. */
  #removeStatement({ found, where }: Site, statement: Statement): Removal {
    const { node, role } = statement;
    const keepsSemicolon = role === "body" && spanOf(node).end > found.end;
    const filler = keepsSemicolon ? "" : this.#fillerFor(statement);
    if (filler !== undefined) return { start: found.start, end: found.end, passage: Passage.of(filler) };
    const isSeparated = kindBeside(node, "next") === ";";
    const end =
      this.#text[found.end] === ";" && (isSeparated || spanOf(node).end > found.end) ? found.end + 1 : found.end;
    const span = this.#withLines({ start: found.start, end });
    const passage = new Passage();
    MAY_CONTINUE.lastIndex = span.end;
    if (MAY_CONTINUE.test(this.#text)) passage.markUnit(0, { role: "statements", isMatch: true, where });
    return { ...span, passage };
  }

  /** What must stand where a statement was, if something must. */
  #fillerFor({ node, role }: Statement): string | undefined {
    const { emptyStatement, group, body } = this.#language.patterns;
    if (role === "body") return emptyStatement ?? "{}";
    const before = statementBeside(node, "prev");
    if (!before || this.#goneFromStart.has(before.id())) this.#goneFromStart.add(node.id());
    const emptiesBlock = this.#goneFromStart.has(node.id()) && !statementBeside(node, "next");
    const needsStatement = (body === "indented" || Boolean(group)) && node.parent()!.parent() !== null;
    return emptiesBlock && needsStatement ? emptyStatement : undefined;
  }

  #removePart(site: Site): Removal {
    const { found } = site;
    const role = roleOfMatch(this.#language, found);
    const { start, end } = found;
    if (role === "result" && this.#language.patterns.body) return { start, end, passage: Passage.of("{}") };
    const node = withWrappers(this.#language, found.node);
    const sides = [kindBeside(node, "prev"), kindBeside(node, "next")];
    const isWhole = spanOf(node).start === start && spanOf(node).end === end;
    const isItem = isWhole && sides.every((kind) => /^[,([{<)\]}>;]?$/.test(kind));
    if (isItem && sides.includes(",")) return { ...this.#withComma(node, site), passage: new Passage() };
    if (TAKES_OPERAND.test(sides[0]!)) throw refusal(site, `\`${sides[0]}\` with no operand`);
    const freesElse = kindOf(node) === "else_clause" && this.#text.slice(end).trimStart().startsWith("else");
    if (freesElse && this.#language.patterns.body?.startsWith("braces"))
      throw refusal(site, "the next `else` to the wrong `if`");
    const isOperand = role && sides.some((kind) => OPERATOR.test(kind)) && NEEDS_OPERANDS.test(kindOf(node.parent()!));
    if (isOperand && !/annotation|type_(?:arguments|parameters)/.test(kindOf(node)))
      throw refusal(site, "an operator with no operand");
    return { ...(role ? this.#withLines(found) : { start, end }), passage: new Passage() };
  }

  /** An item goes with the comma before it, so that the list ends as it did. A first item takes the one after it. */
  #withComma(item: SyntaxNode, site: Site): Span {
    const { start, end } = spanOf(item);
    const before = this.#commaBeside(item, "prev");
    const after = this.#commaBeside(item, "next");
    // A tuple of one needs its comma.
    const isTuple = kindOf(item.parent()!).startsWith("tuple");
    const isCommented = isComment(item.prev() ?? item) || isComment(after?.next() ?? item);
    if (before && !isTuple && !isCommented) return { start: spanOf(before).start, end };
    if (!after) return this.#withLines({ start, end });
    const next = neighbour(after, "next");
    if (isTuple && !before && next?.isNamed() && kindBeside(next, "next") !== ",")
      throw refusal(site, "a tuple with no comma");
    this.#goneCommas.add(after.id());
    const commaEnd = spanOf(after).end;
    const lines = this.#withLines({ start, end: commaEnd });
    return lines.start < start ? lines : { start, end: commaEnd + indentAt(this.#text, commaEnd).length };
  }

  #commaBeside(item: SyntaxNode, side: "prev" | "next"): SyntaxNode | undefined {
    const other = neighbour(item, side);
    return other && kindOf(other) === "," && !this.#goneCommas.has(other.id()) ? other : undefined;
  }

  /** The span with its whole lines if it has them to itself. At the start of a line it takes the space after it. */
  #withLines({ start, end }: Span): Span {
    const text = this.#text;
    const first = lineStart(text, start);
    if (first + indentAt(text, first).length !== start) return { start, end };
    const rest = end + indentAt(text, end).length;
    const ending = /^(?:\r\n?|\n|$)/.exec(text.slice(rest, rest + 2))?.[0];
    return ending === undefined ? { start, end: rest } : { start: first, end: rest + ending.length };
  }
}

/** The next statement on one side, within the same run: a keyword or a clause ends the run. */
function statementBeside(node: SyntaxNode, side: "prev" | "next"): SyntaxNode | undefined {
  let other = neighbour(node, side);
  while (other && kindOf(other) === ";") other = neighbour(other, side);
  return other?.isNamed() && !kindOf(other).endsWith("_clause") ? other : undefined;
}

function refusal({ where }: Site, remains: string): TxError {
  const hint =
    "Match the whole statement or give a value as the replacement, or use a function that returns null there.";
  return new TxError("SCRIPT", `removing the match at ${where()} would leave ${remains}`, hint);
}
