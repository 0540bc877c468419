import { posix } from "node:path";
import { groupBy } from "../base/collections.ts";
import { ancestorsOf, type Change, type Changeset, toChangeset } from "../change/changeset.ts";
import { defaultMode, type Entry, ownerOf } from "../change/entry.ts";
import {
  ALL_OTHERS,
  childOf,
  IGNORED,
  isIgnored,
  type Listing,
  sameNode,
  type TreeNode,
  type Trees,
} from "../store/trees.ts";

/** A path that is known on one side only. It is no part of any changeset: not captured never means did not exist. */
export interface Blind {
  path: string;
  before: TreeNode | undefined;
  after: TreeNode | undefined;
}

const EMPTY: Listing = new Map();

function listingOf(trees: Trees, node: TreeNode | undefined): Listing {
  return node?.[0] === "directory" ? trees.read(node[1]) : EMPTY;
}

/** Looks only inside folders whose hashes differ. */
export function compareTrees(trees: Trees, from: string, to: string): { changes: Changeset; blind: Blind[] } {
  const changes: Change[] = [];
  const blind: Blind[] = [];
  const visit = (old: Listing, fresh: Listing, prefix: string): void => {
    for (const name of new Set([...old.keys(), ...fresh.keys()])) {
      const [path, before, after] = [prefix + name, childOf(old, name), childOf(fresh, name)];
      if (name === ALL_OTHERS || sameNode(before, after)) continue;
      if (before?.[0] === "unknown" || after?.[0] === "unknown") blind.push({ path, before, after });
      else {
        changes.push({ path, before: trees.entryOf(before, path), after: trees.entryOf(after, path) });
        if (before?.[0] === "directory" || after?.[0] === "directory")
          visit(listingOf(trees, before), listingOf(trees, after), `${path}/`);
      }
    }
  };
  if (from !== to) visit(trees.read(from), trees.read(to), "");
  return { changes: toChangeset(changes), blind };
}

/** The paths that `from` captured and `to` ignores. Naming them in a scan makes the two comparable. */
export function newlyIgnored(trees: Trees, blind: readonly Blind[]): string[] {
  return blind
    .filter(({ before, after }) => isIgnored(after) && before && before[0] !== "unknown")
    .flatMap(({ path, before }) => {
      const below = before![0] === "directory" ? [...trees.walk(before![1], `${path}/`)] : [];
      return [path, ...below.filter(([, node]) => node[0] !== "unknown").map(([inner]) => inner)];
    });
}

/** The folders whose move would explain a file's: from `a/x/f` to `b/x/f`, `a/x` and `b/x`, then `a` and `b`. */
function* parentsOfMove(from: string, to: string): Generator<[from: string, to: string]> {
  while (posix.basename(from) === posix.basename(to) && from.includes("/") && to.includes("/")) {
    from = posix.dirname(from);
    to = posix.dirname(to);
    yield [from, to];
  }
}

/** Empty files and copies cannot be told by their bytes. They go along with a folder that other files show to have moved. */
function addMovesWithFolders(changes: Changeset, sources: Map<string, string>): void {
  const byPath = new Map(changes.map((change) => [change.path, change]));
  const isGone = (path: string): boolean => byPath.get(path)?.after.kind === "absent";
  const folders = [...sources].flatMap(([to, from]) => [...parentsOfMove(from, to)]);
  const oldFolders = new Map(folders.filter(([from]) => isGone(from)).map(([from, to]) => [to, from]));
  const taken = new Set(sources.values());
  for (const { path, before, after } of changes) {
    if (sources.has(path) || before.kind !== "absent" || after.kind !== "file") continue;
    const folder = [...ancestorsOf(path)].find((above) => oldFolders.has(above));
    if (folder === undefined) continue;
    const from = oldFolders.get(folder) + path.slice(folder.length);
    const old = byPath.get(from)?.before;
    if (taken.has(from) || old?.kind !== "file" || old.content.hash !== after.content.hash) continue;
    sources.set(path, from);
    taken.add(from);
  }
}

/** Marks a delete and an add as a move where they, and no other pair, have the same bytes, or where their folder moved. */
export function withMoves(changes: Changeset): Changeset {
  const byHash = (side: "before" | "after", other: "before" | "after"): Map<string, string | undefined> => {
    const paths = new Map<string, string | undefined>();
    for (const { path, [side]: entry, [other]: opposite } of changes) {
      if (entry.kind === "file" && entry.content.size > 0 && opposite.kind === "absent")
        paths.set(entry.content.hash, paths.has(entry.content.hash) ? undefined : path);
    }
    return paths;
  };
  const deleted = byHash("before", "after");
  const sources = new Map<string, string>();
  for (const [hash, path] of byHash("after", "before")) {
    const from = deleted.get(hash);
    if (path !== undefined && from !== undefined) sources.set(path, from);
  }
  if (sources.size > 0) addMovesWithFolders(changes, sources);
  return toChangeset(
    changes.map((change) => (sources.has(change.path) ? { ...change, from: sources.get(change.path) } : change)),
  );
}

/** `base`, with what it ignored and `later` captured filled in: the earliest known state of each such path. */
export function fillIgnored(trees: Trees, base: string, later: string): string {
  if (base === later) return base;
  const [old, fresh] = [trees.read(base), trees.read(later)];
  const filled = new Map(
    [...old].map(([name, node]): [string, TreeNode] => {
      const now = fresh.get(name);
      if (node[0] === "directory" && now?.[0] === "directory")
        return [name, node.with(1, fillIgnored(trees, node[1], now[1])) as unknown as TreeNode];
      return [name, isIgnored(node) && now ? now : node];
    }),
  );
  return [...filled].every(([name, node]) => sameNode(node, old.get(name))) ? base : trees.add(filled);
}

function leafNode(entry: Entry): TreeNode | undefined {
  const owner = ownerOf(entry);
  const owned: [] | [number, number] = owner ? [owner.uid, owner.gid] : [];
  if (entry.kind === "file") return ["file", entry.content.hash, entry.mode, entry.content.size, ...owned];
  if (entry.kind === "symlink") return ["symlink", entry.target, ...owned];
  return entry.kind === "unknown" ? ["unknown", entry.reason] : undefined;
}

/** What stands under one name once `own` is put there and `inner` below it. */
function editNode(
  trees: Trees,
  node: TreeNode | undefined,
  own: Entry | undefined,
  inner: [string, Entry][],
): TreeNode | undefined {
  if (own && own.kind !== "directory") return leafNode(own);
  const wasFolder = node?.[0] === "directory";
  if (!own && !wasFolder && inner.every(([, entry]) => entry.kind === "absent")) return node;
  const listing = node?.[0] === "unknown" ? new Map([[ALL_OTHERS, IGNORED]]) : listingOf(trees, node);
  const mode = own?.mode ?? (wasFolder ? node[2] : defaultMode("directory"));
  return ["directory", editListing(trees, listing, inner), mode];
}

function editListing(trees: Trees, listing: Listing, edits: [string, Entry][]): string {
  const result = new Map(listing);
  for (const [name, group] of groupBy(edits, ([path]) => path.split("/", 1)[0]!)) {
    const own = group.find(([path]) => path === name)?.[1];
    const inner = group
      .filter(([path]) => path !== name)
      .map(([path, entry]): [string, Entry] => [path.slice(name.length + 1), entry]);
    const node = editNode(trees, childOf(listing, name), own, inner);
    if (node) result.set(name, node);
    else result.delete(name);
  }
  return trees.add(result);
}

/** A tree with some paths set. The files' contents must be in the store already. */
export function withEntries(trees: Trees, tree: string, entries: ReadonlyMap<string, Entry>): string {
  return entries.size === 0 ? tree : editListing(trees, trees.read(tree), [...entries]);
}
