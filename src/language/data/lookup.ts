import { TxError } from "../../base/error.ts";
import { count, printable, shortList } from "../../base/wording.ts";
import { likeness } from "../../text/likeness.ts";
import { type DataNode, type Member, placeIn, type Source } from "./document.ts";
import { type KeyPart, type KeyPath, keyText } from "./key-path.ts";
import { Literal, type Value } from "./value.ts";

const LISTED_KEYS = 8;
/** A few lines of aliases can stand for billions of values, or for themselves. */
const MAX_REPEATED_VALUES = 1_000_000;

/** How far a key leads into a document. */
export interface Trail {
  /** The members passed, one for each part that was found. */
  readonly members: readonly Member[];
  /** The parts that were found, as the document spells them, and the others. */
  readonly found: KeyPath;
  readonly missing: KeyPath;
  /** The last value reached. */
  readonly node: DataNode;
}

export const resolved = (node: DataNode): DataNode => node.repeats ?? node;

/** What a merge key takes its members from. */
function mergedFrom({ node }: Member): DataNode[] {
  const sources = resolved(node).kind === "list" ? resolved(node).members.map((item) => item.node) : [node];
  return sources.map(resolved).filter(({ kind }) => kind === "object");
}

/** An object's own members, then those that its merge keys add. */
export function membersOf(node: DataNode, seen = new Set<DataNode>()): readonly Member[] {
  const merges = node.members.filter(({ isMerge }) => isMerge);
  if (merges.length === 0) return node.members;
  if (seen.has(node)) return [];
  seen.add(node);
  const members = node.members.filter(({ isMerge }) => !isMerge);
  for (const source of merges.flatMap(mergedFrom)) {
    const taken = new Set(members.map(({ key }) => key));
    members.push(...membersOf(source, seen).filter(({ key }) => !taken.has(key)));
  }
  return members;
}

/** A value as it is written, with its aliases and merge keys as they stand. */
export function writtenValue(node: DataNode): Value {
  if (node.kind === "scalar") return node.value!;
  if (node.kind === "list") return node.members.map((member) => writtenValue(member.node));
  return new Map(node.members.map((member) => [String(member.key), writtenValue(member.node)]));
}

function kindOf({ kind, value }: DataNode): string {
  if (kind !== "scalar") return kind === "list" ? "a list" : "an object";
  if (value === null) return "null";
  return `a ${value instanceof Literal ? value.kind : typeof value}`;
}

/** The keys of an object, those most like `name` first. */
export function nearestKeys(node: DataNode, name: string): { key: string; score: number }[] {
  const keys = new Set(membersOf(node).map(({ key }) => String(key)));
  return [...keys].map((key) => ({ key, score: likeness(name, key) })).sort((a, b) => b.score - a.score);
}

/** Reads one parsed text by its keys. */
export class Lookup {
  readonly #source: Source;
  readonly #root: DataNode;
  readonly #lastDuplicateWins: boolean;

  constructor(source: Source, root: DataNode, lastDuplicateWins: boolean) {
    this.#source = source;
    this.#root = root;
    this.#lastDuplicateWins = lastDuplicateWins;
  }

  follow(keys: KeyPath): Trail {
    const members: Member[] = [];
    let node = this.#root;
    for (const key of keys) {
      const member = this.#memberAt(resolved(node), key);
      if (!member) break;
      members.push(member);
      node = member.node;
    }
    return { members, found: members.map(({ key }) => key), missing: keys.slice(members.length), node };
  }

  /** A value as its readers see it, with aliases and merge keys followed. */
  valueOf(top: DataNode): Value {
    let repeated = 0;
    const read = (written: DataNode, aliases: readonly DataNode[]): Value => {
      const node = resolved(written);
      if (aliases.includes(written) || (aliases.length > 0 && ++repeated > MAX_REPEATED_VALUES)) {
        const message = `${placeIn(this.#source, top.start)}: the aliases here repeat too much, or without end`;
        throw new TxError("LIMIT", message, "Name a key further inside it.");
      }
      if (node.kind === "scalar") return node.value!;
      const members = membersOf(node);
      const passed = written.repeats || members !== node.members ? [...aliases, written] : aliases;
      if (node.kind === "list") return members.map((member) => read(member.node, passed));
      const object = new Map<string, Value>();
      for (const member of members) {
        if (object.has(String(member.key))) this.#memberAt(node, member.key);
        object.set(String(member.key), read(member.node, passed));
      }
      return object;
    };
    return read(top, []);
  }

  /** The error for a trail that stops short, with what stands where it stopped. */
  notFound(trail: Trail, hint: string): TxError {
    const message = `${printable(this.#source.path)} has no key ${keyText([...trail.found, ...trail.missing])}`;
    return new TxError("NOT_FOUND", `${message}: ${this.#whatIsThere(trail)}`, hint);
  }

  #whatIsThere({ found, missing, node: written, members }: Trail): string {
    const node = resolved(written);
    const name = keyText(found);
    if (node.kind === "list") return `${name} is a list of ${count(node.members.length, "item")}`;
    if (node.isBlank || (node.kind === "object" && node.members.length === 0)) return `${name} is empty`;
    if (node.kind === "object") return `${name} has ${this.#nearest(node, missing)}`;
    const parent = resolved(members.at(-2)?.node ?? this.#root);
    const others = parent.kind === "object" ? `, among ${this.#nearest(parent, found.slice(-1))}` : "";
    return `${name} is ${kindOf(node)}${others}`;
  }

  #nearest(object: DataNode, missing: KeyPath): string {
    // A key that holds a dot may have been written without its quotes.
    const scored = [...nearestKeys(object, String(missing[0])), ...nearestKeys(object, missing.join("."))];
    const names = scored.sort((a, b) => b.score - a.score).map(({ key }) => keyText([key]));
    return shortList([...new Set(names)], LISTED_KEYS);
  }

  #memberAt(node: DataNode, key: KeyPart): Member | undefined {
    if (node.kind === "list") return /^\d+$/.test(String(key)) ? node.members[Number(key)] : undefined;
    const members = key === "<<" ? node.members : membersOf(node);
    const named = members.filter((member) => member.key === String(key));
    if (named.length < 2 || this.#lastDuplicateWins) return named.at(-1);
    const places = shortList(named.map(({ start }) => placeIn(this.#source, start)));
    const message = `the key ${keyText([key])} stands more than once in one object, at ${places}`;
    throw new TxError("AMBIGUOUS", message, "Delete the one that is not wanted first, as text.");
  }
}
