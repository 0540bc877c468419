// The Python half of --typecheck that needs nothing installed: names that a change leaves undefined.
import type * as Ruff from "@astral-sh/ruff-wasm-nodejs";
import type { Problem } from "../../base/error.ts";
import { loadPackage } from "../../base/packages.ts";
import type { Changeset } from "../../change/changeset.ts";
import type { Entry } from "../../change/entry.ts";
import { introduced, type Likeness } from "../../change/introduced.ts";
import type { Project } from "../../tree/project.ts";
import { newlyBrokenImports } from "./broken-imports.ts";
import { isPackageFile, isPython } from "./file-kinds.ts";

/** A name that is not defined, one that `__all__` lists in vain, and a local that is read before it is set. */
const RULES = ["F821", "F822", "F823"];
const LIKENESSES: Likeness[] = [["place", "message"], ["lineText", "message"], ["message"]];

let linter: Ruff.Workspace | undefined;

function startLinter(): Ruff.Workspace {
  const { Workspace, PositionEncoding } = loadPackage<typeof Ruff>("@astral-sh/ruff-wasm-nodejs");
  return new Workspace({ "target-version": "py314", lint: { select: RULES } }, PositionEncoding.Utf16);
}

function undefinedIn(path: string, text: string): Problem[] {
  // A package's `__all__` may list its modules, and the linter is not told which file it reads.
  const rules = isPackageFile(path) ? RULES.filter((rule) => rule !== "F822") : RULES;
  const found = (linter ??= startLinter()).check(text.toWellFormed()) as Ruff.Diagnostic[];
  return found
    .filter(({ code, message }) => rules.includes(code ?? "") && !message.includes("`__path__`"))
    .map(({ code, message, start_location: { row, column } }) => {
      return { path, line: row, column, message: `${code}: ${message}` };
    });
}

function textOf(entry: Entry): string {
  return entry.kind === "file" && !entry.content.isBinary ? entry.content.decoded.text : "";
}

/** The undefined names that the changes bring into the files that they touch, and into their importers. */
export function newUndefinedNames(project: Project, changes: Changeset): Problem[] {
  const oldEntries = new Map(changes.map(({ path, before }) => [path, before]));
  const inChanged = changes
    .filter(({ path, after }) => isPython(path) && after.kind === "file")
    .flatMap(({ path, from = path, before, after }) => {
      const text = textOf(after);
      const problems = undefinedIn(path, text);
      if (problems.length === 0) return [];
      const old = textOf(oldEntries.get(from) ?? before);
      return introduced({ text: old, problems: undefinedIn(from, old) }, { text, problems }, LIKENESSES);
    });
  const found = [...inChanged, ...newlyBrokenImports(project, changes)];
  return found.map(({ path, line, column, message }) => ({ path, line, column, message }));
}
