import { count, shortList } from "../../base/wording.ts";
import { type Changeset, select, significant } from "../../change/changeset.ts";
import { unseenChanges } from "../../checks/damage.ts";
import { readOnlyEdits } from "../../land/prepare.ts";
import type { Stage } from "../../stage/stage.ts";
import { suspiciousText } from "../../checks/suspicious-text.ts";
import { packChanges } from "../../store/stored-changes.ts";
import { collectIfDue } from "../upkeep/auto-gc.ts";
import { filterChanges } from "../filter.ts";
import { land } from "../land/landing.ts";
import type { EditOptions } from "../options.ts";
import { savePlan } from "../land/plans.ts";
import { Described, type EditResult, nothingChanged, showCommand } from "../result.ts";
import { review } from "../../checks/review.ts";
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
  const rest = new Described(
    select(all, (path) => !taken.has(path)),
    {},
  );
  if (rest.changes.length === 0) return;
  notes.push(
    `${count(rest.diffs.length, "other file")} left out (to land that too: txedit apply ${savePlan(workspace.store, rest, { message, session }).id})`,
  );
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
  if (all.length === 0) return nothingChanged(workspace, notes);
  const changes = filterChanges(project, all, options, notes);
  if (changes !== all) setRestAside(workspace, all, changes, options, notes);
  notes.push(...suspiciousText(changes), ...unseenChanges(changes));
  if (options.apply) return land(workspace, () => ({ changes, notes }), options);

  if (options.verify !== undefined) notes.push("--verify runs only on a landing: pass it to `txedit apply`");
  const readOnly = readOnlyEdits(changes);
  if (readOnly.length > 0)
    notes.push(`read-only, so landing will be refused until it is made writable: ${shortList(readOnly)}`);
  const [found] = await Promise.all([review(project, changes, options), packChanges(changes)]);
  const described = new Described(changes, options);
  const { id } = savePlan(workspace.store, described, {
    message: options.message,
    session: options.session,
    flawed: found.syntax.map(({ path }) => path),
  });
  collectIfDue(workspace);
  return described.result(workspace, { id, notes }, showCommand(id), found);
}
