import { indentationOf } from "../../text/likeness.ts";
import type { Splice } from "../../text/splice.ts";
import { bracketed, Brackets, HASH_COMMENTS } from "./brackets.ts";
import { type DataDocument, type Format, memberHolding } from "./document.ts";
import type { KeyPath } from "./key-path.ts";
import {
  aboveComments,
  appendLines,
  blanksBefore,
  cutLines,
  insertion,
  lineBelow,
  lineEnd,
  nextLine,
  replacement,
  skip,
  startsLine,
} from "./layout.ts";
import { isCollection, isFilled, nested, type Value } from "./value.ts";
import { isBlockScalar, readYaml, type YamlMember, type YamlNode } from "./yaml-read.ts";
import { columnOf, isBlockCollection, YamlWriter } from "./yaml-write.ts";

const BLOCK_HEADER = /[|>][\d+-]*/y;
const BLANK_LINE = /\n[ \t]*\r?\n/;

class YamlDocument implements DataDocument {
  readonly root: YamlNode;
  readonly #text: string;
  readonly #brackets: Brackets;
  readonly #isCautious: boolean;

  constructor(text: string, root: YamlNode, isCautious = false) {
    this.root = root;
    this.#text = text;
    this.#brackets = new Brackets(text, HASH_COMMENTS);
    this.#isCautious = isCautious;
  }

  cautious(): DataDocument {
    return new YamlDocument(this.#text, this.root, true);
  }

  replace(member: YamlMember | undefined, value: Value): Splice[] {
    const node = member?.node ?? this.root;
    const writer = this.#writer(node, node.end);
    if (member && !member.isInFlow) return this.#replaceInBlock(member, value, writer);
    const inline = isCollection(value) ? bracketed(value, writer.flowStyle()) : writer.scalar(value, true, node);
    if (member && node.isBlank) return [replacement(node, member.mark === undefined ? `: ${inline}` : ` ${inline}`)];
    const written = !member && isFilled(value) ? writer.block(value, 0) : inline;
    return [node.isBlank ? appendLines(this.#text, written) : replacement(node, written)];
  }

  add(container: YamlNode, [key, ...parents]: KeyPath, inner: Value): Splice[] {
    const value = nested(parents, inner);
    const index = typeof key === "number" ? key : container.members.length;
    if (!container.isBracketed) return [this.#addToBlock(container, index, key!, value)];
    // Empty brackets are the only way to write an empty collection, so they say nothing of the wanted style.
    const holder = container.members.length === 0 ? memberHolding(this.root, container) : undefined;
    const isBare = this.#brackets.isOnOneLine(container) && holder?.isInFlow === false;
    if (isBare && (container.kind === "object" || isFilled(value))) return this.replace(holder, nested([key!], value));
    const style = this.#writer(container, container.end).flowStyle();
    const label = typeof key === "string" ? style.label(key) : "";
    const member = (indent?: string): string => label + bracketed(value, style, indent);
    return this.#brackets.add(container, index, member, style, false);
  }

  remove(container: YamlNode, member: YamlMember): Splice[] {
    const text = this.#text;
    if (container.isBracketed) return this.#brackets.remove(container, member);
    const hasOwnLine = startsLine(text, member.start);
    if (container.members.length > 1) {
      // The first member may share its line with a dash, and the next then takes its place.
      const end = skip(text, lineEnd(text, member.end), /\s*/y);
      return hasOwnLine ? cutLines(text, [member]) : [{ start: member.start, end, text: "" }];
    }
    const empty = container.kind === "list" ? "[]" : "{}";
    const mark = memberHolding(this.root, container)?.mark;
    if (hasOwnLine && mark !== undefined) return [insertion(mark, ` ${empty}`), ...cutLines(text, [member])];
    return [{ start: member.start, end: lineEnd(text, member.end), text: empty }];
  }

  /** At the end of a text with no final newline, parsers differ on whether a block scalar ends with one. */
  #writer(near: YamlNode, end: number): YamlWriter {
    const allowsBlockScalars = !this.#isCautious && this.#text.includes("\n", end);
    return new YamlWriter({ text: this.#text, brackets: this.#brackets, root: this.root, near, allowsBlockScalars });
  }

  /** The first line and the others are replaced apart, so that a comment after the key stays where it is. */
  #replaceInBlock(member: YamlMember, value: Value, writer: YamlWriter): Splice[] {
    const text = this.#text;
    const { node, mark = member.end } = member;
    const written = writer.afterMark(value, columnOf(text, member.start), typeof member.key === "number", node);
    const head = written.split("\n", 1)[0]!;
    const body = written.slice(head.length);
    const isBelow = node.start > lineEnd(text, mark);
    if (isBelow && isBlockCollection(node)) {
      const markLineEnd = lineEnd(text, mark);
      const comments = text.slice(markLineEnd, lineEnd(text, blanksBefore(text, node.start) - 1));
      const old = { start: markLineEnd + comments.length, end: lineEnd(text, node.end) };
      return [insertion(mark, head), replacement(old, body)];
    }
    const headEnd = isBlockScalar(node) ? skip(text, node.start, BLOCK_HEADER) : node.end;
    const keepsGap = head !== "" && !node.isBlank && !(isFilled(value) && body !== "");
    const first = keepsGap
      ? { start: node.start, end: headEnd, text: head.trimStart() }
      : { start: mark, end: headEnd, text: head };
    return [first, { start: lineEnd(text, headEnd), end: lineEnd(text, node.end), text: body }];
  }

  #addToBlock(container: YamlNode, index: number, key: string | number, value: Value): Splice {
    const text = this.#text;
    const { members } = container;
    const column = columnOf(text, container.start);
    const indent = " ".repeat(column);
    const next = members[index];
    const at = next?.start ?? this.#endOfBlock(container, column);
    const written = this.#writer(container, at).member(key, value, column);
    const isSetOff = (member: YamlMember, before: number): boolean =>
      BLANK_LINE.test(text.slice(members[before]!.end, member.start));
    const gap = members.length > 1 && members.slice(1).every(isSetOff) ? "\n\n" : "\n";
    if (!next) return insertion(at, gap + indent + written);
    if (!startsLine(text, at)) return insertion(at, written + gap + indent);
    const afterPrevious = index === 0 ? 0 : nextLine(text, members[index - 1]!.end);
    return insertion(Math.max(afterPrevious, aboveComments(text, at, HASH_COMMENTS.line)), indent + written + gap);
  }

  /** After the last member, and after the comments that are indented as a part of it. */
  #endOfBlock(container: YamlNode, column: number): number {
    const isInside = (line = ""): boolean => HASH_COMMENTS.line.test(line) && indentationOf(line).length > column;
    let end = lineEnd(this.#text, container.end);
    while (isInside(lineBelow(this.#text, end))) end = lineEnd(this.#text, nextLine(this.#text, end));
    return end;
  }
}

export const yamlFormat: Format = {
  maxLength: 1024 * 1024,
  commentLine: HASH_COMMENTS.line,
  parse: (source) => new YamlDocument(source.text, readYaml(source)),
};
