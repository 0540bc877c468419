import path from "node:path";
import { TxError } from "../base/error.ts";
import { shellWord } from "../base/wording.ts";
import type { Stage } from "../stage/stage.ts";
import { isBlobNamed } from "../change/git-binary.ts";
import { isDiff, type Section } from "./model.ts";

export function pathFrom(folder: string, name: string): string {
  return path.isAbsolute(name) ? name : folder + path.sep + name;
}

/** The folder that a patch's paths start from. Git's start at the root, and a model's at the current folder; the files show which this is. */
export function baseFolder(stage: Stage, sections: readonly Section[]): string {
  const cwd = stage.run.cwd();
  const { root } = stage.project;
  const relative = sections.filter(({ from }) => !path.isAbsolute(from));
  if (cwd === root || relative.length === 0 || !isDiff(relative[0]!)) return cwd;
  const existing = relative.filter(({ action }) => action !== "create");
  const isGit = relative.some(({ format }) => format === "git");
  const rootLead = (among: readonly Section[], fits: (file: string, section: Section) => boolean): number => {
    const score = (base: string): number => among.filter((one) => fits(pathFrom(base, one.from), one)).length;
    return score(root) - score(cwd);
  };
  const hasItsHash = (file: string, { oldHash }: Section): boolean => {
    const { entry } = stage.locate(file);
    return oldHash !== undefined && entry.kind === "file" && isBlobNamed(entry.content.bytes, oldHash);
  };
  const lead =
    existing.length > 0
      ? rootLead(existing, (file) => stage.exists(file)) || rootLead(existing, hasItsHash)
      : rootLead(relative, (file) => stage.exists(path.dirname(file)));
  if (lead < 0 || (lead === 0 && !isGit)) return cwd;
  const nothingExists = existing.length > 0 && !existing.some(({ from }) => stage.exists(pathFrom(root, from)));
  const isFromGit = existing.length === 0 && relative.every(({ newHash }) => newHash !== undefined);
  if (lead > 0 || nothingExists || isFromGit) return root;
  const name = (existing[0] ?? relative[0]!).from;
  const local = stage.shown(path.join(cwd, name));
  throw new TxError(
    "AMBIGUOUS",
    `the patch's ${name} could be ${name} at the project's root, or ${local} in the current folder`,
    `For the first, run txedit -C ${shellWord(root)} patch. For the second, write the path as ${local}.`,
  );
}
