// Imports of the project's own modules that a change leaves pointing at nothing.
import type { Problem } from "../../base/error.ts";
import type { Changeset } from "../../change/changeset.ts";
import { introduced } from "../../change/introduced.ts";
import { Stage } from "../../stage/stage.ts";
import { DiskTree } from "../../tree/disk-tree.ts";
import type { Project } from "../../tree/project.ts";
import { isPython } from "./file-kinds.ts";
import { STAR } from "./import-syntax.ts";
import { isBinding, isWithin, type PythonModule } from "./module.ts";
import { moduleUses } from "./references.ts";
import { PythonTree, stemOf } from "./tree.ts";

/** With one of these, a module may have any name. */
const OPEN_ENDED = [STAR, "__getattr__"];

function lacks(tree: PythonTree, stem: string, name: string): boolean {
  if (name === STAR || /^__\w+__$/.test(name) || !tree.has(stem) || tree.has(`${stem}/${name}`)) return false;
  const file = tree.fileOf(stem);
  if (file === undefined) return true;
  const module = tree.module(file);
  if (module.errorAt !== undefined || [name, ...OPEN_ENDED].some((one) => module.top.bound.has(one))) return false;
  return !module.globalUses.some((use) => use.name === "globals" || (use.name === name && isBinding(use)));
}

/** `earlier` tells a module that has gone from one that is installed elsewhere. */
function brokenIn(tree: PythonTree, earlier: PythonTree, module: PythonModule): Problem[] {
  const { path } = module;
  const problem = (offset: number, message: string): Problem => ({ path, ...module.lines.position(offset), message });
  const isTried = (start: number): boolean => {
    const outer = module.statements.find((statement) => isWithin(statement, { start, end: start }));
    return outer !== undefined && module.opened.text.startsWith("try", outer.codeStart);
  };
  const inImports = module.bindings.flatMap(({ link }) => {
    const written = link.from ?? link.name;
    const found = tree.resolve(written, path) ?? earlier.resolve(written, path);
    if (!found || isTried(link.start)) return [];
    if (!tree.has(found.stem)) return problem(link.start, `No module named \`${written}\``);
    const isMissing = link.from !== undefined && lacks(tree, found.stem, link.name);
    return isMissing ? problem(link.start, `\`${written}\` does not define \`${link.name}\``) : [];
  });
  const inAttributes = moduleUses(tree, module).flatMap(({ stem, use, depth }) => {
    const word = use.attributes[depth];
    if (!word || use.isStore || !lacks(tree, stem, word.name)) return [];
    const written = module.opened.text.slice(use.start, word.start - 1);
    return problem(word.start, `\`${written}\` does not define \`${word.name}\``);
  });
  return [...inImports, ...inAttributes];
}

export function newlyBrokenImports(project: Project, changes: Changeset): Problem[] {
  const base = new DiskTree(project);
  const before = new PythonTree(Stage.on(base));
  const planned = changes.filter((change) => change.after.kind !== "unknown");
  const after = new PythonTree(Stage.on(base, { planned }));
  const changed = changes.map(({ path }) => path).filter(isPython);
  const origins = new Map(changes.map(({ path, from = path }) => [path, from]));
  const suspects = new Set([
    ...changed.filter((path) => after.files.has(path)).map((path) => after.module(path)),
    ...changed.filter((path) => before.files.has(path)).flatMap((path) => after.modulesNear(stemOf(path))),
  ]);
  return [...suspects].flatMap((module) => {
    const problems = brokenIn(after, before, module);
    const origin = origins.get(module.path) ?? module.path;
    if (problems.length === 0 || !before.files.has(origin)) return problems;
    const old = before.module(origin);
    const earlier = { text: old.opened.text, problems: brokenIn(before, before, old) };
    return introduced(earlier, { text: module.opened.text, problems }, [["message"]]);
  });
}
