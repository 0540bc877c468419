import { renderDiff } from "../../change/render.ts";
import { chmod, copy, move, type OverwriteOptions, parseMode, remove, symlink } from "../../stage/file-operations.ts";
import type { Stage, WriteOptions } from "../../stage/stage.ts";
import type { Files } from "../../tree/glob.ts";
import { findPlace, type Place } from "./places.ts";
import { checkText } from "./signatures.ts";

/** Paths are relative to the current folder. Reads see what is staged. */
export interface FileCalls {
  /** The text, without its BOM and with its own line endings. With `place`, only those lines. */
  read(path: string, options?: { place?: Place; encoding?: string }): string;
  readBytes(path: string): Buffer;
  exists(path: string): boolean;
  /** The files that match, sorted. Ignored files do not. */
  glob(files: Files): string[];
  /** What is staged so far, as a diff. */
  diff(): string;
  /** Creates or replaces a file. A string keeps an existing file's encoding, BOM and uniform CRLF. */
  write(path: string, content: string | Uint8Array, options?: WriteOptions): void;
  /** Removes a file, a symlink, or a folder with all it holds. */
  remove(path: string): void;
  move(from: string, to: string, options?: OverwriteOptions): void;
  copy(from: string, to: string, options?: OverwriteOptions): void;
  /** Makes `path` a link to `target`, which is relative to the link's folder. */
  symlink(target: string, path: string): void;
  chmod(path: string, mode: number | string): void;
}

export function fileCalls(stage: () => Stage): FileCalls {
  return {
    read(path, options) {
      const file = stage().open(path, typeof options === "string" ? options : options?.encoding);
      if (options?.place === undefined) return file.text;
      const { start, end } = findPlace(stage(), file, options.place);
      return file.text.slice(start, end);
    },
    readBytes: (path) => Buffer.from(stage().fileEntry(path).entry.content.bytes),
    exists: (path) => stage().exists(path),
    glob: (files) => stage().glob(files),
    diff: () => renderDiff(stage().overlay.changeset()),
    write(path, content, options = {}) {
      const mode = options.mode === undefined ? undefined : parseMode(options.mode);
      stage().write(path, content instanceof Uint8Array ? content : checkText("write", content), { ...options, mode });
    },
    remove: (path) => remove(stage(), path),
    move: (from, to, options) => move(stage(), from, to, options),
    copy: (from, to, options) => copy(stage(), from, to, options),
    symlink: (target, path) => symlink(stage(), target, path),
    chmod: (path, mode) => chmod(stage(), path, mode),
  };
}
