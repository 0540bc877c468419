import type { Content } from "./content.ts";

/** Carried along so that a rewritten or restored path keeps it. It is no part of an entry's identity. */
export interface Owner {
  readonly uid: number;
  readonly gid: number;
}

export interface FileEntry {
  readonly kind: "file";
  readonly content: Content;
  /** Permission bits, such as 0o644. */
  readonly mode: number;
  readonly owner?: Owner;
  /** For a file that a landing found on disk: since when it had stood so. It is no part of the identity either. */
  readonly writtenAt?: number;
}

/** What stands at a path. Unknown (ignored, too large, unreadable, a socket, a device) is never written or deleted. */
export type Entry =
  | FileEntry
  | { readonly kind: "symlink"; readonly target: string; readonly owner?: Owner }
  | { readonly kind: "directory"; readonly mode: number; readonly owner?: Owner }
  | { readonly kind: "absent" }
  | { readonly kind: "unknown"; readonly reason: string };

export type EntryKind = Entry["kind"];

export const ABSENT: Entry = { kind: "absent" };
export const PERMISSION_BITS = 0o7777;

let umask: number | undefined;

/** The mode that the system would give a new file or folder. */
export function defaultMode(kind: "file" | "directory"): number {
  umask ??= process.umask();
  return (kind === "file" ? 0o666 : 0o777) & ~umask;
}

export function sameEntry(a: Entry, b: Entry): boolean {
  switch (a.kind) {
    case "file":
      return b.kind === "file" && a.mode === b.mode && a.content.equals(b.content);
    case "symlink":
      return b.kind === "symlink" && a.target === b.target;
    case "directory":
      return b.kind === "directory" && a.mode === b.mode;
    default:
      return a.kind === b.kind;
  }
}

/** A file or a symlink: what git tracks, and what a diff shows. */
export function isLeaf(entry: Entry): entry is Extract<Entry, { kind: "file" | "symlink" }> {
  return entry.kind === "file" || entry.kind === "symlink";
}

export function describeKind(entry: Entry): string {
  return {
    file: "a file",
    symlink: "a symlink",
    directory: "a folder",
    absent: "missing",
    unknown: "something txedit cannot read",
  }[entry.kind];
}

export function ownerOf(entry: Entry): Owner | undefined {
  return "owner" in entry ? entry.owner : undefined;
}

export function withOwner(entry: Entry, owner: Owner | undefined): Entry {
  const known = ownerOf(entry);
  if (known?.uid === owner?.uid && known?.gid === owner?.gid) return entry;
  return entry.kind === "absent" || entry.kind === "unknown" ? entry : { ...entry, owner };
}
