import { comparePaths } from "../change/changeset.ts";
import { Content } from "../change/content.ts";
import { ABSENT, type Entry } from "../change/entry.ts";
import type { Blobs } from "./blobs.ts";

type Ownership = [uid?: number, gid?: number];

/** What a stored tree holds under one name. */
export type TreeNode =
  | readonly [kind: "file", hash: string, mode: number, size: number, ...Ownership]
  | readonly [kind: "directory", hash: string, mode: number, ...Ownership]
  | readonly [kind: "symlink", target: string, ...Ownership]
  | readonly [kind: "unknown", reason: string];

/** One folder. Every name that stood there is listed, captured or not, so a name that is missing did not exist. */
export type Listing = ReadonlyMap<string, TreeNode>;

export const IGNORED: TreeNode = ["unknown", "ignored"];
/** In a folder that is known only in part, the node under this name stands for every name that is not listed. */
export const ALL_OTHERS = "";

type Row = [name: string, node: TreeNode];
type StoredTree = Row[] | { parts: string[] };

/** A large folder is cut after about this many names, always at the same ones, so that one change stores one part. */
const PART_ROWS = 64;
const FNV = { offset: 0x811c9dc5, prime: 0x01000193, weakBits: 8 };

function endsPart(name: string): boolean {
  let hash = FNV.offset;
  for (let at = 0; at < name.length; at++) hash = Math.imul(hash ^ name.charCodeAt(at), FNV.prime);
  return (hash >>> FNV.weakBits) % PART_ROWS === 0;
}

export function isIgnored(node: TreeNode | undefined): boolean {
  return node?.[0] === "unknown" && node[1] === IGNORED[1];
}

export function sameNode(a: TreeNode | undefined, b: TreeNode | undefined): boolean {
  if (a === b) return true;
  return a !== undefined && a.length === b?.length && a.every((field, index) => field === b[index]);
}

export function childOf(listing: Listing, name: string): TreeNode | undefined {
  return listing.get(name) ?? listing.get(ALL_OTHERS);
}

/** Merkle trees among the blobs. A new tree stays in memory until `save`, so only looking at one stores nothing. */
export class Trees {
  readonly #blobs: Blobs;
  readonly #unsaved = new Map<string, Content>();
  readonly #listings = new Map<string, Listing>();

  constructor(blobs: Blobs) {
    this.#blobs = blobs;
  }

  read(hash: string): Listing {
    let listing = this.#listings.get(hash);
    if (!listing) {
      const stored = this.#load(hash);
      listing = new Map(Array.isArray(stored) ? stored : stored.parts.flatMap((part) => this.#load(part) as Row[]));
      this.#listings.set(hash, listing);
    }
    return listing;
  }

  add(listing: Listing): string {
    const rows = [...listing].sort(([a], [b]) => comparePaths(a, b));
    if (rows.length <= PART_ROWS) return this.#hold(rows);
    const parts: Row[][] = [[]];
    for (const row of rows) {
      parts.at(-1)!.push(row);
      if (endsPart(row[0])) parts.push([]);
    }
    return this.#hold({ parts: parts.map((part) => this.#hold(part)) });
  }

  /** Call it in a transaction. */
  save(): void {
    for (const content of this.#unsaved.values()) this.#blobs.putVerified(content);
    this.#unsaved.clear();
    this.#listings.clear();
  }

  /** What stands at a path; below something unknown, that. */
  nodeAt(tree: string, path: string): TreeNode | undefined {
    let node: TreeNode | undefined = ["directory", tree, 0];
    for (const name of path.split("/")) {
      if (node?.[0] !== "directory") return node?.[0] === "unknown" ? node : undefined;
      node = childOf(this.read(node[1]), name);
    }
    return node;
  }

  /** Every path in a tree, each folder before what it holds. */
  *walk(tree: string, prefix = ""): Generator<[path: string, node: TreeNode]> {
    for (const [name, node] of this.read(tree)) {
      if (name === ALL_OTHERS) continue;
      yield [prefix + name, node];
      if (node[0] === "directory") yield* this.walk(node[1], `${prefix}${name}/`);
    }
  }

  /** The blobs that one blob of a tree names: more trees, and files' contents. */
  references(hash: string): { trees: string[]; files: string[] } {
    const stored = this.#load(hash);
    if (!Array.isArray(stored)) return { trees: stored.parts, files: [] };
    const hashes = (kind: TreeNode[0]): string[] =>
      stored.filter(([, node]) => node[0] === kind).map(([, node]) => node[1]);
    return { trees: hashes("directory"), files: hashes("file") };
  }

  entryOf(node: TreeNode | undefined, path: string): Entry {
    const owned = (uid?: number, gid?: number): object => (uid === undefined ? {} : { owner: { uid, gid } });
    switch (node?.[0]) {
      case "file":
        return {
          kind: "file",
          content: this.#blobs.content(node[1], node[3], path),
          mode: node[2],
          ...owned(node[4], node[5]),
        };
      case "directory":
        return { kind: "directory", mode: node[2], ...owned(node[3], node[4]) };
      case "symlink":
        return { kind: "symlink", target: node[1], ...owned(node[2], node[3]) };
      case "unknown":
        return { kind: "unknown", reason: node[1] };
      default:
        return ABSENT;
    }
  }

  #hold(stored: StoredTree): string {
    const content = Content.ofBytes(Buffer.from(JSON.stringify(stored)));
    this.#unsaved.set(content.hash, content);
    return content.hash;
  }

  #load(hash: string): StoredTree {
    const bytes = this.#unsaved.get(hash)?.bytes ?? this.#blobs.get(hash, "a snapshot's folder");
    return JSON.parse(bytes.toString()) as StoredTree;
  }
}
