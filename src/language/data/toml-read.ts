import type { AST } from "toml-eslint-parser";
import { entryFile, loadPackage } from "../../base/packages.ts";
import type { Span } from "../../text/splice.ts";
import { type DataNode, doesNotParse, type Member, type Source } from "./document.ts";
import type { KeyPart } from "./key-path.ts";
import { tomlChecker } from "./toml-check.ts";
import type * as Parser from "./toml-parser.entry.ts";
import { Literal, type Scalar } from "./value.ts";

/**
 * How a value is written:
 * - value: in one piece, after a `=` or in an array.
 * - section: under a [header] or a [[header]], or at the top of the file.
 * - sections: as an array of tables.
 * - dotted: only as the start of keys, like `a` in `a.b = 1`.
 * - implied: only as the start of headers, like `a` in `[a.b]`.
 */
export type Form = "value" | "section" | "sections" | "dotted" | "implied";

export interface Pair extends Span {
  readonly keyEnd: number;
  readonly valueStart: number;
}

/** A header with the pairs below it. */
export interface Section extends Span {
  readonly headerEnd: number;
}

export interface TomlNode extends DataNode {
  form: Form;
  readonly members: Member<TomlNode>[];
  readonly parent?: TomlNode;
  /** Its part of a key, as it is written; undefined for an item of a list. */
  readonly name?: string;
  /** The pairs that it holds, or that begin with its dotted key. */
  readonly pairs: Pair[];
  /** Its own section, and those of all that it holds, in the order of the text. */
  readonly sections: Section[];
  header?: Section;
  /** For a value after a `=`. */
  readonly pair?: Pair;
}

const spanOf = ({ range: [start, end] }: { range: AST.Range }): Span => ({ start, end });

function scalarOf(parsed: AST.TOMLValue, written: string): Scalar {
  if (parsed.kind === "string" || parsed.kind === "boolean") return parsed.value;
  if (parsed.kind === "integer") return new Literal("number", written, parsed.bigint);
  return parsed.kind === "float" ? new Literal("number", written, parsed.value) : new Literal("date", written);
}

class Reader {
  readonly #text: string;
  readonly #children = new Map<TomlNode, Map<KeyPart, TomlNode>>();

  constructor(text: string) {
    this.#text = text;
  }

  read({ body: [top] }: AST.TOMLProgram): TomlNode {
    const empty = { members: [], pairs: [], sections: [], isScattered: true };
    const root: TomlNode = { kind: "object", form: "section", start: 0, end: this.#text.length, ...empty };
    for (const statement of top.body) {
      if (statement.type === "TOMLKeyValue") this.#pair(root, statement);
      else this.#section(root, statement);
    }
    return root;
  }

  #written(parsed: { range: AST.Range }): string {
    return this.#text.slice(...parsed.range);
  }

  /** The parent's member of this key, made from `facts` if it is new. */
  #child(parent: TomlNode, key: KeyPart, at: Span, facts: Partial<TomlNode> & { form: Form }): TomlNode {
    const children = this.#children.get(parent) ?? new Map<KeyPart, TomlNode>();
    const known = children.get(key);
    if (known) return known;
    const { start, end } = at;
    const empty = { members: [], pairs: [], sections: [], isScattered: facts.form !== "value" };
    const node: TomlNode = { kind: "object", start, end, ...empty, parent, ...facts };
    parent.members.push({ key, start, end, node });
    this.#children.set(parent, children.set(key, node));
    return node;
  }

  #section(root: TomlNode, table: AST.TOMLTable): void {
    const headerEnd = this.#text.indexOf("]", table.key.range[1]) + (table.kind === "array" ? 2 : 1);
    const section = { start: table.range[0], end: table.body.at(-1)?.range[1] ?? headerEnd, headerEnd };
    const names = table.key.keys.map((part) => this.#written(part));
    let node = root;
    root.sections.push(section);
    for (const [depth, key] of table.resolvedKey.entries()) {
      const name = typeof key === "string" ? names.shift() : undefined;
      const isList = typeof table.resolvedKey[depth + 1] === "number";
      node = this.#child(
        node,
        key,
        section,
        isList ? { name, form: "sections", kind: "list" } : { name, form: "implied" },
      );
      node.sections.push(section);
    }
    node.form = "section";
    node.header = section;
    for (const pair of table.body) this.#pair(node, pair);
  }

  #pair(home: TomlNode, { key, value, range }: AST.TOMLKeyValue): void {
    const pair = { ...spanOf({ range }), keyEnd: key.range[1], valueStart: value.range[0] };
    let node = home;
    for (const part of key.keys) {
      node.pairs.push(pair);
      const name = this.#written(part);
      const member = part.type === "TOMLBare" ? part.name : part.value;
      if (part === key.keys.at(-1)) this.#value(node, member, value, { name, pair });
      else node = this.#child(node, member, pair, { name, form: "dotted" });
    }
  }

  #value(parent: TomlNode, key: KeyPart, parsed: AST.TOMLContentNode, place: Pick<TomlNode, "name" | "pair">): void {
    const at = place.pair ?? spanOf(parsed);
    const facts = { ...place, ...spanOf(parsed), form: "value" as const };
    if (parsed.type === "TOMLValue") {
      this.#child(parent, key, at, { ...facts, kind: "scalar", value: scalarOf(parsed, this.#written(parsed)) });
    } else if (parsed.type === "TOMLArray") {
      const list = this.#child(parent, key, at, { ...facts, kind: "list", isBracketed: true });
      for (const [index, item] of parsed.elements.entries()) this.#value(list, index, item, {});
    } else {
      const table = this.#child(parent, key, at, { ...facts, isBracketed: true });
      for (const pair of parsed.body) this.#pair(table, pair);
    }
  }
}

export function readToml(source: Source): TomlNode {
  const { parseTOML, ParseError } = loadPackage<typeof Parser>(entryFile("toml-parser"));
  try {
    return new Reader(source.text).read(parseTOML(source.text));
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    // This parser blames the next token, which may be lines later. The gate's names the line at fault.
    const complaint = tomlChecker.check([source])[0]!.complaints[0];
    throw doesNotParse(source, complaint?.start ?? error.index, complaint?.message ?? error.message);
  }
}
