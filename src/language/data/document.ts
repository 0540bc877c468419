import { TxError } from "../../base/error.ts";
import { printable } from "../../base/wording.ts";
import { LineIndex } from "../../text/lines.ts";
import type { Span, Splice } from "../../text/splice.ts";
import type { KeyPart, KeyPath } from "./key-path.ts";
import type { Scalar, Value } from "./value.ts";

/** A value in a file, in the terms that the formats share. */
export interface DataNode extends Span {
  readonly kind: "scalar" | "object" | "list";
  /** For a scalar. */
  readonly value?: Scalar;
  readonly members: readonly Member[];
  /** Written between brackets or braces, with commas. */
  readonly isBracketed?: boolean;
  /** Written in several places, as a TOML table is, so that it cannot be replaced in one piece. */
  readonly isScattered?: boolean;
  /** Nothing is written here, as after `key:` in YAML. */
  readonly isBlank?: boolean;
  /** A string that YAML 1.1 reads as a boolean. */
  readonly isOldBoolean?: boolean;
  /** Its YAML tag, which stays when the value changes. */
  readonly tag?: string;
  /** For a YAML alias, the value that it repeats. */
  readonly repeats?: DataNode;
  /** The name of its YAML anchor, if an alias uses it. */
  readonly sharedAs?: string;
}

/** A key with its value, or an item of a list. */
export interface Member<Node extends DataNode = DataNode> extends Span {
  readonly key: KeyPart;
  readonly node: Node;
  /** YAML's `<<`. */
  readonly isMerge?: boolean;
}

/** A parsed text, and the splices that make each kind of change in its layout. New lines end in LF. */
export interface DataDocument {
  /** A blank scalar where the text holds no value. */
  readonly root: DataNode;
  /** With no member it replaces the root. */
  replace(member: Member | undefined, value: Value): Splice[];
  /** The first key is new in the container, and the others are parents to make. An index inside a list inserts. */
  add(container: DataNode, keys: KeyPath, value: Value): Splice[];
  remove(container: DataNode, member: Member): Splice[];
  /** The same document, writing strings in a way that the lines around them cannot disturb. */
  cautious?(): DataDocument;
}

export interface Source {
  /** For messages. */
  readonly path: string;
  readonly text: string;
}

export interface Format {
  readonly maxLength: number;
  /** Matches a line that holds only a comment, or the end of one. */
  readonly commentLine: RegExp;
  parse(source: Source): DataDocument;
}

export function placeIn({ path, text }: Source, offset: number): string {
  return `${printable(path)}:${new LineIndex(text).position(offset).line}`;
}

export function doesNotParse({ path, text }: Source, offset: number, fault: string): TxError {
  const { line, column } = new LineIndex(text).position(offset);
  const message = `${printable(path)}:${line}:${column}: it does not parse (${printable(fault)})`;
  return new TxError("SYNTAX", message, "Keys work only in a file that parses. Change it as text, with an edit.");
}

/** The first node that passes the test, in the order of the text. */
export function firstUnder<Node extends DataNode>(root: Node, test: (node: Node) => boolean): Node | undefined {
  if (test(root)) return root;
  for (const { node } of root.members) {
    const found = firstUnder(node as Node, test);
    if (found) return found;
  }
  return undefined;
}

/** The member whose value is this node; undefined for the root. */
export function memberHolding<Node extends DataNode>(root: Node, node: Node): Node["members"][number] | undefined {
  const holds = (member: Member): boolean => member.node === node;
  return firstUnder(root, ({ members }) => members.some(holds))?.members.find(holds);
}
