import type { Start } from "./draft.ts";
import type { Finding } from "../../base/finding.ts";
import { type Changeset, compose, select, significant, toChangeset } from "../../change/changeset.ts";
import type { Entry } from "../../change/entry.ts";
import { checkDamage } from "../../checks/damage.ts";
import { checkHardLinks, checkReadOnly } from "../../checks/file-marks.ts";
import type { Stage } from "../../stage/stage.ts";
import { checkSuspiciousText } from "../../checks/suspicious-text.ts";
import { collectIfDue } from "../upkeep/auto-gc.ts";
import { describeLeft, type Parted } from "../hunk-choice.ts";
import { selectParts } from "../selection.ts";
import type { EditOptions } from "../options.ts";
import { savePlan } from "../land/plans.ts";
import { RenderedChanges, type EditResult, nothingChanged } from "../result.ts";
import { flawedPaths, lastingWarnings, refusalNotes, review } from "../../checks/review.ts";
import type { Workspace } from "../workspace.ts";

/** What the filters leave out becomes a plan of its own, so that an id never lands more than its diff showed. */
function setRestAside(
  workspace: Workspace,
  all: Changeset,
  { changes: chosen, parts, left }: Parted,
  { message, session }: EditOptions,
  notes: string[],
): void {
  const taken = new Set(significant(chosen).map(({ path }) => path));
  const otherFiles = select(all, (path) => !taken.has(path));
  const afterIn = (changes: Changeset, file: string): Entry => changes.find(({ path }) => path === file)!.after;
  const otherHunks = parts.map(({ path }) => ({ path, before: afterIn(chosen, path), after: afterIn(all, path) }));
  const rest = new RenderedChanges(toChangeset([...otherFiles, ...otherHunks]));
  if (rest.changes.length === 0) return;
  notes.push(
    `${describeLeft(rest.diffs.length - parts.length, left)} left out (to land that too: txedit apply ${savePlan(workspace.store, rest, { message, session }).id})`,
  );
}

/** Checks a change and stores it as a plan. It needs no lock, since it neither reads the history nor writes the tree. */
async function plan(workspace: Workspace, start: Start, landing: Proposal, options: EditOptions): Promise<EditResult> {
  const { changes, notes, replaces } = landing;
  const { message, session } = options;
  const rendered = new RenderedChanges(changes, options);
  const [found] = await Promise.all([
    review(workspace.project, changes, { ...options, onlyWarns: options.force }),
    rendered.workAhead(),
  ]);
  const marks = [...checkHardLinks(start.disk, changes, false), ...checkReadOnly(changes)];
  const findings = [...landing.findings, ...marks, ...found.findings];
  if (options.verify !== undefined) notes.push("--verify runs only on a landing: pass it to `txedit apply`");
  notes.push(...refusalNotes(findings, options.force));
  const flawed = flawedPaths(found.findings);
  const { id } = savePlan(workspace.store, rendered, {
    message,
    session,
    replaces,
    flawed,
    warnings: lastingWarnings(findings),
  });
  if (options.check !== undefined)
    notes.push(...(await (await import("../commands/try.ts")).assertPasses(workspace, id, options)));
  collectIfDue(workspace);
  return rendered.result(workspace, { id, notes, findings, impact: found.impact });
}

/** What an edit made, against the view that it started from. */
export interface Made {
  changes: Changeset;
  notes: string[];
  findings: Finding[];
  /** It changes line endings and the like on purpose. */
  isRepair?: boolean;
}

interface Proposal extends Made {
  replaces?: string;
}

export function propose(workspace: Workspace, start: Start, stage: Stage, options: EditOptions): Promise<EditResult> {
  const made = { changes: stage.overlay.changeset(), notes: [...stage.run.notes], findings: [...stage.run.findings] };
  return proposeChanges(workspace, start, made, options);
}

/** The end of every edit: what it made goes through the checks, and becomes a plan or lands. */
export async function proposeChanges(
  workspace: Workspace,
  start: Start,
  made: Made,
  options: EditOptions,
): Promise<EditResult> {
  const { project } = workspace;
  const { draft } = start;
  const notes = [...made.notes];
  let all = draft ? compose(draft.changes, made.changes) : made.changes;
  if (options.format) {
    const formatted = await (await import("./format.ts")).formatChanges(project, all);
    all = formatted.changes;
    notes.push(...formatted.notes);
  }
  if (all.length === 0) return nothingChanged(workspace, { notes, findings: made.findings });
  const chosen = selectParts(project, all, options, notes);
  const { changes } = chosen;
  if (changes !== all) setRestAside(workspace, all, chosen, options, notes);
  const findings = [
    ...(draft?.findings ?? []),
    ...made.findings,
    ...(await checkSuspiciousText(changes)),
    ...(made.isRepair ? [] : checkDamage(changes)),
  ];
  const proposal = { changes, notes, findings, replaces: draft?.id };
  if (!options.apply) return plan(workspace, start, proposal, options);
  const { land } = await import("../land/landing.ts");
  return land(workspace, () => proposal, options);
}
