import { type Finding, findingsFor, WHOLE_PROJECT } from "../base/finding.ts";
import { shortList } from "../base/wording.ts";
import type { Change, Changeset } from "../change/changeset.ts";
import { isCompilerInput } from "../language/js/compiler/sources.ts";
import { isPython } from "../language/python/file-kinds.ts";
import type { Project } from "../tree/project.ts";
import { bearsOnServers, checkWithServers } from "./server-types.ts";

const NOTHING_TO_CHECK =
  "no types were checked: the change touches no TypeScript, JavaScript, JSON, Python, Go, Rust or C";

function bearsOnTypes({ path, before, after }: Change): boolean {
  return isCompilerInput(path) || before.kind === "symlink" || after.kind === "symlink";
}

function incomplete(message: string): Finding[] {
  return findingsFor("check-incomplete", [WHOLE_PROJECT], message);
}

async function checkPythonNames(project: Project, changes: Changeset): Promise<Finding[]> {
  if (!changes.some(({ path }) => isPython(path))) return [];
  const { newUndefinedNames } = await import("../language/python/undefined-names.ts");
  return newUndefinedNames(project, changes).map((problem): Finding => ({ code: "type", ...problem }));
}

/** The type errors that the changes introduce anywhere in the project. */
export async function checkTypes(project: Project, changes: Changeset): Promise<Finding[]> {
  if (changes.length === 0) return [];
  const inPython = await checkPythonNames(project, changes);
  const inOthers = [...inPython, ...(await checkWithServers(project, changes, inPython))];
  if (!changes.some(bearsOnTypes)) return changes.some(bearsOnServers) ? inOthers : incomplete(NOTHING_TO_CHECK);
  const { introducedProblems } = await import("../language/js/compiler/diagnostics.ts");
  const { problems, unseen } = introducedProblems(project, changes);
  const findings = [...problems.map((problem): Finding => ({ code: "type", ...problem })), ...inOthers];
  if (unseen.length === 0) return findings;
  return [...findings, ...incomplete(`not type-checked, since no tsconfig includes them: ${shortList(unseen)}`)];
}
