import type { Stats } from "node:fs";
import path from "node:path";
import { disk } from "../base/disk.ts";
import { errorCode, TxError } from "../base/error.ts";
import { Content, sha256 } from "../change/content.ts";
import { ABSENT, type Entry, PERMISSION_BITS } from "../change/entry.ts";
import { relativePath } from "./root.ts";

export function lstatIfPresent(file: string): Stats | undefined {
  try {
    return disk.lstatSync(file, { throwIfNoEntry: false });
  } catch (error) {
    if (errorCode(error) === "ENOTDIR" || errorCode(error) === "ENAMETOOLONG") return undefined;
    throw error;
  }
}

/** What stands at `file`, given its lstat. A file's bytes are read when they are first asked for. */
export function entryOfStats(
  file: string,
  stats: Stats | undefined,
  read: (file: string) => Buffer = (name) => disk.readFileSync(name),
): Entry {
  if (!stats) return ABSENT;
  const mode = stats.mode & PERMISSION_BITS;
  if (stats.isFile()) return { kind: "file", mode, content: Content.deferred(stats.size, () => read(file)) };
  if (stats.isDirectory()) return { kind: "directory", mode };
  if (stats.isSymbolicLink()) return { kind: "symlink", target: disk.readlinkSync(file) };
  return { kind: "unknown", reason: "a socket, pipe or device" };
}

/** A file's content that is given up after use. Reading it again gives the same bytes, or a CONFLICT. */
export function rereadableFile(root: string, file: string, size: number): Content {
  return Content.rereadable(size, (hash) => {
    if (hash === undefined) return disk.readFileSync(file);
    const bytes = lstatIfPresent(file)?.isFile() ? disk.readFileSync(file) : undefined;
    if (bytes && sha256(bytes) === hash) return bytes;
    const shown = relativePath(root, file);
    const message = `${shown} changed while txedit was reading it`;
    throw new TxError("CONFLICT", message, "Run the command again.", { paths: [shown] });
  });
}

/** True where the file system takes "A" and "a" for one name. It looks at a name that exists, and writes nothing. */
export function ignoresCase(folder: string): boolean {
  const flip = (name: string): string => (name === name.toLowerCase() ? name.toUpperCase() : name.toLowerCase());
  const names = disk.readdirSync(folder);
  const probe = names.find((name) => /^[ -~]*$/.test(name) && flip(name) !== name);
  return (
    probe !== undefined && !names.includes(flip(probe)) && lstatIfPresent(path.join(folder, flip(probe))) !== undefined
  );
}

export function foldName(name: string): string {
  return name.normalize("NFC").toLowerCase();
}
