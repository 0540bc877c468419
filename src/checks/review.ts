import { asTxError, TxError } from "../base/error.ts";
import { type Finding, findingsFor, pathsWithCode, problemsOf, WHOLE_PROJECT, withCode } from "../base/finding.ts";
import { byteSize, count, shellWord, shortList } from "../base/wording.ts";
import type { Changeset } from "../change/changeset.ts";
import { languageOf } from "../language/registry.ts";
import type { Project } from "../tree/project.ts";
import type { Impact } from "./breakage.ts";
import { checkSyntax } from "./syntax.ts";

/** What the checks found in a change. Only what it introduces counts. */
export interface Review {
  findings: Finding[];
  impact?: Impact;
}

export interface ReviewOptions {
  /** The part of the changes that has not been through the syntax gate yet; all of them by default. */
  gated?: Changeset;
  typecheck?: boolean;
  impact?: boolean;
  /** For an undo, which syntax cannot stop: a gate that cannot run is then a finding, and no error. */
  onlyWarns?: boolean;
}

const MOST_WARNINGS_KEPT = 100;

/** A check that only warns must never stand in the way, so its own failure becomes one more warning. */
async function warning(what: string, check: () => Promise<Review>): Promise<Review> {
  try {
    return await check();
  } catch (error) {
    const message = `not checked for ${what}: ${asTxError(error).message}`;
    return { findings: findingsFor("check-incomplete", [WHOLE_PROJECT], message) };
  }
}

export async function review(project: Project, changes: Changeset, options: ReviewOptions): Promise<Review> {
  const syntax = async (): Promise<Review> => ({ findings: await checkSyntax(options.gated ?? changes) });
  const breakage = async (): Promise<Review> => (await import("./breakage.ts")).checkBreakage(project, changes);
  const { findings } = await (options.onlyWarns ? warning("syntax", syntax) : syntax());
  if (options.typecheck) findings.push(...(await (await import("./types.ts")).checkTypes(project, changes)));
  if (!options.impact) return { findings };
  const found = await warning("broken imports", breakage);
  return { findings: [...findings, ...found.findings], impact: found.impact };
}

/** The parsers take some thirty times a source's size in memory, and are slow to give it back. */
const CHECKED_WHEN_TAKING_BACK_BYTES = 8 << 20;

/** For an undo, a redo or a restore with too much source code for checks that only warn: what to say in their place. */
export function tooLargeToCheck(changes: Changeset): Finding[] {
  let bytes = 0;
  for (const { path, before, after } of changes) {
    if (!languageOf(path)) continue;
    for (const entry of [before, after]) if (entry.kind === "file") bytes += entry.content.weight;
  }
  if (bytes <= CHECKED_WHEN_TAKING_BACK_BYTES) return [];
  const size = `over ${byteSize(CHECKED_WHEN_TAKING_BACK_BYTES)} of source code`;
  const message = `${size}, so not checked for syntax, nor for broken imports unless --impact is given`;
  return findingsFor("check-incomplete", [WHOLE_PROJECT], message);
}

/** What a plan remembers of the gate: the paths with problems, or nothing if the gate did not finish. */
export function flawedPaths(findings: readonly Finding[]): string[] | undefined {
  return withCode(findings, "check-incomplete").length > 0 ? undefined : pathsWithCode(findings, "syntax");
}

/** What a plan remembers besides: the findings that only its edit could make. A type error may be mended meanwhile. */
export function lastingWarnings(findings: readonly Finding[]): Finding[] | undefined {
  const types = withCode(findings, "type").map((finding): Finding => ({
    ...finding,
    code: "earlier-type",
    message: `had a type error when the plan was checked: ${finding.message}`,
  }));
  const others = withCode(findings, "earlier-type", "placeholder", "conflict-marker", "damage", "leftover");
  const all = [...types, ...others];
  if (all.length <= MOST_WARNINGS_KEPT) return all.length > 0 ? all : undefined;
  const rest = `${count(all.length - MOST_WARNINGS_KEPT, "more warning")} came with the edit, and the plan does not keep them`;
  return [...all.slice(0, MOST_WARNINGS_KEPT), ...findingsFor("check-incomplete", [WHOLE_PROJECT], rest)];
}

/** What the dry run of an edit says about a landing that would be refused. */
export function refusalNotes(findings: readonly Finding[], force: boolean | undefined): string[] {
  const syntax = withCode(findings, "syntax").length;
  const types = withCode(findings, "type").length;
  const notes: string[] = [];
  if (syntax > 0 && !force)
    notes.push(`landing will be refused for ${count(syntax, "syntax problem")}: mend the edit, or pass --force`);
  if (types > 0) notes.push(`landing with --typecheck will be refused for ${count(types, "type error")}`);
  return notes;
}

/** Throws the error that stops a landing. `planId` stores the refused change on demand, so that it need not be sent again. */
export function assertLandable(findings: readonly Finding[], passesSyntax: boolean, planId: () => string): void {
  const readOnly = pathsWithCode(findings, "read-only");
  if (readOnly.length > 0) {
    throw new TxError(
      "IO",
      `read-only, so nothing was written: ${shortList(readOnly)}`,
      `If it is meant to change: chmod u+w ${shellWord(readOnly[0]!)}, then run the command again.`,
      { paths: readOnly },
    );
  }
  const syntax = problemsOf(withCode(findings, "syntax"));
  if (syntax.length > 0 && !passesSyntax) {
    const id = planId();
    throw new TxError(
      "SYNTAX",
      `the change introduces ${count(syntax.length, "syntax problem")}; nothing was written`,
      `Mend the edit and run it again. If the code is right as it is: txedit apply ${id} --force`,
      { id, problems: syntax },
    );
  }
  const types = problemsOf(withCode(findings, "type"));
  if (types.length > 0) {
    const id = planId();
    throw new TxError(
      "TYPES",
      `the change introduces ${count(types.length, "type error")}; nothing was written`,
      `Mend the edit and run it again. To land it as it is: txedit apply ${id}`,
      { id, problems: types },
    );
  }
}
