import path from "node:path";
import { TxError } from "../base/error.ts";
import { Content } from "../change/content.ts";
import { ABSENT, describeKind, type Entry, type FileEntry, isLeaf, PERMISSION_BITS } from "../change/entry.ts";
import { isBlobNamed } from "../change/git-binary.ts";
import { move } from "../stage/file-operations.ts";
import type { Location } from "../stage/overlay.ts";
import type { Stage } from "../stage/stage.ts";
import { bytesOf } from "../text/raw-bytes.ts";
import { createsFile } from "./place/block-hunks.ts";
import { withoutStrayDividers } from "./place/stray-dividers.ts";
import { newContent, patchedBytes, patchFile } from "./content.ts";
import type { Attempt } from "./place/apply-hunks.ts";
import { badPatch, type Section, SYMLINK_MODE } from "./model.ts";

const GIT_FILE_MODES = ["100644", "100755"];
const EXECUTE_BITS = 0o111;
const READ_BITS = 0o444;
const READ_TO_EXECUTE = 2;

const hasContent = ({ hunks, binary }: Section): boolean => hunks.length > 0 || binary !== undefined;

export function isEmptySection(section: Section): boolean {
  return section.action === "update" && !hasContent(section) && section.oldMode === section.newMode;
}

export function locateLeaf(stage: Stage, name: string): Location {
  const location = stage.locateExisting(name, false);
  if (isLeaf(location.entry)) return location;
  throw new TxError(
    "NOT_FOUND",
    `${stage.shown(location.file)} is ${describeKind(location.entry)}, not a file`,
    "Name each file in the patch, or use tx.remove or tx.move in a script.",
  );
}

function freeTarget({ stage, overwrite }: Attempt, name: string): Location {
  const location = stage.locateTarget(name, false);
  const { file, entry } = location;
  if (entry.kind === "absent" || (overwrite && isLeaf(entry))) return location;
  throw new TxError(
    "EXISTS",
    `${stage.shown(file)} already exists (${describeKind(entry)})`,
    isLeaf(entry)
      ? "Patch the file that is there, or pass --overwrite ({ overwrite: true } in a script) to replace it."
      : "Give the path of a file.",
  );
}

function place(stage: Stage, file: string, entry: Entry, origin?: string): void {
  stage.overlay.makeParents(file);
  stage.overlay.put(file, entry, origin);
}

function linkTo(section: Section, content: string | Buffer): Entry {
  const target = content.toString().replace(/\n$/, "");
  if (target !== "" && !/[\0\ufffd]/.test(target)) return { kind: "symlink", target };
  throw badPatch(section.at - 1, "this symlink has no usable target", "Give the target as the one added line.");
}

/** Git records only whether a file is executable, so the other bits stay as they are. A dry run prints the real bits. */
function setMode(stage: Stage, { oldMode, newMode }: Section, name: string): void {
  if (newMode === undefined || newMode === oldMode || newMode === SYMLINK_MODE) return;
  const { file, entry } = stage.fileEntry(name);
  const bits = Number.parseInt(newMode, 8) & PERMISSION_BITS;
  const areReal = [oldMode, newMode].some((mode) => mode !== undefined && !GIT_FILE_MODES.includes(mode));
  const asGitWould =
    bits & EXECUTE_BITS ? entry.mode | ((entry.mode & READ_BITS) >> READ_TO_EXECUTE) : entry.mode & ~EXECUTE_BITS;
  stage.overlay.put(file, { ...entry, mode: areReal ? bits : asGitWould });
}

function create(attempt: Attempt, section: Section): void {
  const { stage } = attempt;
  const { file, entry } = freeTarget(attempt, section.to);
  const content = newContent(attempt, section, stage.shown(file));
  if (section.newMode === SYMLINK_MODE) return place(stage, file, linkTo(section, content));
  if (entry.kind === "symlink") stage.overlay.put(file, ABSENT);
  stage.write(file, content);
  setMode(stage, section, file);
}

/** A symlink as git sees it: a file that holds its target. */
function linkAsFile(section: Section, { entry, file }: Location, stage: Stage): FileEntry | undefined {
  if (section.oldMode !== SYMLINK_MODE) return undefined;
  if (entry.kind === "symlink") return { kind: "file", mode: 0, content: Content.ofBytes(bytesOf(entry.target)) };
  throw new TxError(
    "NO_MATCH",
    `${stage.shown(file)} is ${describeKind(entry)}, but the patch takes it for a symlink`,
    "Make the patch again from the tree as it is now.",
  );
}

function update(attempt: Attempt, section: Section): void {
  const { stage } = attempt;
  const location = stage.locateExisting(section.to, false);
  const link = linkAsFile(section, location, stage);
  if (section.newMode !== undefined && (section.newMode === SYMLINK_MODE) !== (link !== undefined)) {
    throw badPatch(
      section.at - 1,
      "a mode line cannot turn a file into a symlink, or back",
      "Delete the one and create the other, as git diff does.",
    );
  }
  if (link) {
    const target = hasContent(section) && patchedBytes(attempt, section, location.file, link);
    if (target) stage.overlay.put(location.file, linkTo(section, target));
  } else if (!hasContent(section) || patchFile(attempt, section, section.to)) setMode(stage, section, section.to);
}

/** What a deletion would leave after taking out the lines that it lists; undefined when they did not match. */
function remainder(attempt: Attempt, section: Section, location: Location): string | undefined {
  const { stage } = attempt;
  const isLink = location.entry.kind === "symlink";
  const link = linkAsFile(isLink ? { ...section, oldMode: SYMLINK_MODE } : section, location, stage);
  if (!hasContent(section)) {
    const entry = link ?? location.entry;
    if (section.oldHash === undefined) return "";
    return entry.kind === "file" && isBlobNamed(entry.content.bytes, section.oldHash) ? "" : "unlisted";
  }
  if (link) return patchedBytes(attempt, section, location.file, link)?.toString();
  return patchFile(attempt, section, location.file) ? stage.fileEntry(location.file).entry.content.text : undefined;
}

function remove(attempt: Attempt, section: Section): void {
  const { stage } = attempt;
  const location = locateLeaf(stage, section.from);
  const left = remainder(attempt, section, location);
  if (left === undefined) return;
  if (left.trim() !== "") {
    throw new TxError(
      "NO_MATCH",
      `${stage.shown(location.file)} holds more than the patch says it deletes`,
      "Read the file. To delete it whatever it holds, use *** Delete File or tx.remove.",
    );
  }
  stage.overlay.put(location.file, ABSENT);
}

/** `source` is given where the file was read, or taken away, before the other sections ran. */
function relocate(attempt: Attempt, section: Section, source: Location | undefined): void {
  const { stage } = attempt;
  const { file, entry } = source ?? locateLeaf(stage, section.from);
  const isInPlace = !source && stage.locate(section.to, false).file === file;
  const target = isInPlace ? file : freeTarget(attempt, section.to).file;
  if (section.action === "copy" || source) {
    place(stage, target, entry, section.action === "move" ? file : undefined);
    return update(attempt, section);
  }
  // The edit comes first, so that a miss names the file as its reader knows it.
  update(attempt, { ...section, to: section.from });
  if (!isInPlace || path.basename(section.to) !== path.basename(file))
    move(stage, file, section.to, { overwrite: true });
}

/** A patch may make a file without saying so: by an empty SEARCH, or by a hunk that starts at line 0. */
function startsFromNothing({ format, hunks }: Section): boolean {
  if (format === "search-replace") return createsFile(hunks[0]!);
  if (format === "v4a" || hunks.length !== 1 || hunks[0]!.stated) return false;
  return hunks[0]!.lines.every(({ sign, text }) => sign === "+" || (sign === " " && text === ""));
}

export function applySection(attempt: Attempt, section: Section, source?: Location): void {
  const { stage } = attempt;
  if (section.action === "create") return create(attempt, section);
  if (section.action === "delete") return remove(attempt, section);
  if (section.action !== "update") return relocate(attempt, section, source);
  if (!startsFromNothing(section) || stage.exists(section.to)) return update(attempt, section);
  if (section.format !== "search-replace") return create(attempt, section);
  const [first, ...rest] = section.hunks;
  const target = { path: section.to, lines: [], note: (text: string) => attempt.notes.push(text) };
  const added = withoutStrayDividers(first!.at, first!.splits!.at(-1)!, target);
  create(attempt, { ...section, hunks: [{ at: first!.at, lines: added.map((text) => ({ sign: "+", text })) }] });
  if (rest.length > 0) update(attempt, { ...section, hunks: rest });
}
