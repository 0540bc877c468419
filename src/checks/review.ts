import { type Problem, TxError } from "../base/error.ts";
import { count, shortList } from "../base/wording.ts";
import type { Changeset } from "../change/changeset.ts";
import type { Impact } from "../checks/breakage.ts";
import { checkSyntax } from "../checks/syntax.ts";
import type { Project } from "../tree/project.ts";

/** What the checks found in a change. Only what it introduces counts. */
export interface Review {
  syntax: Problem[];
  types: Problem[];
  unchecked: string[];
  notes: string[];
  impact?: Impact;
}

export interface ReviewOptions {
  /** The part of the changes that has not been through the syntax gate yet; all of them by default. */
  gated?: Changeset;
  typecheck?: boolean;
  impact?: boolean;
  /** Whether a note names the files that no parser covers; true by default. */
  notesUnchecked?: boolean;
}

export async function review(
  project: Project,
  changes: Changeset,
  { gated = changes, typecheck, impact, notesUnchecked = true }: ReviewOptions,
): Promise<Review> {
  const { problems, unchecked, notes } = await checkSyntax(gated);
  const found: Review = { syntax: problems, types: [], unchecked, notes: [...notes] };
  if (notesUnchecked && unchecked.length > 0) found.notes.push(`syntax not checked: ${shortList(unchecked)}`);
  if (typecheck) {
    const types = await (await import("../checks/types.ts")).typeProblems(project, changes);
    found.types = types.problems;
    found.notes.push(...types.notes);
  }
  if (impact) {
    found.impact = await (await import("../checks/breakage.ts")).impactOf(project, changes);
    found.notes.push(...found.impact.warnings);
  }
  return found;
}

/** The error that stops a landing, if any. `planId` stores the refused change on demand, so that it need not be sent again. */
export function refusal({ syntax, types }: Review, passesSyntax: boolean, planId: () => string): TxError | undefined {
  if (syntax.length > 0 && !passesSyntax) {
    const id = planId();
    return new TxError(
      "SYNTAX",
      `the change introduces ${count(syntax.length, "syntax problem")}; nothing was written`,
      `Mend the edit and run it again. If the code is right as it is: txedit apply ${id} --force`,
      { id, problems: syntax },
    );
  }
  if (types.length === 0) return undefined;
  const id = planId();
  return new TxError(
    "TYPES",
    `the change introduces ${count(types.length, "type error")}; nothing was written`,
    `Mend the edit and run it again. To land it as it is: txedit apply ${id}`,
    { id, problems: types },
  );
}
