import { TxError } from "../../base/error.ts";
import { type Finding, pathsWithCode } from "../../base/finding.ts";
import { count, printable } from "../../base/wording.ts";
import { type Changeset, select } from "../../change/changeset.ts";
import { checkHardLinks, checkReadOnly } from "../../checks/file-marks.ts";
import { type Review, review, tooLargeToCheck } from "../../checks/review.ts";
import { type Conflict, prepare, type Prepared, type PrepareOptions } from "../../land/prepare.ts";
import { mergerFor } from "../../language/merge/merger.ts";
import type { LandingKind, Step, StepPart } from "../../store/steps.ts";
import type { Project } from "../../tree/project.ts";
import type { HunkContext } from "../hunk-choice.ts";
import type { ApplyOptions } from "../options.ts";
import { notesOn } from "../result.ts";
import type { PlanFields } from "./plans.ts";

/** What is to be landed, and where it comes from. Apply, undo, redo and restore differ only in this. */
export interface Landing extends Omit<PrepareOptions, "onConflict" | "mergerFor"> {
  /** Only what was selected. */
  changes: Changeset;
  /** The id that the user gave. Without one, the result carries the landing's own. */
  id?: string;
  /** The command that lands this, for hints, such as "txedit apply 3fa9c21e". */
  command?: string;
  message?: string;
  source?: string;
  /** The plan that this goes on from. */
  replaces?: string;
  reverses?: Step;
  /** The snapshot that a restore goes back to. */
  restores?: string;
  /** Paths that this answers for besides its own. */
  covers?: readonly string[];
  /** The files of which this holds only some hunks. */
  parts?: StepPart[];
  hunkContext?: HunkContext;
  /** Set when the changes are not the very ones of the step that `reverses` or `source` names. */
  isSecondHand?: boolean;
  /** Set when the changes have been through the syntax gate: the paths where it found problems. */
  flawed?: readonly string[];
  /** What its plan remembers. A dry run tells it again. */
  warnings?: readonly Finding[];
  /** A person has seen the very result, so a merge that needs a look has had it. */
  isPreviewed?: boolean;
  notes?: readonly string[];
  findings?: readonly Finding[];
}

const SHOWN_CONFLICTS = 5;
const POLICY_HINTS = {
  markers: ", =markers (write both sides)",
  overwrite: " or =overwrite (drop the disk's side)",
  neither: ", or again once what is in the way has been moved",
};

/** The changes that the gate has not passed as they are now. Conflict markers are asked for, so they pass. */
export function stillToGate(changes: Changeset, flawed?: readonly string[], met: readonly Finding[] = []): Changeset {
  const marked = new Set(pathsWithCode(met, "marked"));
  if (!flawed && marked.size === 0) return changes;
  const unseen = flawed && new Set([...flawed, ...pathsWithCode(met, "merged", "followed")]);
  return select(changes, (path) => !marked.has(path) && (unseen?.has(path) ?? true));
}

/** A landing that has been held against the disk. It has written nothing, and added nothing to the history. */
export class PendingLanding {
  readonly landing: Landing;
  readonly options: ApplyOptions;
  readonly prepared: Prepared;
  readonly #project: Project;

  constructor(project: Project, landing: Landing, options: ApplyOptions) {
    this.#project = project;
    this.landing = landing;
    this.options = options;
    this.prepared = prepare(project, landing.changes, { ...landing, onConflict: options.onConflict, mergerFor });
  }

  get kind(): LandingKind {
    const { reverses, restores } = this.landing;
    if (reverses) return reverses.kind === "undo" ? "redo" : "undo";
    return restores === undefined ? "apply" : "restore";
  }

  /** It puts back what was there before, so neither syntax nor a read-only mark stops it. */
  get takesBack(): boolean {
    return this.kind !== "apply";
  }

  /** What is known before any check has run. */
  get findings(): Finding[] {
    return [...(this.landing.findings ?? []), ...this.prepared.findings];
  }

  /** The paths that it answers for. */
  get covers(): string[] {
    const written = new Set(this.prepared.changes.map(({ path }) => path));
    const all = new Set([...this.prepared.covers, ...(this.landing.covers ?? [])]);
    return [...all].filter((path) => written.has(path) || !this.landing.landed?.has(path));
  }

  /** What its step, or a plan that stands in for it, records. */
  get fields(): PlanFields {
    const { landing, options, covers } = this;
    const written = new Set(this.prepared.changes.map(({ path }) => path));
    const coversJustItsWrites = covers.length === written.size && covers.every((path) => written.has(path));
    return {
      message: options.message ?? landing.message,
      session: options.session,
      source: landing.source,
      replaces: landing.replaces,
      reverses: landing.reverses?.id,
      restores: landing.restores,
      covers: coversJustItsWrites ? undefined : covers,
      parts: landing.parts,
    };
  }

  /** Runs the checks. `shown` may add the changes that were wanted where there is a conflict. */
  async check(shown: Changeset = this.prepared.changes): Promise<Review> {
    const { kind, options, takesBack } = this;
    const { changes, disk, findings: met } = this.prepared;
    const skipped = takesBack ? tooLargeToCheck(changes) : [];
    const isChecked = skipped.length === 0;
    // A dry run is read to decide on, so it also names the files that the gate could not check the first time.
    const flawed = options.dryRun ? undefined : this.landing.flawed;
    const found = await review(this.#project, shown, {
      gated: isChecked ? stillToGate(changes, flawed, met) : [],
      typecheck: options.typecheck,
      impact: options.impact ?? (isChecked && (kind === "undo" || kind === "restore")),
      onlyWarns: takesBack || options.force,
    });
    const marks = [...checkHardLinks(disk, changes, !options.dryRun), ...(takesBack ? [] : checkReadOnly(changes))];
    const remembered = options.dryRun ? (this.landing.warnings ?? []) : [];
    const warnings = remembered.filter(({ code }) => code !== "earlier-type" || !options.typecheck);
    return { ...found, findings: [...this.findings, ...warnings, ...marks, ...skipped, ...found.findings] };
  }

  /** For conflicts that only the user can settle. `command` lands the same changes again. */
  blockedError(conflicts: readonly Conflict[], command: string): TxError {
    const allows = (policy: "markers" | "overwrite"): boolean =>
      conflicts.every(({ policies }) => policies.includes(policy));
    const others =
      (allows("markers") ? POLICY_HINTS.markers : "") + POLICY_HINTS[allows("overwrite") ? "overwrite" : "neither"];
    const skip = `run \`${command}\` with --on-conflict=skip (leave those files)`;
    // A policy acts on the files that would merge as well, so they are named too.
    const all = [...conflicts, ...this.prepared.conflicts.filter(({ mergeable }) => mergeable)];
    return this.#conflictError(all, `Make the edit afresh on the files as they are now, or ${skip}${others}.`);
  }

  /** For merges that need a look. `id` is the plan that holds their result. */
  mergedError(id: string): TxError {
    const { conflicts } = this.prepared;
    const steps = `the merged result with \`txedit show ${id}\`, then land it with \`txedit apply ${id}\``;
    const hint = conflicts.every(({ policies }) => policies.includes("merge"))
      ? `Review ${steps}. --on-conflict=merge lands such a merge at once.`
      : `Make the edit afresh on the files as they are now. Or review ${steps}, and take one duplicate out afterwards.`;
    return this.#conflictError(conflicts, hint, id);
  }

  #conflictError(conflicts: readonly Conflict[], hint: string, id?: string): TxError {
    const listed = conflicts.slice(0, SHOWN_CONFLICTS).map(({ path, reason }) => `${printable(path)}: ${reason}`);
    if (conflicts.length > SHOWN_CONFLICTS) listed.push(`and ${conflicts.length - SHOWN_CONFLICTS} more`);
    return new TxError(
      "CONFLICT",
      `${count(conflicts.length, "file")} changed on disk meanwhile; nothing was written\n${listed.join("\n")}`,
      hint,
      { ...(id && { id }), paths: conflicts.map(({ path }) => path), notes: notesOn(this.landing) },
    );
  }
}
