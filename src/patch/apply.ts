import path from "node:path";
import { groupBy } from "../base/collections.ts";
import { TxError } from "../base/error.ts";
import { printable } from "../base/wording.ts";
import type { Stage } from "../stage/stage.ts";
import { baseFolder, pathFrom } from "./base-folder.ts";
import { applyCommit } from "./git-commit.ts";
import type { Attempt } from "./place/apply-hunks.ts";
import { combined, type Failure } from "./failures.ts";
import { badPatch, type PatchFormat, quoted, type Section, type Surroundings } from "./model.ts";
import { readBlocks } from "./read/blocks.ts";
import { readInput } from "./read/input.ts";
import { readDiff } from "./read/unified.ts";
import { readV4a } from "./read/v4a.ts";
import { isEmptySection } from "./sections.ts";

export interface PatchOptions {
  /** Detected by default. */
  format?: "v4a" | "unified" | "git" | "search-replace";
  /** Let an added, moved or copied file replace one that exists. */
  overwrite?: boolean;
  /** Leave out each file that has a failure, with a note, and stage the rest. */
  skipFailed?: boolean;
}

type Patch = string | Uint8Array;

const READERS: Record<PatchFormat, (lines: readonly string[], around: Surroundings) => Section[]> = {
  v4a: readV4a,
  unified: readDiff,
  git: readDiff,
  "search-replace": readBlocks,
};
/** PATH_MAX, and NAME_MAX, on every common system. */
const MAX_BYTES = { path: 4096, name: 255 };
const PATH_HINT = "Name the file in UTF-8, relative to the current folder.";

function isPath(name: string): boolean {
  return (
    name !== "" &&
    !name.includes("\0") &&
    name.isWellFormed() &&
    Buffer.byteLength(name) <= MAX_BYTES.path &&
    name.split("/").every((part) => Buffer.byteLength(part) <= MAX_BYTES.name)
  );
}

/** The patch's sections, with absolute paths. */
function readSections(stage: Stage, patch: Patch, wanted: PatchFormat | undefined, notes: string[]): Section[] {
  const { format, lines, isOwnOutput } = readInput(patch, wanted);
  const { root } = stage.project;
  const exists = (name: string): boolean => isPath(name) && (stage.exists(name) || stage.exists(pathFrom(root, name)));
  const all = READERS[format](lines, { exists, note: (text) => notes.push(text) });
  for (const { at, from, to } of all) {
    const unusable = [from, to].find((name) => !isPath(name));
    if (unusable !== undefined) throw badPatch(at - 1, `${quoted(unusable)} is not a usable path`, PATH_HINT);
  }
  const sections = all.filter((section) => !isEmptySection(section));
  if (sections.length === 0)
    throw new TxError("BAD_PATCH", "the patch holds no changes", "Add the lines to change below each file's header.");
  for (const { to } of all.filter(isEmptySection))
    notes.push(`the patch names ${printable(to)} but has no changes for it`);
  const base = isOwnOutput ? root : baseFolder(stage, sections);
  if (base !== stage.run.cwd() && !isOwnOutput)
    notes.push("the patch's paths were taken from the project's root, not the current folder");
  return sections.map((section) => ({
    ...section,
    from: pathFrom(base, section.from),
    to: pathFrom(base, section.to),
  }));
}

const ROLL_BACK = Symbol("roll back");

/** Stages the sections if all of them apply. Otherwise it stages nothing, and returns those that failed. */
function tryAll(
  stage: Stage,
  sections: readonly Section[],
  overwrite: boolean,
  worstError = 0,
): { attempt: Attempt; failed: Section[] } {
  const attempt: Attempt = { stage, overwrite, trust: { worstError, reliedOnAt: Infinity }, notes: [], failures: [] };
  const commits = groupBy(sections, ({ commit }) => commit);
  // A later file may show the line numbers to be worse than they seemed when an earlier one relied on them.
  const trustedTooMuch = (): boolean => attempt.trust.reliedOnAt < attempt.trust.worstError;
  let failed: Section[] = [];
  try {
    stage.overlay.atomically(() => {
      failed = [...commits.values()].flatMap((commit) => applyCommit(attempt, commit));
      if (failed.length > 0 || trustedTooMuch()) throw ROLL_BACK;
    });
  } catch (error) {
    if (error !== ROLL_BACK) throw error;
  }
  return trustedTooMuch() ? tryAll(stage, sections, overwrite, attempt.trust.worstError) : { attempt, failed };
}

/** The files of the failed sections, and those tied to them by a move: a file is patched whole or not at all. */
function tiedFiles(sections: readonly Section[], failed: readonly Section[]): Set<string> {
  const files = new Set(failed.map(({ to }) => path.normalize(to)));
  const moves = sections
    .filter(({ action }) => action === "move")
    .map(({ from, to }) => [path.normalize(from), path.normalize(to)]);
  for (let known = 0; known < files.size;) {
    known = files.size;
    for (const ends of moves) if (ends.some((end) => files.has(end))) for (const end of ends) files.add(end);
  }
  return files;
}

function assertArguments(patch: unknown, format: string | undefined): void {
  if (typeof patch !== "string" && !(patch instanceof Uint8Array)) {
    throw new TxError("SCRIPT", "a patch must be a string or bytes", 'For example tx.applyPatch(tx.payload("fix")).');
  }
  if (format === undefined || Object.hasOwn(READERS, format)) return;
  throw new TxError(
    "USAGE",
    `${JSON.stringify(format)} is not a patch format`,
    `Use ${Object.keys(READERS).join(", ")}, or leave it out to have it detected.`,
  );
}

/** Stages a V4A envelope, a git patch, a unified diff or SEARCH/REPLACE blocks: all of it, or nothing. */
export function applyPatch(stage: Stage, patch: Patch, options: PatchOptions = {}): void {
  const { format, overwrite = false, skipFailed = false } = options;
  assertArguments(patch, format);
  const notes: string[] = [];
  let sections = readSections(stage, patch, format, notes);
  let failures: Failure[] = [];
  let skipped: string[] = [];
  for (let worstError = 0; ;) {
    const { attempt, failed } = tryAll(stage, sections, overwrite, worstError);
    if (failed.length === 0) {
      if (skipped.length > 0)
        notes.push(`skipped ${skipped.map(printable).join(", ")}: ${combined(failures, skipped, false).message}`);
      for (const note of [...notes, ...attempt.notes]) stage.note(note);
      return;
    }
    const files = tiedFiles(sections, failed);
    ({ worstError } = attempt.trust);
    failures = [...failures, ...attempt.failures];
    skipped = [...skipped, ...Array.from(files, (file) => stage.shown(file))];
    sections = sections.filter(({ to }) => !files.has(path.normalize(to)));
    if (!skipFailed || sections.length === 0) throw combined(failures, skipped, sections.length > 0);
  }
}
