import path from "node:path";
import { TxError } from "../base/error.ts";
import { ancestorsOf } from "../change/changeset.ts";
import { ABSENT } from "../change/entry.ts";
import type { Location } from "../stage/overlay.ts";
import type { Stage } from "../stage/stage.ts";
import { isInside } from "../tree/root.ts";
import type { Attempt } from "./place/apply-hunks.ts";
import { failureOf } from "./failures.ts";
import type { Section } from "./model.ts";
import { applySection, locateLeaf } from "./sections.ts";

/** The git sections whose source stands where another section writes: swaps, and files that become folders or the reverse. */
function inTheWay(sections: readonly Section[]): Set<Section> {
  const targets = new Set(
    sections.filter(({ action }) => action !== "update" && action !== "delete").map(({ to }) => to),
  );
  const folders = new Set([...targets].flatMap((target) => [...ancestorsOf(target)]));
  const edited = new Set<string>();
  return new Set(
    sections.filter(({ format, action, from, to }) => {
      if (action === "update" || action === "create") edited.add(to);
      const vacates = action === "delete" || (action === "move" && from !== to);
      if (format !== "git" || edited.has(from) || !vacates) return false;
      return targets.has(from) || folders.has(from) || [...ancestorsOf(from)].some((folder) => targets.has(folder));
    }),
  );
}

/** Git keeps no empty folders, so its patches take away those that they empty. */
function removeEmptied(stage: Stage, sections: readonly Section[]): void {
  const { overlay, project } = stage;
  const vacating = sections.filter(
    ({ format, action }) => format === "git" && (action === "delete" || action === "move"),
  );
  const isEmptied = (folder: string): boolean =>
    folder !== project.root &&
    !isInside(folder, stage.run.cwd()) &&
    overlay.entry(folder).kind === "directory" &&
    overlay.list(folder).size === 0;
  for (let folder of new Set(vacating.map(({ from }) => path.dirname(stage.locate(from, false).file)))) {
    for (; isEmptied(folder); folder = path.dirname(folder)) overlay.put(folder, ABSENT);
  }
}

/**
 * Applies the sections of one commit, and returns those that failed. Sections run in turn, each on the result of the last,
 * except that git's copies and moves all start from the tree as it was before the commit.
 */
export function applyCommit(attempt: Attempt, sections: readonly Section[]): Section[] {
  const { stage, failures } = attempt;
  const failed: Section[] = [];
  const tried = (section: Section, work: () => void): void => {
    const known = failures.length;
    try {
      work();
    } catch (error) {
      if (!(error instanceof TxError) || error.code === "LIMIT") throw error;
      failures.push(failureOf(error));
    }
    if (failures.length > known) failed.push(section);
  };
  const sources = new Map<Section, Location>();
  const early = [...inTheWay(sections)].filter(({ from }) => stage.exists(from));
  for (const section of [...sections.filter(({ action, from }) => action === "copy" && stage.exists(from)), ...early]) {
    tried(section, () => {
      if (section.action === "delete") return applySection(attempt, section);
      const source = locateLeaf(stage, section.from);
      sources.set(section, source);
      if (section.action === "move") stage.overlay.put(source.file, ABSENT);
    });
  }
  if (failed.length === 0) removeEmptied(stage, early);
  const settled = new Set([...failed, ...early.filter(({ action }) => action === "delete")]);
  for (const section of sections)
    if (!settled.has(section)) tried(section, () => applySection(attempt, section, sources.get(section)));
  if (failed.length === 0) removeEmptied(stage, sections);
  return failed;
}
