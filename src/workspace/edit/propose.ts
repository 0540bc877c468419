import type { Finding } from "../../base/finding.ts";
import { count } from "../../base/wording.ts";
import { type Changeset, select, significant } from "../../change/changeset.ts";
import { checkDamage } from "../../checks/damage.ts";
import { checkHardLinks, checkReadOnly } from "../../checks/file-marks.ts";
import type { Stage } from "../../stage/stage.ts";
import { checkSuspiciousText } from "../../checks/suspicious-text.ts";
import { packChanges } from "../../store/stored-changes.ts";
import { collectIfDue } from "../upkeep/auto-gc.ts";
import { selectChanges } from "../selection.ts";
import { land } from "../land/landing.ts";
import type { EditOptions } from "../options.ts";
import { savePlan } from "../land/plans.ts";
import { RenderedChanges, type EditResult, nothingChanged } from "../result.ts";
import { flawedPaths, refusalNotes, review } from "../../checks/review.ts";
import type { Workspace } from "../workspace.ts";

/** What the filters leave out becomes a plan of its own, so that an id never lands more than its diff showed. */
function setRestAside(
  workspace: Workspace,
  all: Changeset,
  chosen: Changeset,
  { message, session }: EditOptions,
  notes: string[],
): void {
  const taken = new Set(significant(chosen).map(({ path }) => path));
  const rest = new RenderedChanges(select(all, (path) => !taken.has(path)));
  if (rest.changes.length === 0) return;
  notes.push(
    `${count(rest.diffs.length, "other file")} left out (to land that too: txedit apply ${savePlan(workspace.store, rest, { message, session }).id})`,
  );
}

/** Checks a change and stores it as a plan. It needs no lock, since it neither reads the history nor writes the tree. */
async function plan(workspace: Workspace, stage: Stage, landing: Proposal, options: EditOptions): Promise<EditResult> {
  const { changes, notes } = landing;
  const { message, session } = options;
  const [found] = await Promise.all([
    review(workspace.project, changes, { ...options, onlyWarns: options.force }),
    packChanges(changes),
  ]);
  const marks = [...checkHardLinks(stage.overlay.base, changes, false), ...checkReadOnly(changes)];
  const findings = [...landing.findings, ...marks, ...found.findings];
  if (options.verify !== undefined) notes.push("--verify runs only on a landing: pass it to `txedit apply`");
  notes.push(...refusalNotes(findings, options.force));
  const rendered = new RenderedChanges(changes, options);
  const { id } = savePlan(workspace.store, rendered, { message, session, flawed: flawedPaths(found.findings) });
  collectIfDue(workspace);
  return rendered.result(workspace, { id, notes, findings, impact: found.impact });
}

interface Proposal {
  changes: Changeset;
  notes: string[];
  findings: Finding[];
}

/** The end of every script and patch: what is staged goes through the checks, and becomes a plan or lands. */
export async function propose(workspace: Workspace, stage: Stage, options: EditOptions): Promise<EditResult> {
  const { project } = workspace;
  const notes = [...stage.run.notes];
  let all = stage.overlay.changeset();
  if (options.format) {
    const formatted = await (await import("./format.ts")).formatChanges(project, all);
    all = formatted.changes;
    notes.push(...formatted.notes);
  }
  if (all.length === 0) return nothingChanged(workspace, { notes });
  const changes = selectChanges(project, all, options, notes);
  if (changes !== all) setRestAside(workspace, all, changes, options, notes);
  const findings = [...stage.run.findings, ...(await checkSuspiciousText(changes)), ...checkDamage(changes)];
  const proposal = { changes, notes, findings };
  return options.apply ? land(workspace, () => proposal, options) : plan(workspace, stage, proposal, options);
}
