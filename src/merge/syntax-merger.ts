// The merge by syntax lives with the languages, which lie above this folder. Callers hand it in through these types.

export interface Versions<T> {
  readonly base: T;
  readonly ours: T;
  readonly theirs: T;
}

/** `obstacle` says why the changes were not compared, or their merge not kept. Without it, they simply clash. */
export type SyntaxMerge = { merged: Buffer } | { obstacle?: string };

/** `twice` names each duplicate, as in `the key "version"`. `obstacle` says why none could be looked for. */
export type Duplicates = { twice: string[] } | { obstacle: string };

/** Merges one file. All bytes are in the form that libgit2 takes: compatible with ASCII, and with LF in each ending. */
export interface SyntaxMerger {
  merge(versions: Versions<Buffer>): SyntaxMerge;
  /** The keys, imports and definitions that `merged` holds more often than either side does. */
  duplicates(versions: Versions<Buffer>, merged: Buffer): Duplicates;
}

/** The merger for the file at a path. Asking for it costs nothing. */
export type MergerFor = (path: string) => SyntaxMerger;
