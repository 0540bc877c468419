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
  const [cwd, root] = [stage.run.cwd(), stage.project.root];
  const relative = sections.filter(({ from }) => !path.isAbsolute(from));
  if (cwd === root || relative.length === 0 || !isDiff(relative[0]!)) return cwd;
  const existing = relative.filter(({ action }) => action !== "create");
  const isGit = relative.some(({ format }) => format === "git");
  const tests: ((base: string) => number)[] = [
    (base) => existing.filter(({ from }) => stage.exists(pathFrom(base, from))).length,
    (base) =>
      existing.filter(({ from, oldHash }) => {
        const { entry } = stage.locate(pathFrom(base, from));
        return oldHash !== undefined && entry.kind === "file" && isBlobNamed(entry.content.bytes, oldHash);
      }).length,
    (base) =>
      existing.length > 0 ? 0 : relative.filter(({ to }) => stage.exists(path.dirname(pathFrom(base, to)))).length,
  ];
  const lead = tests.reduce((found, test) => found || test(root) - test(cwd), 0);
  if (lead < 0 || (lead === 0 && !isGit)) return cwd;
  const nothingExists = existing.length > 0 && tests[0]!(root) === 0;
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
