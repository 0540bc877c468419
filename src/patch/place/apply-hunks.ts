import { shortList } from "../../base/wording.ts";
import type { Stage, TextFile } from "../../stage/stage.ts";
import { type NumberTrust, placeHunks } from "./anchoring.ts";
import { blockHunk } from "./block-hunks.ts";
import { judgeShortfall } from "./cut-off.ts";
import { type Failure, hunkFailure } from "../failures.ts";
import { PASSES } from "./line-table.ts";
import { changesSomething, type Hunk, oldLines, type Section } from "../model.ts";
import { Rewrite } from "./rewrite.ts";

/** One try at a whole patch. Its notes are said only if it is the try that stands. */
export interface Attempt {
  readonly stage: Stage;
  readonly overwrite: boolean;
  readonly trust: NumberTrust;
  readonly notes: string[];
  readonly failures: Failure[];
}

/** Each round reads the whole file again, for blocks that edit what other blocks wrote. */
const MAX_BLOCK_ROUNDS = 50;

function runRound(
  attempt: Attempt,
  file: TextFile,
  section: Section,
  given: readonly Hunk[],
  lineBreak: "\n" | "\r",
): { text: string; failed: Map<Hunk, Failure> } {
  const areBlocks = section.format === "search-replace";
  const rewrite = new Rewrite(file.text, lineBreak);
  const target = { path: file.path, lines: rewrite.table.lines, note: (text: string) => attempt.notes.push(text) };
  const hunks = areBlocks ? given.map((block) => blockHunk(rewrite.table, block, target)) : given;
  const failed = new Map<Hunk, Failure>();
  const loose: string[][] = PASSES.map(() => []);
  for (const [index, result] of placeHunks(rewrite.table, hunks, !areBlocks, attempt.trust).entries()) {
    const hunk = hunks[index]!;
    if (result.kind === "ambiguous" && !changesSomething(hunk)) continue;
    const why = result.kind === "placed" ? rewrite.add(result, section) : result;
    if (why) failed.set(given[index]!, hunkFailure(attempt.stage, file, section.format, hunk, why));
    if (why || result.kind !== "placed") continue;
    loose[result.pass]!.push(String(result.start + 1));
    if (section.shortfall && index === hunks.length - 1) {
      const following = rewrite.table.lines.slice(result.start + oldLines(hunk).length);
      attempt.notes.push(...judgeShortfall(section, file.path, following));
    }
    if (areBlocks && hunk.atEnd && file.text !== "")
      attempt.notes.push(`${file.path} exists, so the block with an empty SEARCH was added at its end`);
  }
  for (const [pass, lines] of loose.entries()) {
    if (pass > 0 && lines.length > 0)
      attempt.notes.push(`${file.path}: matched at line ${shortList(lines)} by ignoring ${PASSES[pass]!.ignoring}`);
  }
  return { text: rewrite.result(file.path), failed };
}

/** The file's text after the hunks; undefined when any of them failed, and then the attempt holds the failures. */
export function applyHunks(
  attempt: Attempt,
  file: TextFile,
  section: Section,
  hunks: readonly Hunk[],
  lineBreak: "\n" | "\r",
): string | undefined {
  const first = runRound(attempt, file, section, hunks, lineBreak);
  let { text, failed } = first;
  const rounds = section.format === "search-replace" ? MAX_BLOCK_ROUNDS : 1;
  for (let round = 1, tried = hunks.length; round < rounds && failed.size > 0 && failed.size < tried; round++) {
    tried = failed.size;
    ({ text, failed } = runRound(attempt, { ...file, text }, section, [...failed.keys()], lineBreak));
  }
  // The first round's failures name lines of the file as its reader knows it.
  for (const hunk of failed.keys()) attempt.failures.push(first.failed.get(hunk)!);
  return failed.size === 0 ? text : undefined;
}
