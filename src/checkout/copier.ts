// Ignored things have no record for each file. Each is copied whole, and compared whole by a signature.
import fs, { type Dirent } from "node:fs";
import { sha256 } from "../change/content.ts";
import type { Amount } from "../snapshot/guards.ts";
import { quickStat } from "../snapshot/quick-stat.ts";
import { isTooYoung } from "../snapshot/stamps.ts";
import { childPath } from "../tree/root.ts";
import { copyFile, createFile, entriesOf, hasKind, ifReadable, makeLink, stampOf } from "./files.ts";
import type { Site } from "./site.ts";

/** Scripts and lists of paths are smaller than this. */
const LARGEST_REWRITTEN_BYTES = 1 << 20;
/** Equal to no signature. */
export const UNSURE = "unsure";

export interface CopyOptions {
  /** Names that are left out, at any depth. */
  skips?: (name: string) => boolean;
  /** Folders that get a link to the project's own, in place of a copy. */
  links?: (folder: string) => boolean;
  /** The time for every file, in place of its own. */
  time?: number;
}

/** Copies from the project. Where a link or a text names the project by its absolute path, it then names the copy. */
export class Copier {
  /** The time of the newest file that was copied. */
  newest = 0;
  readonly #site: Site;

  constructor(site: Site) {
    this.#site = site;
  }

  copy(real: string, copy: string, options: CopyOptions = {}): void {
    ifReadable(() => {
      const stats = quickStat(real);
      if (!stats) return;
      if (hasKind(stats, "S_IFLNK")) return makeLink(this.#site.inward(fs.readlinkSync(real)), copy);
      if (hasKind(stats, "S_IFDIR")) return this.#folder(real, copy, options);
      if (!hasKind(stats, "S_IFREG")) return;
      const { time = stats.mtimeMs } = options;
      this.newest = Math.max(this.newest, time);
      if (this.#site.isBound || stats.size > LARGEST_REWRITTEN_BYTES) return copyFile(real, copy, stats, time);
      createFile(copy, this.#site.inwardText(fs.readFileSync(real)), stats.mode, time);
    });
  }

  #folder(real: string, copy: string, options: CopyOptions): void {
    if (options.links?.(real)) return makeLink(real, copy);
    fs.mkdirSync(copy, { recursive: true });
    for (const { name } of entriesOf(real)) {
      // A clone among the packages may point at a real repository.
      if (name !== ".git" && !options.skips?.(name)) this.copy(childPath(real, name), childPath(copy, name), options);
    }
  }
}

/** Whether all that stands there is within `limit`. It stops counting as soon as it is not. */
export function fitsIn(file: string, limit: Amount): boolean {
  const left = { ...limit };
  const fits = (one: string): boolean => {
    const stats = ifReadable(() => quickStat(one));
    left.bytes -= stats && hasKind(stats, "S_IFREG") ? stats.size : 0;
    if (--left.files < 0 || left.bytes < 0) return false;
    return !stats || !hasKind(stats, "S_IFDIR") || entriesOf(one).every(({ name }) => fits(childPath(one, name)));
  };
  return fits(file);
}

export interface SignatureOptions extends Pick<CopyOptions, "skips"> {
  /** For the project's side: its copy. A folder that has only a link there is not entered. */
  copy?: string;
  /** For the project's side: when the copying began. */
  began?: number;
}

/** Changes whenever anything at or below `file` does. The project's is UNSURE while something there is very new. */
export function signatureOf(file: string, { skips, copy, began }: SignatureOptions = {}): string {
  const parts: (string | number)[] = [];
  let isSure = true;
  const visit = (one: string, twin: string | undefined, kind?: Dirent): void => {
    const stats = kind?.isDirectory() ? undefined : ifReadable(() => quickStat(one));
    if (stats && !hasKind(stats, "S_IFDIR")) {
      isSure &&= began === undefined || !isTooYoung(stats, began);
      return void parts.push(stampOf(stats));
    }
    if (!stats && !kind?.isDirectory()) return;
    const twins = twin === undefined ? undefined : entriesOf(twin);
    const linked = new Set(twins?.filter((entry) => entry.isSymbolicLink()).map(({ name }) => name));
    for (const entry of entriesOf(one)) {
      if (entry.name === ".git" || skips?.(entry.name)) continue;
      parts.push(entry.name);
      if (entry.isDirectory() && linked.has(entry.name)) continue;
      visit(childPath(one, entry.name), twin && childPath(twin, entry.name), entry);
    }
    parts.push("");
  };
  visit(file, copy);
  return isSure ? sha256(parts.join("/")) : UNSURE;
}
