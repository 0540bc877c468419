import { type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import type { Splice } from "../../text/splice.ts";
import { bracketed, Brackets, type BracketStyle, SLASH_COMMENTS } from "./brackets.ts";
import {
  type DataDocument,
  type DataNode,
  doesNotParse,
  firstUnder,
  type Format,
  memberHolding,
  type Member,
  type Source,
} from "./document.ts";
import { habitsOf, USUAL_HABITS } from "./habits.ts";
import type { KeyPath } from "./key-path.ts";
import { appendLines, indentAt, replacement, startsLine } from "./layout.ts";
import { cannotHold, isFilled, Literal, nested, type Scalar, type Value } from "./value.ts";

function nodeOf(text: string, node: Node): DataNode {
  const start = node.offset;
  const end = start + node.length;
  if (node.children) {
    const members = node.children.map((child, index) => memberOf(text, child, index));
    return { kind: node.type === "array" ? "list" : "object", start, end, members, isBracketed: true };
  }
  if (node.type !== "number") return { kind: "scalar", start, end, members: [], value: node.value as Scalar };
  const digits = text.slice(start, end);
  const value = new Literal("number", digits, /^-?\d+$/.test(digits) ? BigInt(digits) : Number(digits));
  return { kind: "scalar", start, end, members: [], value };
}

function memberOf(text: string, child: Node, index: number): Member {
  const isProperty = child.type === "property";
  const node = nodeOf(text, isProperty ? child.children![1]! : child);
  return { key: isProperty ? (child.children![0]!.value as string) : index, start: child.offset, end: node.end, node };
}

function scalarText(value: Scalar): string {
  if (!(value instanceof Literal)) return JSON.stringify(value);
  if (value.kind === "date") throw cannotHold("JSON", "a Date", "Give a string, such as date.toISOString().");
  if (/\d/.test(value.text)) return value.text;
  throw cannotHold("JSON", value.text, "Give a finite number, a string or null.");
}

class JsonDocument implements DataDocument {
  readonly root: DataNode;
  readonly #text: string;
  readonly #brackets: Brackets;

  constructor(source: Source) {
    const { text } = source;
    const errors: ParseError[] = [];
    const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
    if (errors[0]) throw doesNotParse(source, errors[0].offset, printParseErrorCode(errors[0].error));
    const blank: DataNode = { kind: "scalar", start: 0, end: 0, members: [], value: null, isBlank: true };
    this.root = tree ? nodeOf(text, tree) : blank;
    this.#text = text;
    this.#brackets = new Brackets(text, SLASH_COMMENTS);
  }

  replace(member: Member | undefined, value: Value): Splice[] {
    const node = member?.node ?? this.root;
    const style = this.#styleNear(node);
    if (node.isBlank) return [appendLines(this.#text, bracketed(value, style, ""))];
    const { start } = member ?? node;
    const spreads = node.members.length > 0 ? !this.#brackets.isOnOneLine(node) : startsLine(this.#text, start);
    return [replacement(node, bracketed(value, style, spreads ? indentAt(this.#text, start) : undefined))];
  }

  add(container: DataNode, [key, ...parents]: KeyPath, inner: Value): Splice[] {
    const value = nested(parents, inner);
    const style = this.#styleNear(container);
    const isItem = typeof key === "number";
    const member = (indent?: string): string => (isItem ? "" : style.label(key!)) + bracketed(value, style, indent);
    const staysShort = isItem && style.keepsListsShort && !isFilled(value);
    const spreads = container.members.length === 0 && !staysShort && this.#hasOwnLine(container);
    return this.#brackets.add(container, isItem ? key : container.members.length, member, style, spreads);
  }

  remove(container: DataNode, member: Member): Splice[] {
    return this.#brackets.remove(container, member);
  }

  #hasOwnLine(node: DataNode): boolean {
    const member = memberHolding(this.root, node);
    return !member || startsLine(this.#text, member.start);
  }

  #styleNear(node: DataNode): BracketStyle {
    const isObject = ({ kind, members }: DataNode): boolean => kind === "object" && members.length > 0;
    const pair = (firstUnder(node, isObject) ?? firstUnder(this.root, isObject))?.members[0];
    const colon = (pair && /"( ?: ?)$/.exec(this.#text.slice(pair.start, pair.node.start))?.[1]) ?? ": ";
    const tight = colon === ":" ? { comma: ",", objectPadding: "" } : {};
    const usual = { ...USUAL_HABITS, keepsListsShort: false, ...tight };
    const habits = habitsOf(this.#text, this.#brackets, [node, this.root], usual);
    return { ...habits, scalar: scalarText, label: (name) => JSON.stringify(name) + colon };
  }
}

/** JSON, with or without comments and trailing commas. */
export const jsonFormat: Format = {
  maxLength: 16 * 1024 * 1024,
  commentLine: /^\s*\/\/|^\s*(\/?\*.*)?\*\/\s*$/,
  parse: (source) => new JsonDocument(source),
};
