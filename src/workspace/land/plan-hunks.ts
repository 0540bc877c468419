// A plan's id stands for its landings in `undo`, but a landing of some hunks has other line numbers than the plan.
import { TxError } from "../../base/error.ts";
import { type FilePair, filePairs } from "../../change/changeset.ts";
import { hunkAt, linesOf, listHunks } from "../../change/file-hunks.ts";
import { diffLines } from "../../change/line-diff.ts";
import { namesOf } from "../../store/progress.ts";
import type { Step } from "../../store/steps.ts";
import { parseHunkName } from "../hunk-choice.ts";
import { selectChanges, type Selection } from "../selection.ts";
import type { Workspace } from "../workspace.ts";

/** The line that names a hunk of the plan in a landing. Undefined if the landing does not hold that hunk. */
function lineInLanding(planned: FilePair, landed: FilePair, line: number): number | undefined {
  const hunks = listHunks(planned);
  const start = hunks[hunkAt(hunks, line)]!.newStart;
  let shift = 0;
  for (const edit of diffLines(linesOf(planned.after) ?? [], linesOf(landed.after) ?? [])) {
    if (edit.oldStart > start) break;
    if (start < edit.oldStart + edit.oldCount) return undefined;
    shift += edit.newCount - edit.oldCount;
  }
  return listHunks(landed).find(({ newStart }) => newStart === start + shift)?.line;
}

/** The newest of a plan's landings that holds the chosen hunks, with the names that they have there. */
export function landingWithHunks(
  { project, store }: Workspace,
  plan: Step,
  landings: readonly Step[],
  selection: Selection,
): { step: Step; selection: Selection } {
  const changes = store.changesOf(plan);
  // This refuses a line that is in no hunk of the plan.
  selectChanges(project, changes, selection, []);
  const pairs = filePairs(changes);
  const pairAt = (some: FilePair[], path: string): FilePair | undefined =>
    some.find((pair) => namesOf(pair).includes(path));
  const { hunks = [], excludeHunks = [] } = selection;
  for (const step of landings.toReversed()) {
    const written = filePairs(store.changesOf(step));
    const renamed = (given: string): string[] => {
      const { path, line } = parseHunkName(project, given, pairs.flatMap(namesOf), selection);
      const landed = pairAt(written, path);
      const there = landed && lineInLanding(pairAt(pairs, path)!, landed, line);
      return there === undefined ? [] : [given.replace(/\d+$/, String(there))];
    };
    const found = hunks.flatMap(renamed);
    if (found.length === hunks.length)
      return { step, selection: { hunks: found, excludeHunks: excludeHunks.flatMap(renamed) } };
  }
  throw new TxError(
    "NO_MATCH",
    `no one landing of ${plan.id} that still stands holds those hunks`,
    `Take back one hunk at a time, or see what landed: txedit show ${landings.at(-1)!.id}`,
  );
}
