import { createScanner, getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { TxError } from "../../base/error.ts";
import { indentationOf } from "../../text/likeness.ts";
import { LineIndex } from "../../text/lines.ts";
import type { Blanks } from "./blanks.ts";

export type JsonPath = readonly (string | number)[];

const DEFAULT_INDENT = "  ";
const COMMENT_OR_BREAK = /\/\/.*|\/\*[^]*?\*\/|\n/g;

const endOf = (node: Node): number => node.offset + node.length;
const keyOf = (keys: JsonPath): string => `/${keys.join("/")}`;

export function unreadableSettings(place: string, why: string): TxError {
  const hint = "Mend that file and run the command again, or choose other agents with --agent.";
  return new TxError("SYNTAX", `${place}: ${why}; nothing was written`, hint);
}

/**
 * A settings file in JSON, with comments and trailing commas. `remove` is the exact inverse of `add`. jsonc-parser's
 * own `modify` has none: it lays out the neighbouring lines afresh, and moves or drops their comments.
 */
export class JsonSettings {
  readonly #name: string;
  readonly #blanks: Blanks;
  #text: string | undefined;
  #root: Node | undefined;

  /** Undefined text stands for no file. */
  constructor(name: string, text: string | undefined, blanks: Blanks) {
    this.#name = name;
    this.#blanks = blanks;
    this.#load(text);
  }

  get text(): string | undefined {
    return this.#text;
  }

  get(keys: JsonPath): unknown {
    const node = this.#find(keys);
    return node && (structuredClone(getNodeValue(node)) as unknown);
  }

  /** Sets an object's key, or with -1 as the last key appends to a list. What is missing on the way is made. */
  add(keys: JsonPath, value: unknown): void {
    if (!this.#root) {
      const old = this.#text ?? "";
      this.#blanks.set("", this.#text);
      this.#load(`${old}${old === "" || old.endsWith("\n") ? "" : this.#eol}{}${this.#eol}`);
      this.add(keys, value);
      return this.#blanks.set(keyOf([]), undefined);
    }
    const above = keys.slice(0, -1);
    const key = keys.at(-1)!;
    const container = this.#find(above);
    if (!container) {
      this.#blanks.set(keyOf(above), undefined);
      return this.add(above, typeof key === "string" ? { [key]: value } : [value]);
    }
    const wanted = typeof key === "string" ? "object" : "array";
    if (container.type !== wanted) throw unreadableSettings(this.#name, `"${above.join(".")}" is not an ${wanted}`);
    const old = this.#find(keys);
    if (old) return this.#splice(old.offset, endOf(old), this.#render(value, this.#indentIn(old, old)));
    if (container.children!.length === 0) this.#blanks.set(keyOf(above), this.#inside(container));
    this.#append(container, typeof key === "string" ? `${JSON.stringify(key)}: ` : "", value);
  }

  /** Removes a value, and then whatever `add` made to hold it. */
  remove(keys: JsonPath): void {
    const node = this.#find(keys);
    if (!node) return;
    this.#cut(node.parent!.type === "property" ? node.parent! : node);
    const above = keys.slice(0, -1);
    const container = this.#find(above)!;
    if (container.children!.length > 0 || this.#inside(container).trim() !== "") return;
    const blank = this.#blanks.get(keyOf(above));
    if (blank !== undefined)
      return this.#splice(container.offset + 1, endOf(container) - 1, blank.trim() === "" ? blank : "");
    if (above.length > 0) return this.remove(above);
    const before = this.#blanks.get();
    const rest = this.#text!.slice(0, container.offset) + this.#text!.slice(endOf(container));
    if (rest.trim() === (before ?? "").trim()) this.#load(before);
  }

  #load(text: string | undefined): void {
    const errors: ParseError[] = [];
    this.#text = text;
    this.#root = parseTree(text ?? "", errors, { allowTrailingComma: true, allowEmptyContent: true });
    if (errors[0]) {
      const { line, column } = new LineIndex(text!).position(errors[0].offset);
      const fault = printParseErrorCode(errors[0].error);
      throw unreadableSettings(`${this.#name}:${line}:${column}`, `it does not parse (${fault})`);
    }
    if (this.#root && this.#root.type !== "object") throw unreadableSettings(this.#name, "it does not hold an object");
  }

  /** Of two equal keys the last counts, as in JSON.parse. */
  #find(keys: JsonPath): Node | undefined {
    return keys.reduce<Node | undefined>((node, key) => {
      if (typeof key === "number") return node?.type === "array" ? node.children![key] : undefined;
      if (node?.type !== "object") return undefined;
      return node.children!.findLast(({ children }) => children![0]!.value === key)?.children![1];
    }, this.#root);
  }

  #splice(start: number, end: number, text: string): void {
    this.#load(this.#text!.slice(0, start) + text + this.#text!.slice(end));
  }

  get #eol(): string {
    return this.#text?.includes("\r\n") ? "\r\n" : "\n";
  }

  get #indentStep(): string {
    return /^[ \t]+(?=")/m.exec(this.#text!)?.[0] ?? DEFAULT_INDENT;
  }

  #inside(container: Node): string {
    return this.#text!.slice(container.offset + 1, endOf(container) - 1);
  }

  /** The indent of `member`; undefined where its container is on one line. */
  #indentIn(container: Node, member: Node): string | undefined {
    return this.#inside(container).includes("\n") ? this.#indentAt(member.offset) : undefined;
  }

  #indentAt(offset: number): string {
    return indentationOf(this.#text!.slice(this.#text!.lastIndexOf("\n", offset) + 1, offset));
  }

  /** On one line where there is no indent. */
  #render(value: unknown, indent: string | undefined): string {
    if (indent === undefined) return JSON.stringify(value);
    return JSON.stringify(value, null, this.#indentStep).replaceAll("\n", this.#eol + indent);
  }

  #commaAfter(member: Node): number | undefined {
    const scanner = createScanner(this.#text!, true);
    scanner.setPosition(endOf(member));
    scanner.scan();
    return this.#text![scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
  }

  /** The new member goes after any comments, so that they stay with what they describe. */
  #append(container: Node, label: string, value: unknown): void {
    const last = container.children!.at(-1);
    const inside = this.#inside(container);
    const commentEnd = container.offset + 1 + inside.trimEnd().length;
    // Blanks at the end of a line belong to that line, and to its comment if it has one.
    const at = commentEnd + (/^[ \t]*(?=\r?\n)/.exec(this.#text!.slice(commentEnd))?.[0].length ?? 0);
    const outer = this.#indentAt(container.offset);
    if (!last) {
      const member = this.#eol + outer + this.#indentStep + label + this.#render(value, outer + this.#indentStep);
      if (inside.trim() === "")
        return this.#splice(container.offset + 1, endOf(container) - 1, member + this.#eol + outer);
      return this.#splice(at, at, member);
    }
    const indent = this.#indentIn(container, last);
    const member = (indent === undefined ? " " : this.#eol + indent) + label + this.#render(value, indent);
    if (this.#commaAfter(last) !== undefined) return this.#splice(at, at, `${member},`);
    this.#splice(endOf(last), at, `,${this.#text!.slice(endOf(last), at)}${member}`);
  }

  #cut(member: Node): void {
    const text = this.#text!;
    const siblings = member.parent!.children!;
    const previous = siblings[siblings.indexOf(member) - 1];
    const ownComma = this.#commaAfter(member);
    const comma = ownComma ?? (previous && this.#commaAfter(previous));
    const head = text.slice(0, member.offset);
    const gap = /(?:\r?\n)?[ \t]*$/.exec(head.slice(head.trimEnd().length))![0];
    const before = head.slice(0, head.length - gap.length);
    const tail = text.slice(endOf(member));
    // The line break stays where it is all that ends a comment.
    const between = text.slice(previous ? endOf(previous) : member.parent!.offset, before.length);
    const endsComment = between.match(COMMENT_OR_BREAK)?.at(-1)?.startsWith("//");
    const start = endsComment && !/^,?[ \t]*\r?\n/.test(tail) ? member.offset : before.length;
    const without = (piece: string, offset: number): string =>
      offset >= 0 && offset < piece.length ? piece.slice(0, offset) + piece.slice(offset + 1) : piece;
    this.#load(without(text.slice(0, start), comma ?? -1) + without(tail, (comma ?? -1) - endOf(member)));
  }
}
