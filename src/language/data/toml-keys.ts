import type { TxError } from "../../base/error.ts";
import type { Splice } from "../../text/splice.ts";
import { bracketed, Brackets, type BracketStyle, HASH_COMMENTS } from "./brackets.ts";
import { type DataDocument, firstUnder, type Format, type Member } from "./document.ts";
import { habitsOf, USUAL_HABITS } from "./habits.ts";
import type { KeyPath } from "./key-path.ts";
import { appendLines, cutLines, indentAt, insertion, lineEnd, replacement } from "./layout.ts";
import { type Pair, readToml, type Section, type TomlNode } from "./toml-read.ts";
import {
  isTable,
  isTableList,
  sectionsAfter,
  sectionsBefore,
  sectionsFor,
  type Table,
  withBlankLines,
} from "./toml-sections.ts";
import { keyName, scalarText } from "./toml-scalars.ts";
import { cannotHold, isCollection, isFilled, nested, type Value } from "./value.ts";

function notATable(): TxError {
  return cannotHold("an array of tables", "anything but a table", "Give an object, or unset the whole array first.");
}

/** The section or the inline table in which a node's pairs stand. */
function homeOf(node: TomlNode): TomlNode {
  return node.form === "dotted" ? homeOf(node.parent!) : node;
}

/** The names that a pair of this table begins with. */
function dottedNames(node: TomlNode): string[] {
  return node.form === "dotted" ? [...dottedNames(node.parent!), node.name!] : [];
}

function headerNames({ parent, name }: TomlNode): string[] {
  const above = parent ? headerNames(parent) : [];
  return name === undefined ? above : [...above, name];
}

class TomlDocument implements DataDocument {
  readonly root: TomlNode;
  readonly #text: string;
  readonly #brackets: Brackets;

  constructor(text: string, root: TomlNode) {
    this.root = root;
    this.#text = text;
    this.#brackets = new Brackets(text, HASH_COMMENTS);
  }

  replace(member: Member<TomlNode> | undefined, value: Value): Splice[] {
    if (!member) throw cannotHold("TOML", "this as its whole content", "Set the keys one by one.");
    const { node } = member;
    if (node.form !== "value") return this.#rewrite(node, value);
    const old = this.#text.slice(node.start, node.end);
    if (isCollection(value)) {
      const isSpread = node.kind === "list" && !this.#brackets.isOnOneLine(node);
      return [replacement(node, this.#inline(value, node, isSpread ? indentAt(this.#text, node.start) : undefined))];
    }
    const like = typeof node.value === "string" ? old : this.#quoteNear(node.parent!);
    return [replacement(node, scalarText(value, like, old))];
  }

  add(container: TomlNode, keys: KeyPath, inner: Value): Splice[] {
    const [key, ...parents] = keys;
    const value = nested(parents, inner);
    if (typeof key === "number") return this.#addItem(container, key, value);
    const name = keyName(key!);
    const form = this.#formFor(container, value, parents.length > 0);
    if (form === "section") {
      const sections = this.#sections([...headerNames(container), name], value as Table, container);
      return [sectionsAfter(this.#text, this.root.sections, this.#lastSectionOf(container), sections)];
    }
    const firstIndex = [...keys, 0].findIndex((part) => typeof part === "number");
    const dotted = form === "dotted" ? firstIndex : 1;
    const names = keys.slice(0, dotted).map((part) => keyName(String(part)));
    return this.#addPair(container, names.join("."), nested(keys.slice(dotted), inner));
  }

  remove(container: TomlNode, member: Member<TomlNode>): Splice[] {
    const { node } = member;
    if (container.kind === "list" && container.isBracketed) return this.#brackets.remove(container, member);
    // A table or a list that is written only through its members would go with the last of them.
    const wouldVanish = container.members.length === 1 && container.form !== "section" && container.form !== "value";
    if (!wouldVanish) return this.#cut(node);
    if (container.form !== "implied") return this.#rewrite(container, container.kind === "list" ? [] : new Map());
    return this.#cut(node, `[${headerNames(container).join(".")}]`);
  }

  #quoteNear(node: TomlNode): string {
    const isString = ({ value }: TomlNode): boolean => typeof value === "string";
    const neighbour = node.members.findLast((member) => isString(member.node))?.node;
    const example = neighbour ?? firstUnder(node, isString) ?? firstUnder(this.root, isString);
    return example ? this.#text[example.start]! : '"';
  }

  #styleNear(node: TomlNode): BracketStyle {
    const quote = this.#quoteNear(node);
    const equals = this.#equalsNear(node);
    return {
      ...habitsOf(this.#text, this.#brackets, [node, this.root], USUAL_HABITS),
      scalar: (value) => scalarText(value, quote),
      label: (name) => keyName(name) + equals,
    };
  }

  /** TOML 1.0 allows no line break in an inline table, so only a list of scalars is ever spread. */
  #inline(value: Value, near: TomlNode, indent?: string): string {
    const maySpread = Array.isArray(value) && !value.some(isFilled);
    return bracketed(value, this.#styleNear(near), maySpread ? indent : undefined);
  }

  #equalsNear(node: TomlNode): string {
    const pair = node.pairs.at(-1) ?? firstUnder(this.root, ({ pairs }) => pairs.length > 0)?.pairs[0];
    return pair && this.#text.slice(pair.keyEnd, pair.valueStart) === "=" ? "=" : " = ";
  }

  /** Where the neighbours' signs stand in one column, the new one does too. */
  #pairText(key: string, value: Value, container: TomlNode): string {
    const { pairs } = homeOf(container);
    const widths = new Set(pairs.map(({ start, keyEnd }) => this.#text.indexOf("=", keyEnd) - start));
    const isAligned = widths.size === 1 && pairs.some(({ keyEnd }) => this.#text.startsWith("  ", keyEnd));
    const padded = isAligned ? key.padEnd([...widths][0]! - 1) : key;
    return padded + this.#equalsNear(container) + this.#inline(value, container);
  }

  /** A new table is written as most of the tables beside it are. With none, a whole value among pairs is inline. */
  #formFor(container: TomlNode, value: Value, isParent: boolean): "value" | "dotted" | "section" {
    if (!isTable(value) && !isTableList(value)) return "value";
    const isAlike = ({ kind, members }: TomlNode): boolean =>
      isTable(value) ? kind === "object" : kind === "list" && members[0]?.node.kind === "object";
    const forms = container.members.filter(({ node }) => isAlike(node)).map(({ node }) => node.form);
    const inline = forms.filter((form) => form === "value").length;
    const dotted = forms.filter((form) => form === "dotted").length;
    const isAmongPairs = forms.length === 0 && container.pairs.length > 0 && container !== this.root;
    const staysInPairs = container.form === "dotted" || container.isBracketed || inline + dotted > forms.length / 2;
    if (!staysInPairs) return isAmongPairs && !isParent && isTable(value) ? "value" : "section";
    return isParent && (container.form === "dotted" || dotted > inline) ? "dotted" : "value";
  }

  #addItem(list: TomlNode, index: number, value: Value): Splice[] {
    if (list.isBracketed) {
      const item = (): string => this.#inline(value, list);
      return this.#brackets.add(list, index, item, this.#styleNear(list), false);
    }
    if (!isTable(value)) throw notATable();
    const sections = this.#sections(headerNames(list), [value], list.members.at(-1)!.node);
    const next = list.members[index];
    return [
      next
        ? sectionsBefore(this.#text, next, sections)
        : sectionsAfter(this.#text, this.root.sections, list.sections.at(-1), sections),
    ];
  }

  #addPair(container: TomlNode, name: string, value: Value): Splice[] {
    const text = this.#text;
    const home = homeOf(container);
    const pair = this.#pairText([...dottedNames(container), name].join("."), value, container);
    if (home.isBracketed) {
      const { start, end, pairs } = home;
      return this.#brackets.add({ start, end, members: pairs }, pairs.length, () => pair, this.#styleNear(home), false);
    }
    const last = container.pairs.at(-1);
    if (last) return [insertion(lineEnd(text, last.end), `\n${indentAt(text, last.start)}${pair}`)];
    if (home.header) return [insertion(lineEnd(text, home.header.headerEnd), `\n${this.#indents().pair}${pair}`)];
    const first = home.sections[0];
    return [first ? sectionsBefore(this.#text, first, [this.#withHeader(home, pair)]) : appendLines(text, pair)];
  }

  /** The first pair of a table that has no header yet. */
  #withHeader(table: TomlNode, pair: string): string {
    return table === this.root ? pair : `[${headerNames(table).join(".")}]\n${pair}`;
  }

  /** How a section's header and its pairs are indented. */
  #indents(near = this.root): { header: string; pair: string } {
    const isExample = ({ header, pairs }: TomlNode): boolean => header !== undefined && pairs.length > 0;
    const example = firstUnder(near, isExample) ?? firstUnder(this.root, isExample);
    if (!example) return { header: "", pair: "" };
    return { header: indentAt(this.#text, example.header!.start), pair: indentAt(this.#text, example.pairs[0]!.start) };
  }

  #sections(names: string[], value: Table | Table[], near: TomlNode): string[] {
    const indents = this.#indents(near);
    const pair = (name: string, item: Value): string =>
      indents.pair + name + this.#equalsNear(near) + this.#inline(item, near);
    return sectionsFor(names, value, pair).map((section) => indents.header + section);
  }

  #lastSectionOf(node: TomlNode): Section | undefined {
    return node.sections.at(-1) ?? (node.parent && this.#lastSectionOf(node.parent));
  }

  /** Writes a value that is spread over several pairs or sections as one pair. */
  #rewrite(node: TomlNode, value: Value): Splice[] {
    const parent = node.parent!;
    if (node.name === undefined) throw notATable();
    const pair = this.#pairText([...dottedNames(parent), node.name].join("."), value, parent);
    if (node.form === "dotted") return this.#cut(node, pair);
    const comesFirst = parent === this.root && parent.pairs.length === 0 && node.sections[0] === parent.sections[0];
    if (parent.form === "implied" || comesFirst) return this.#cut(node, this.#withHeader(parent, pair));
    return [...this.#addPair(parent, node.name, value), ...this.#cut(node)];
  }

  /** Removes all that a node is written in. With `instead`, that takes the place of its first pair or section. */
  #cut(node: TomlNode, instead?: string): Splice[] {
    const pairs = node.form === "dotted" ? node.pairs : [node.pair].filter((pair) => pair !== undefined);
    const replaced = instead === undefined ? undefined : (pairs[0] ?? node.sections[0])!;
    const kept = replaced ? [replacement(replaced, instead!)] : [];
    const gone = pairs.filter((pair) => pair !== replaced);
    const home = homeOf(node.parent!);
    if (home.isBracketed) return [...kept, ...this.#cutFromBraces(home, gone)];
    const sections = node.sections.filter((section) => section !== replaced);
    return [...kept, ...cutLines(this.#text, [...gone, ...withBlankLines(this.#text, sections)])];
  }

  #cutFromBraces({ start, end, pairs }: TomlNode, gone: Pair[]): Splice[] {
    if (gone.length === 1) return this.#brackets.remove({ start, end, members: pairs }, gone[0]!);
    const lastKept = pairs.findLastIndex((pair) => !gone.includes(pair));
    return gone.map((pair) => {
      const index = pairs.indexOf(pair);
      if (index < lastKept) return { start: pair.start, end: pairs[index + 1]!.start, text: "" };
      return { start: pairs[index - 1]!.end, end: pair.end, text: "" };
    });
  }
}

export const tomlFormat: Format = {
  maxLength: 1024 * 1024,
  commentLine: HASH_COMMENTS.line,
  parse: (source) => new TomlDocument(source.text, readToml(source)),
};
