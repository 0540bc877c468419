import type Yaml from "yaml";
import { TxError } from "../../base/error.ts";
import { loadPackage } from "../../base/packages.ts";
import { printable } from "../../base/wording.ts";
import { HASH_COMMENTS } from "./brackets.ts";
import { type DataNode, doesNotParse, type Member, placeIn, type Source } from "./document.ts";
import { lineEnd, skip } from "./layout.ts";
import { Literal, type Scalar } from "./value.ts";

export interface YamlNode extends DataNode {
  readonly members: readonly YamlMember[];
  /** How a scalar is quoted. */
  readonly style?: Yaml.Scalar.Type;
  sharedAs?: string;
}

export interface YamlMember extends Member<YamlNode> {
  /** After the `:` or the `-`, and after any tag or anchor on that line. Undefined where there is neither sign. */
  readonly mark: number | undefined;
  readonly isInFlow: boolean;
}

export const OLD_BOOLEAN = /^(?:[Yy]es|YES|[Nn]o|NO|[Oo]n|ON|[Oo]ff|OFF)$/;
const PROPERTIES = /(?:[ \t]+[&!][^\s,\]}]*)*/y;
const FLOW_GAP = /(?:[\s,]|#[^\n]*)*/y;
/** Looks back over a key's anchor, its tag and the `?` of a long key. */
const BEFORE_KEY = /(?<=(?<![^\s,[{])((?:[&!?][^\s,]*[ \t]+)*))/y;

export function yamlPackage(): typeof Yaml {
  return loadPackage<typeof Yaml>("yaml");
}

export function isBlockScalar({ style }: YamlNode): boolean {
  return style === "BLOCK_LITERAL" || style === "BLOCK_FOLDED";
}

function blankAt(offset: number): YamlNode {
  return { kind: "scalar", start: offset, end: offset, members: [], value: null, isBlank: true };
}

function scalarOf({ value, source = "" }: Yaml.Scalar): Scalar {
  if (typeof value === "number" || typeof value === "bigint") return new Literal("number", source, value);
  return value === null || typeof value === "boolean" || typeof value === "string" ? value : source;
}

class Reader {
  readonly #source: Source;
  readonly #text: string;
  readonly #yaml = yamlPackage();
  readonly #anchors = new Map<string, YamlNode>();

  constructor(source: Source) {
    this.#source = source;
    this.#text = source.text;
  }

  /** `mark` is where a value would stand if none is written. */
  read(parsed: Yaml.ParsedNode | null, mark: number): YamlNode {
    if (this.#yaml.isAlias(parsed)) return this.#alias(parsed as Yaml.Alias.Parsed);
    // An alias inside the node may refer to it, so it is known by its anchor before it is filled.
    const node = { ...blankAt(mark), tag: parsed?.tag };
    if (parsed?.anchor) this.#anchors.set(parsed.anchor, node);
    if (!parsed) return node;
    if (!this.#yaml.isScalar(parsed)) return Object.assign(node, this.#collection(parsed));
    const isBlank = parsed.range[0] === parsed.range[1];
    return Object.assign(node, isBlank ? { value: scalarOf(parsed) } : this.#scalar(parsed));
  }

  #alias({ source: name, range: [start, end] }: Yaml.Alias.Parsed): YamlNode {
    const repeats = this.#anchors.get(name);
    if (!repeats) throw doesNotParse(this.#source, start, `the alias *${name} has no anchor before it`);
    repeats.sharedAs = name;
    return { kind: "scalar", start, end, members: [], value: new Literal("alias", name), repeats };
  }

  #scalar(parsed: Yaml.Scalar.Parsed): YamlNode {
    const [start, end] = parsed.range;
    const value = scalarOf(parsed);
    const isOldBoolean = parsed.type === "PLAIN" && !parsed.tag && OLD_BOOLEAN.test(parsed.source);
    const node: YamlNode = { kind: "scalar", start, end, members: [], value, isBlank: false, style: parsed.type };
    if (!isBlockScalar(node)) return { ...node, isOldBoolean };
    const written = this.#text.slice(start, end);
    const keepsBlankLines = /^.\d?\+/.test(written);
    const length = keepsBlankLines ? written.replace(/\r?\n$/, "").length : written.trimEnd().length;
    return { ...node, end: lineEnd(this.#text, start + length) };
  }

  #collection(parsed: Yaml.YAMLMap.Parsed | Yaml.YAMLSeq.Parsed): YamlNode {
    const [start, end] = parsed.range;
    const isInFlow = parsed.flow === true;
    const isBracketed = isInFlow && parsed.srcToken?.type === "flow-collection";
    const members: YamlMember[] = [];
    for (const item of parsed.items) {
      const from = members.at(-1)?.end ?? (isBracketed ? start + 1 : start);
      members.push(
        this.#yaml.isPair(item) ? this.#pair(item, isInFlow) : this.#item(item, members.length, from, isInFlow),
      );
    }
    const span = isBracketed ? { start, end } : { start: members[0]!.start, end: members.at(-1)!.end };
    return { kind: this.#yaml.isSeq(parsed) ? "list" : "object", ...span, members, isBracketed, isBlank: false };
  }

  #item(item: Yaml.ParsedNode, key: number, from: number, isInFlow: boolean): YamlMember {
    const start = skip(this.#text, from, FLOW_GAP);
    const mark = isInFlow ? undefined : skip(this.#text, start + 1, PROPERTIES);
    const node = this.read(item, mark ?? start);
    return { key, start, end: node.end, node, mark, isInFlow };
  }

  #pair({ key, value }: Yaml.Pair<Yaml.ParsedNode, Yaml.ParsedNode | null>, isInFlow: boolean): YamlMember {
    const text = this.#text;
    const [keyStart, keyEnd] = key.range;
    const { value: keyValue, style, repeats } = this.read(key, keyEnd);
    const colon = skip(text, keyEnd, HASH_COMMENTS.gap);
    const mark = text[colon] === ":" ? skip(text, colon + 1, PROPERTIES) : undefined;
    const node = this.read(value, mark ?? keyEnd);
    const named = repeats ? repeats.value : keyValue;
    const name = typeof named === "string" ? named : text.slice(keyStart, keyEnd);
    BEFORE_KEY.lastIndex = keyStart;
    const start = keyStart - (BEFORE_KEY.exec(text)?.[1]?.length ?? 0);
    return { key: name, start, end: node.end, node, mark, isInFlow, isMerge: name === "<<" && style === "PLAIN" };
  }
}

export function readYaml(source: Source): YamlNode {
  const documents = yamlPackage().parseAllDocuments(source.text, {
    prettyErrors: false,
    uniqueKeys: false,
    logLevel: "silent",
    intAsBigInt: true,
    keepSourceTokens: true,
    resolveKnownTags: false,
  });
  const errors = "empty" in documents ? documents.errors : documents.flatMap((document) => document.errors);
  // Tags belong to the file's reader.
  const error = errors.find(({ code }) => code !== "TAG_RESOLVE_FAILED");
  if (error) throw doesNotParse(source, error.pos[0], error.message);
  const [first, second] = documents;
  if (!second) return new Reader(source).read(first?.contents ?? null, 0);
  const message = `${printable(source.path)} holds ${documents.length} YAML documents, and a key does not say which`;
  const hint = `Change it as text, with an edit. The second document begins at ${placeIn(source, second.range[0])}.`;
  throw new TxError("AMBIGUOUS", message, hint);
}
