// A syntax tree as the merge sees it: each node is a list of members, with the text around them.
import type { Node } from "web-tree-sitter";
import { isBlank } from "../../text/likeness.ts";
import type { Span } from "../../text/splice.ts";
import { spanIn } from "../tree-sitter.ts";
import { type MemberRule, nodesAt, type Rules } from "./rules.ts";

const STRING_TYPE = /string$|string_literal$|^heredoc|^regex|^char(acter)?_literal$/;
/** A line without one of these ends no comment in any of the grammars. Asking the parser takes far longer. */
const COMMENT_SIGN = /#|\/\/|\*\/|--|^=end/;
const BLANK_LINE = /\n[ \t\r]*\n/;

/** One version of the file. */
export interface Source {
  readonly text: string;
  readonly rules: Rules;
}

const isComment = (node: Node | null): boolean => node?.type.includes("comment") ?? false;

function trimmed(text: string, { start, end }: Span): Span {
  while (end > start && isBlank(text[end - 1]!)) end--;
  while (start < end && isBlank(text[start]!)) start++;
  return { start, end };
}

/** The comment inside `node` with which a span of its text ends. */
function commentEnding(node: Node, text: string, { start, end }: Span): Node | undefined {
  const written = text.slice(start, end);
  if (!COMMENT_SIGN.test(written.slice(written.lastIndexOf("\n") + 1))) return undefined;
  let found = node.descendantForIndex(end - 1, end);
  if (!isComment(found)) return undefined;
  while (isComment(found!.parent)) found = found!.parent;
  return found!;
}

/** A node, without the white space and the comments that a parser leaves at its end. Its members are read on demand. */
export class Syntax {
  readonly source: Source;
  readonly node: Node;
  readonly type: string;
  readonly isNamed: boolean;
  span: Span;
  text: string;
  /** The comments that were taken off its end. */
  readonly shed: Syntax[] = [];
  /** A comment on the rest of its last line, which it has taken in for the sake of its last member. */
  remark: Syntax | undefined;
  readonly #parent: Syntax | undefined;
  /** Set once it is a member of a list. */
  member: Member | undefined;
  #members: Member[] | undefined;

  /** The root, which has no parent, holds the whole text. */
  constructor(source: Source, node: Node, parent?: Syntax) {
    const { text } = source;
    this.source = source;
    this.node = node;
    this.type = node.type;
    this.isNamed = node.isNamed;
    this.#parent = parent;
    this.span = parent ? trimmed(text, spanIn(text, node)) : { start: 0, end: text.length };
    while (parent && this.isNamed && !this.isComment && this.span.start < this.span.end) {
      const comment = commentEnding(node, text, this.span);
      if (!comment) break;
      this.shed.unshift(new Syntax(source, comment, this));
      this.span = trimmed(text, { start: this.span.start, end: comment.startIndex });
    }
    this.text = text.slice(this.span.start, this.span.end);
  }

  /** The ways to name it in a rule's `in`. */
  get places(): string[] {
    return this.#parent ? [this.type, `${this.#parent.type} > ${this.type}`] : [this.type];
  }

  get hasKey(): boolean {
    return this.member?.rule !== undefined;
  }

  get isComment(): boolean {
    return this.type.includes("comment");
  }

  /** Its lines are plain text, whatever nodes the parser sees in them. */
  get isText(): boolean {
    return this.isComment || STRING_TYPE.test(this.type) || (this.source.rules.facts.texts ?? []).includes(this.type);
  }

  /** Between two empty members that stand for its edges. There are none if it cannot be taken apart. */
  get members(): readonly Member[] {
    return (this.#members ??= this.isText || this.node.isError ? [] : new MemberReader(this).read());
  }

  /** Takes in the comment that follows, if that is really about the last member of a list without brackets. */
  takesRemark(piece: Syntax): boolean {
    const { text, rules } = this.source;
    if (!piece.isComment || text.slice(this.span.end, piece.span.start).includes("\n")) return false;
    let last: Node | null | undefined = this.node;
    while (last && !rules.facts.unbracketed?.includes(last.type))
      last = last.children.findLast((child) => !isComment(child));
    if (!last || this.remark) return false;
    this.remark = piece;
    this.span = { start: this.span.start, end: piece.span.end };
    this.text = text.slice(this.span.start, this.span.end);
    return true;
  }

  /** The names that the nodes at a path spell, whatever their spacing and quotes. */
  namesAt(path: string): string[] {
    return nodesAt(this.node, path).map((node) =>
      new Syntax(this.source, node, this).text
        .replace(/^(["'])(.*)\1$/s, "$2")
        .replace(/\s+/g, " ")
        .replace(/ ?([(),<>]) ?/g, "$1"),
    );
  }
}

/** A node in a list, or comments that stand by themselves. It is written as `space above text separator trail`. */
export class Member {
  /** The white space before it. */
  space = "";
  /** The comments and attributes that lead straight up to it, with the white space after them. */
  above = "";
  /** Its comma. */
  separator = "";
  /** Its semicolon, and a comment on the rest of its line. */
  trail = "";
  /** Undefined unless it begins its line. */
  indentation: string | undefined;
  readonly text: string;
  /** Undefined for comments and for the edges of the list. */
  readonly syntax: Syntax | undefined;
  readonly list: Syntax;
  readonly index: number;
  /** A bracket, a keyword, an operator or an edge of the list. */
  readonly isToken: boolean;
  #key: string | undefined;

  constructor(list: Syntax, index: number, content: Syntax | string) {
    this.list = list;
    this.index = index;
    this.text = typeof content === "string" ? content : content.text;
    this.syntax = typeof content === "string" ? undefined : content;
    this.isToken = this.syntax ? !this.syntax.isNamed : this.text === "";
    if (this.syntax) this.syntax.member = this;
  }

  get type(): string {
    return this.syntax?.type ?? (this.text === "" ? "edge" : "comments");
  }

  get isComment(): boolean {
    return !this.syntax && this.text !== "";
  }

  /** All that stays with it wherever it stands. */
  get whole(): string {
    return this.above + this.text + this.trail;
  }

  get rule(): MemberRule | undefined {
    return this.list.source.rules.ruleFor(this.list.places, this);
  }

  get isUnordered(): boolean {
    const { rule } = this;
    return rule !== undefined && !rule.ordered;
  }

  /** What identifies it in its list. Undefined where no rule fits it. */
  get key(): string | undefined {
    const { rule } = this;
    if (!rule) return undefined;
    return (this.#key ??= (rule.key ?? ["."]).flatMap((path) => this.syntax!.namesAt(path)).join(" "));
  }
}

/** Deals out a node's text among its members. */
class MemberReader {
  readonly #list: Syntax;
  readonly #text: string;
  readonly #members: Member[] = [];
  /** Comments and attributes that wait for the member that they lead up to. */
  #waiting: Syntax[] = [];
  /** The text before this offset has been dealt out. */
  #done: number;

  constructor(list: Syntax) {
    this.#list = list;
    this.#text = list.source.text;
    this.#done = list.span.start;
  }

  read(): Member[] {
    const { start, end } = this.#list.span;
    const pieces = this.#pieces();
    const gapStarts = [start, ...pieces.map(({ span }) => span.end)];
    const gaps = gapStarts.map((from, at) => this.#text.slice(from, pieces[at]?.span.start ?? end));
    // Some grammars have no node for part of a node's text.
    if (!gaps.every(isBlank)) return [];
    this.#add("", { start, end: start });
    pieces.forEach((piece, at) => this.#take(piece, gaps[at]!, gaps[at + 1]!.includes("\n") || !pieces[at + 1]));
    this.#releaseWaiting();
    this.#add("", { start: end, end });
    return this.#members;
  }

  #pieces(): Syntax[] {
    const list = this.#list;
    const { transparent = [] } = list.source.rules.facts;
    const nodes = list.node.children.flatMap((child) => (transparent.includes(child!.type) ? child!.children : child));
    const children = nodes.map((child) => new Syntax(list.source, child!, list));
    const end = list.remark?.span.start ?? list.span.end;
    const pieces = children
      .flatMap((child) => [child, ...child.shed])
      .filter(({ text, span }) => text !== "" && span.end <= end)
      .concat(list.remark ?? []);
    return pieces.filter((piece, at) => !pieces[at - 1]?.takesRemark(piece));
  }

  #take(piece: Syntax, gap: string, endsLine: boolean): void {
    if (this.#waiting.length === 0 && this.#joinsLast(piece, gap, endsLine)) return;
    const isLeading = piece.isComment || (this.#list.source.rules.facts.leading ?? []).includes(piece.type);
    const endsComments = BLANK_LINE.test(gap) || (!isLeading && !piece.isNamed);
    if (endsComments && this.#waiting.every((waiting) => waiting.isComment)) this.#releaseWaiting();
    if (isLeading) this.#waiting.push(piece);
    else this.#add(piece, piece.span);
  }

  /** Gives the last member its comma, its semicolon, or the comment on the rest of its line. */
  #joinsLast(piece: Syntax, gap: string, endsLine: boolean): boolean {
    const last = this.#members.at(-1)!;
    if (!last.syntax) return false;
    const isBare = !last.isToken && last.separator === "" && last.trail === "";
    const isRemark = piece.isComment && !gap.includes("\n") && endsLine;
    if (piece.text === "," && !piece.isText && isBare) last.separator = gap + piece.text;
    else if (isRemark || (piece.type === ";" && isBare)) last.trail += gap + piece.text;
    else return false;
    this.#done = piece.span.end;
    return true;
  }

  #releaseWaiting(): void {
    if (this.#waiting.length === 0) return;
    const span = { start: this.#waiting[0]!.span.start, end: this.#waiting.at(-1)!.span.end };
    this.#waiting = [];
    this.#add(this.#text.slice(span.start, span.end), span);
  }

  #add(content: Syntax | string, { start, end }: Span): void {
    const member = new Member(this.#list, this.#members.length, content);
    const first = this.#waiting[0]?.span.start ?? start;
    member.space = this.#text.slice(this.#done, first);
    member.above = this.#text.slice(first, start);
    member.indentation = this.#indentationBefore(first);
    this.#members.push(member);
    this.#waiting = [];
    this.#done = end;
  }

  #indentationBefore(offset: number): string | undefined {
    let start = offset;
    while (this.#text[start - 1] === " " || this.#text[start - 1] === "\t") start--;
    return start === 0 || this.#text[start - 1] === "\n" ? this.#text.slice(start, offset) : undefined;
  }
}
