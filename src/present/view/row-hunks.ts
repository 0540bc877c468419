// Ties the rows of a diff to the hunks that a person can choose.
import type { FilePair } from "../../change/changeset.ts";
import { listHunks, type NamedHunk } from "../../change/file-hunks.ts";
import type { FileView, LineRow, Row } from "./rows.ts";

function changedRuns(rows: readonly Row[]): LineRow[][] {
  const runs: LineRow[][] = [[]];
  for (const row of rows) {
    if ("sign" in row && row.sign !== " ") runs.at(-1)!.push(row);
    else if (runs.at(-1)!.length > 0) runs.push([]);
  }
  return runs.filter((run) => run.length > 0);
}

function isDrawnAs({ oldStart, oldCount, newStart, newCount }: NamedHunk, run: readonly LineRow[]): boolean {
  const startsAlike = oldCount > 0 ? run[0]!.old === oldStart + 1 : run[0]!.new === newStart + 1;
  const endsAlike = newCount > 0 ? run.at(-1)!.new === newStart + newCount : run.at(-1)!.old === oldStart + oldCount;
  return startsAlike && endsAlike && run.length === oldCount + newCount;
}

/** Names each hunk on its first row, in a file that has several. One that is not drawn whole cannot be chosen. */
export function withHunks(view: FileView, pair: FilePair): FileView {
  const hunks = listHunks(pair);
  if (hunks.length < 2) return view;
  for (const [index, run] of changedRuns(view.rows).entries()) {
    const hunk = hunks[index];
    if (hunk && isDrawnAs(hunk, run)) run[0]!.hunk = hunk.line;
  }
  return { ...view, hunks: hunks.map(({ line }) => line) };
}
