// What a walk leaves out and names: paths that cannot be read, and folders that are nested too deep.
import { addTo } from "../base/collections.ts";
import { errorCode, TxError } from "../base/error.ts";
import { clip, printable, shortList } from "../base/wording.ts";
import { isInside, relativePath } from "./root.ts";

/** The most names that a path may have below the root. Past it, walks near the stack's end and take quadratic time. */
export const MAX_DEPTH = 500;
export const TOO_DEEP = `nested past the limit of ${MAX_DEPTH} levels`;
const SHOWN_LENGTH = 80;
const UNREADABLE_CODES = ["EACCES", "EPERM", "EBUSY", "ENAMETOOLONG", "EIO"];

/** Undefined for a failure that is not about the path that was read. */
export function whyUnreadable(error: unknown): string | undefined {
  const code = errorCode(error) ?? "";
  return UNREADABLE_CODES.includes(code) ? `unreadable (${code})` : undefined;
}

/** True when the entries of a root-relative folder would be past the limit. */
export function isTooDeepToEnter(folder: string): boolean {
  return folder.length >= MAX_DEPTH && folder.split("/").length >= MAX_DEPTH;
}

export function assertWithinDepth(root: string, file: string): void {
  if (file.length <= MAX_DEPTH) return;
  const shown = isInside(root, file) ? relativePath(root, file) : file;
  if (shown.split("/").length <= MAX_DEPTH) return;
  const hint = "Use a path with fewer folders. To remove or move a deeper tree, use the shell.";
  throw new TxError("LIMIT", `${printable(clip(shown, SHOWN_LENGTH))} is ${TOO_DEEP}`, hint);
}

/** Collects what one walk or search leaves out, for one note a reason. */
export class Skipped {
  readonly #byReason = new Map<string, string[]>();

  add(path: string, reason: string): void {
    addTo(this.#byReason, reason, path);
  }

  /** What `read` gives, or undefined when `path` cannot be read. */
  unlessUnreadable<T>(path: string, read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      const reason = whyUnreadable(error);
      if (reason === undefined) throw error;
      return void this.add(path, reason);
    }
  }

  notes(): string[] {
    return Array.from(this.#byReason, ([reason, paths]) => `skipped, since it is ${reason}: ${shortList(paths)}`);
  }
}
