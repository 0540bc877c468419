import path from "node:path";
import { TxError } from "../base/error.ts";
import { describeKind, type Entry, PERMISSION_BITS } from "../change/entry.ts";
import { isInside } from "../tree/root.ts";
import type { Stage } from "./stage.ts";

export interface OverwriteOptions {
  /** Replace what stands at the destination. */
  overwrite?: boolean;
}

function alreadyExists(stage: Stage, file: string, entry: Entry, hint: string): TxError {
  return new TxError("EXISTS", `${stage.shown(file)} already exists (${describeKind(entry)})`, hint);
}

/** Finds room at `to` for a move or a copy of `source`, clearing it when that is allowed. */
function makeRoom(stage: Stage, source: string, to: string, overwrite: boolean | undefined): string {
  const { file, entry } = stage.locateTarget(to, false);
  if (isInside(source, file) || isInside(file, source)) {
    const cause = file === source ? "are the same path" : "lie one inside the other";
    const message = `${stage.shown(source)} and ${stage.shown(file)} ${cause}`;
    throw new TxError("EXISTS", message, "Give the full new path, outside the source.");
  }
  if (entry.kind !== "absent") {
    const hint =
      entry.kind === "directory"
        ? `Give the full new path, such as ${path.posix.join(to, path.basename(source))}.`
        : "Choose another path, or pass { overwrite: true } to replace it.";
    if (!overwrite) throw alreadyExists(stage, file, entry, hint);
    stage.overlay.removeTree(file);
  }
  stage.overlay.makeParents(file);
  return file;
}

/** Removes a file, a folder with all it holds, or a symlink itself. */
export function remove(stage: Stage, target: string): void {
  stage.overlay.removeTree(stage.locateExisting(target, false).file);
}

export function move(stage: Stage, from: string, to: string, { overwrite }: OverwriteOptions = {}): void {
  const source = stage.locateExisting(from, false).file;
  const respelled = path.join(path.dirname(source), path.basename(to));
  const changesOnlyCase = stage.locate(to, false).file === source && respelled !== source;
  stage.overlay.atomically(() =>
    stage.overlay.rename(source, changesOnlyCase ? respelled : makeRoom(stage, source, to, overwrite)),
  );
}

/** Copies what a path leads to. Symlinks inside a folder stay links. */
export function copy(stage: Stage, from: string, to: string, { overwrite }: OverwriteOptions = {}): void {
  const { overlay } = stage;
  const source = stage.locateExisting(from).file;
  overlay.atomically(() => {
    const target = makeRoom(stage, source, to, overwrite);
    for (const file of overlay.subtree(source)) {
      const entry = overlay.entry(file);
      if (entry.kind === "unknown")
        throw new TxError(
          "IO",
          `${stage.shown(file)} is ${entry.reason}, which cannot be copied`,
          "Copy the other files by name.",
        );
      overlay.put(target + file.slice(source.length), entry);
    }
  });
}

export function symlink(stage: Stage, target: string, link: string): void {
  if (typeof target !== "string" || target === "" || target.includes("\0"))
    throw new TxError(
      "SCRIPT",
      "a symlink needs a target",
      "Call tx.symlink(target, path), with the target relative to the link's folder.",
    );
  const { file, entry } = stage.locateTarget(link, false);
  if (entry.kind !== "absent")
    throw alreadyExists(stage, file, entry, "tx.remove it first. The order is tx.symlink(target, path).");
  stage.overlay.atomically(() => {
    stage.overlay.makeParents(file);
    stage.overlay.put(file, { kind: "symlink", target });
  });
}

/** Permission bits from a number or an octal string. */
export function parseMode(mode: number | string): number {
  const isOctalText = typeof mode === "string" && /^(0o)?[0-7]{3,4}$/.test(mode);
  const bits = isOctalText ? Number.parseInt(mode.replace("0o", ""), 8) : mode;
  // 644 and 755 in decimal are the sticky bit and nonsense, and never what was meant.
  const looksDecimal = typeof mode === "number" && /^[67][0-7]{2}$/.test(String(mode));
  if (typeof bits === "number" && Number.isInteger(bits) && bits >= 0 && !looksDecimal) return bits & PERMISSION_BITS;
  throw new TxError("SCRIPT", `${JSON.stringify(mode)} is not a file mode`, 'Write it in octal, as 0o755 or "755".');
}

export function chmod(stage: Stage, target: string, mode: number | string): void {
  const { file, entry } = stage.locateExisting(target);
  if (entry.kind !== "file" && entry.kind !== "directory")
    throw new TxError("IO", `${stage.shown(file)} is ${describeKind(entry)}`, "Name a file or a folder.");
  stage.overlay.put(file, { ...entry, mode: parseMode(mode) });
}
