import { TxError } from "../../base/error.ts";
import { byteSize, printable } from "../../base/wording.ts";
import { lineBreakOf } from "../../text/lines.ts";
import { applySplices, type Splice } from "../../text/splice.ts";
import { type DataDocument, type DataNode, type Format, type Source } from "./document.ts";
import { type KeyPath, keyText } from "./key-path.ts";
import { lineAbove, startsLine } from "./layout.ts";
import { Lookup, type Trail, writtenValue } from "./lookup.ts";
import { assertNotMerged, assertUnshared, isInherited } from "./sharing.ts";
import { afterStep, type Step, stepsBetween } from "./steps.ts";
import { isSame, nested, type Value } from "./value.ts";

/** Each step parses the text again, so a value with more changes than this is written afresh. */
const MAX_STEPS = 200;

/** The splices for a step, given a document to lay them out. */
type Layout = (document: DataDocument) => Splice[];

interface Parsed {
  readonly source: Source;
  readonly document: DataDocument;
}

export interface KeyedTextOptions {
  /** Of two equal keys the last counts, as in JSON.parse. By default they are refused. */
  lastDuplicateWins?: boolean;
}

/** A script often makes many calls on one file, and each begins with the text that the one before it ended with. */
let lastParsed: (Parsed & { format: Format }) | undefined;

function parse(format: Format, path: string, written: string): Parsed {
  // The offsets stay the same, and a splice takes the text's own line endings.
  const text = lineBreakOf(written) === "\r" ? written.replaceAll("\r", "\n") : written;
  if (lastParsed?.format === format && lastParsed.source.text === text && lastParsed.source.path === path)
    return lastParsed;
  const tooMuch = (what: string): TxError =>
    new TxError("LIMIT", `${printable(path)} is ${what} for keys`, "Change it as text, with an edit.");
  if (text.length > format.maxLength) throw tooMuch(`over ${byteSize(format.maxLength)}, which is too large`);
  try {
    lastParsed = { format, source: { path, text }, document: format.parse({ path, text }) };
    return lastParsed;
  } catch (error) {
    throw error instanceof RangeError ? tooMuch("nested too deeply") : error;
  }
}

/** A text in JSON, YAML or TOML, read and changed by key. Each change is parsed, and must read back as was meant. */
export class KeyedText {
  /** The changes so far. Each list of splices addresses the text that the one before it left. */
  readonly edits: Splice[][] = [];
  readonly notes: string[] = [];
  readonly #format: Format;
  readonly #options: KeyedTextOptions;
  #text: string;
  #parsed: Parsed;

  constructor(format: Format, { path, text }: Source, options: KeyedTextOptions = {}) {
    this.#format = format;
    this.#options = options;
    this.#text = text;
    this.#parsed = parse(format, path, text);
  }

  get text(): string {
    return this.#text;
  }

  get lookup(): Lookup {
    return new Lookup(this.#parsed.source, this.#root, this.#options.lastDuplicateWins ?? false);
  }

  /** Undefined where the key is missing. */
  find(keys: KeyPath): DataNode | undefined {
    const { missing, node } = this.lookup.follow(keys);
    return missing.length === 0 ? node : undefined;
  }

  get(keys: KeyPath): Value {
    return this.lookup.valueOf(this.#existing(keys).node);
  }

  set(keys: KeyPath, value: Value): void {
    const trail = this.lookup.follow(keys);
    if (trail.missing.length > 0) return this.#add(trail, value);
    const steps = stepsBetween(trail.found, this.lookup.valueOf(trail.node), value);
    if (steps.length === 0) return;
    const isOwn = !trail.node.repeats && !isInherited(this.#root, trail);
    const isWhole = steps[0]!.keys.length === keys.length;
    if (!isOwn || isWhole) return this.#replace(trail, value);
    if (steps.length > MAX_STEPS && !trail.node.isScattered) {
      this.#note(`${keyText(keys)} changed in over ${MAX_STEPS} places, so it is laid out afresh, without comments`);
      return this.#replace(trail, value);
    }
    for (const step of steps) this.#take(step);
  }

  unset(keys: KeyPath): void {
    const { source } = this.#parsed;
    const trail = this.#existing(keys);
    const member = trail.members.at(-1);
    if (!member) throw new TxError("SCRIPT", "unset needs a key", "Name a key, or remove the file.");
    const container = this.#containerOf(trail);
    assertUnshared(source, this.#root, trail);
    assertNotMerged(source, container, trail);
    this.#change({ action: "unset", keys: trail.found }, (document) => document.remove(container, member));
    const above = startsLine(source.text, member.start) ? lineAbove(source.text, member.start) : undefined;
    if (this.#format.commentLine.test(above ?? ""))
      this.#note(`the comment above ${keyText(trail.found)} stays; delete it if it was only about that key`);
  }

  get #root(): DataNode {
    return this.#parsed.document.root;
  }

  #note(text: string): void {
    this.notes.push(`${printable(this.#parsed.source.path)}: ${text}`);
  }

  #containerOf({ members }: Trail): DataNode {
    return members.at(-2)?.node ?? this.#root;
  }

  #existing(keys: KeyPath): Trail {
    const trail = this.lookup.follow(keys);
    if (trail.missing.length === 0) return trail;
    throw this.lookup.notFound(trail, "Name a key that the file has. An index counts from 0.");
  }

  /** A step's parent may be an alias or inherited. It then gets a value of its own, and the shared one stays. */
  #take(step: Step): void {
    const parent = this.lookup.follow(step.keys.slice(0, -1));
    const { members, found } = parent;
    const isShared = (_: unknown, depth: number): boolean =>
      Boolean(members[depth]!.node.repeats) || isInherited(this.#root, parent, depth);
    const depth = members.findIndex(isShared) + 1;
    if (depth > 0) {
      const shared = this.lookup.follow(found.slice(0, depth));
      return this.#replace(shared, afterStep(this.lookup.valueOf(shared.node), step, depth));
    }
    if (step.action === "unset") return this.unset(step.keys);
    if (step.action === "set") return this.set(step.keys, step.value);
    this.#add({ ...parent, missing: step.keys.slice(-1) }, step.value);
  }

  #replace(trail: Trail, value: Value): void {
    const { members, found, node } = trail;
    assertUnshared(this.#parsed.source, this.#root, trail);
    const step: Step = { action: "set", keys: found, value };
    if (isInherited(this.#root, trail)) {
      this.#note(`${keyText(found)} came from a merge key (<<), and now has a value of its own`);
      return this.#change(step, (document) => document.add(this.#containerOf(trail), found.slice(-1), value));
    }
    if (node.repeats) this.#note(`${keyText(found)} was an alias, and now has a value of its own`);
    this.#change(step, (document) => document.replace(members.at(-1), value));
  }

  #add(trail: Trail, value: Value): void {
    const { members, found, node } = trail;
    assertUnshared(this.#parsed.source, this.#root, trail);
    const [first, ...parents] = trail.missing;
    const key = node.kind === "list" && /^\d+$/.test(String(first)) ? Number(first) : first!;
    this.#assertCanAdd({ ...trail, missing: [key, ...parents] });
    if (node.isBlank) {
      const whole = nested(trail.missing, value);
      const step: Step = { action: "set", keys: found, value: whole };
      return this.#change(step, (document) => document.replace(members.at(-1), whole));
    }
    const step: Step = { action: "insert", keys: [...found, key], value: nested(parents, value) };
    this.#change(step, (document) => document.add(node, [key, ...parents], value));
  }

  #assertCanAdd(trail: Trail): void {
    const { node, found, missing } = trail;
    const refusal = (hint: string): TxError => this.lookup.notFound(trail, hint);
    const isIndex = typeof missing[0] === "number";
    if (node.kind === "scalar" && !node.isBlank)
      throw refusal(`Name another key, or set ${keyText(found)} to a whole new value.`);
    if (node.kind === "object" && isIndex) throw refusal("Name a key, not an index: this is an object.");
    const length = node.members.length;
    const fitsList = isIndex ? (missing[0] as number) <= length : node.kind !== "list";
    if (!fitsList) throw refusal(`Give an index from 0; ${keyText([...found, length])} appends.`);
    if (missing.slice(1).some((key) => typeof key === "number" && key > 0))
      throw refusal("A new list begins at the index 0.");
  }

  #change(step: Step, layout: Layout): void {
    const { document, source } = this.#parsed;
    const expected = afterStep(writtenValue(document.root), step);
    if (this.#accepts(layout(document), expected)) return;
    if (document.cautious && this.#accepts(layout(document.cautious()), expected)) return;
    const message = `${printable(source.path)} would not read back as meant after a change to ${keyText(step.keys)}`;
    const tag = this.find(step.keys)?.tag?.replace("tag:yaml.org,2002:", "!!");
    const cause = tag ? `its tag ${printable(tag)}` : "the way it is written there";
    throw new TxError("SYNTAX", `${message}, because of ${cause}`, "Change that line as text, with an edit.");
  }

  #accepts(splices: Splice[], expected: Value): boolean {
    const { path } = this.#parsed.source;
    const text = applySplices(this.#text, splices, path);
    let parsed: Parsed;
    try {
      parsed = parse(this.#format, path, text);
    } catch (error) {
      if (error instanceof TxError && error.code !== "LIMIT") return false;
      throw error;
    }
    if (!isSame(writtenValue(parsed.document.root), expected)) return false;
    this.edits.push(splices);
    this.#text = text;
    this.#parsed = parsed;
    return true;
  }
}
