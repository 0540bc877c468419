import { bracketed, type Brackets, type BracketStyle } from "./brackets.ts";
import { firstUnder } from "./document.ts";
import { habitsOf, USUAL_HABITS } from "./habits.ts";
import { indentAt, lineStart, nextLine, skip, startsLine } from "./layout.ts";
import { type Collection, isCollection, isFilled, type Scalar, type Value } from "./value.ts";
import { isBlockScalar, type YamlMember, type YamlNode } from "./yaml-read.ts";
import { blockScalar, type Quoting, scalarText } from "./yaml-scalars.ts";

const USUAL_STEP = 2;
const QUOTES = new Set(["'", '"']);

export function columnOf(text: string, offset: number): number {
  return offset - lineStart(text, offset);
}

export function isBlockCollection({ kind, isBracketed }: YamlNode): boolean {
  return kind !== "scalar" && !isBracketed;
}

/** Where a value is written. */
export interface Setting {
  readonly text: string;
  readonly brackets: Brackets;
  readonly root: YamlNode;
  /** The value that is replaced, or the collection that is added to. Its habits count before the file's. */
  readonly near: YamlNode;
  readonly allowsBlockScalars: boolean;
}

/** Writes values as their neighbours are written. */
export class YamlWriter {
  readonly #setting: Setting;
  readonly #text: string;

  constructor(setting: Setting) {
    this.#setting = setting;
    this.#text = setting.text;
  }

  flowStyle(): BracketStyle {
    const { brackets, near, root } = this.#setting;
    return {
      ...habitsOf(this.#text, brackets, [near, root], USUAL_HABITS),
      scalar: (value) => this.scalar(value, true),
      label: (name) => `${this.#key(name, true)}: `,
    };
  }

  /** On one line. It is quoted as the string that it replaces was, or else as all its neighbours are. */
  scalar(value: Scalar, isInFlow: boolean, old?: YamlNode): string {
    const examples = old ? [old] : this.#setting.near.members.map(({ node }) => node);
    const strings = examples.filter((node) => typeof node.value === "string");
    // One quoted neighbour may only have needed its quotes.
    const free = old ? strings : strings.filter((node) => !this.#needsQuotes(node.value as string, isInFlow));
    const quoting = this.#quotingAt(
      free.map(({ start }) => start),
      isInFlow,
    );
    return scalarText(value, { ...quoting, old });
  }

  /** A member of a block collection, without the indent of its first line. */
  member(key: string | number, value: Value, column: number): string {
    const isItem = typeof key === "number";
    const label = isItem ? "-" : `${this.#key(key, false)}:`;
    return label + this.afterMark(value, column, isItem);
  }

  block(value: Collection, column: number): string {
    const members = [...value.entries()].map(([key, item]) => this.member(key, item, column));
    return members.join(`\n${" ".repeat(column)}`);
  }

  /** What follows the `:` or the `-` of a member that begins in this column. */
  afterMark(value: Value, column: number, isItem: boolean, old?: YamlNode): string {
    const gap = isItem ? this.#gapAfterDash() : " ";
    if (!isCollection(value)) return gap + (this.#blockScalar(value, column, old) ?? this.scalar(value, false, old));
    if (!isFilled(value) || this.#isFlowLikeNeighbours(value, old)) return gap + bracketed(value, this.flowStyle());
    if (isItem) return gap + this.block(value, column + 1 + gap.length);
    const inner = column + this.#stepTo(Array.isArray(value) ? "list" : "object");
    return `\n${" ".repeat(inner)}${this.block(value, inner)}`;
  }

  #needsQuotes(text: string, isInFlow: boolean): boolean {
    return scalarText(text.toWellFormed(), { quote: '"', isAlways: false, isInFlow }) !== text;
  }

  #key(name: string, isInFlow: boolean): string {
    const { near } = this.#setting;
    const free = near.members.filter(({ key }) => typeof key === "string" && !this.#needsQuotes(key, isInFlow));
    return scalarText(
      name,
      this.#quotingAt(
        free.map(({ start }) => start),
        isInFlow,
      ),
    );
  }

  #quotingAt(examples: readonly number[], isInFlow: boolean): Quoting {
    const firsts = examples.map((start) => this.#text[start]!);
    const isAlways = firsts.length > 0 && firsts.every((first) => QUOTES.has(first));
    if (isAlways) return { quote: firsts.at(-1)!, isAlways, isInFlow };
    const quoted = this.#example(({ style }) => style === "QUOTE_SINGLE" || style === "QUOTE_DOUBLE");
    return { quote: quoted ? this.#text[quoted.start]! : '"', isAlways, isInFlow };
  }

  #example(test: (node: YamlNode) => boolean): YamlNode | undefined {
    return firstUnder(this.#setting.near, test) ?? firstUnder(this.#setting.root, test);
  }

  #exampleMember(test: (member: YamlMember) => boolean): YamlMember | undefined {
    return this.#example(({ members }) => members.some(test))?.members.find(test);
  }

  /** How far a block collection is indented below its key. A list may not be indented at all. */
  #stepTo(kind: "list" | "object"): number {
    const example = this.#exampleMember(
      ({ key, node, isInFlow }) => typeof key === "string" && !isInFlow && node.kind === kind && !node.isBracketed,
    );
    if (example) return columnOf(this.#text, example.node.start) - columnOf(this.#text, example.start);
    return kind === "list" ? this.#stepTo("object") : USUAL_STEP;
  }

  #gapAfterDash(): string {
    const item = this.#exampleMember(
      ({ key, node, isInFlow }) =>
        typeof key === "number" && !isInFlow && !node.isBlank && !startsLine(this.#text, node.start),
    );
    return item ? this.#text.slice(item.start + 1, skip(this.#text, item.start + 1, / */y)) || " " : " ";
  }

  #isFlowLikeNeighbours(value: Collection, old: YamlNode | undefined): boolean {
    if (old?.isBracketed && old.members.length > 0) return true;
    const kind = Array.isArray(value) ? "list" : "object";
    const alike = this.#setting.near.members.filter(({ node }) => node.kind === kind && node.members.length > 0);
    return alike.length > 0 && alike.every(({ node }) => node.isBracketed) && ![...value.values()].some(isFilled);
  }

  #blockScalar(value: Scalar, column: number, old: YamlNode | undefined): string | undefined {
    const wasQuoted = old !== undefined && QUOTES.has(this.#text[old.start]!) && !old.isBlank;
    if (typeof value !== "string" || wasQuoted || !this.#setting.allowsBlockScalars) return undefined;
    const block = blockScalar(value, old);
    if (!block) return undefined;
    const hadLines = old !== undefined && isBlockScalar(old) && nextLine(this.#text, old.start) < old.end;
    const firstContent = hadLines ? skip(this.#text, nextLine(this.#text, old.start), /\s*/y) : undefined;
    const indent = firstContent ? indentAt(this.#text, firstContent) : " ".repeat(column + this.#stepTo("object"));
    return [block.header, ...block.lines.map((line) => line && indent + line)].join("\n");
  }
}
