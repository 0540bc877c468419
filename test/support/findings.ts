import { notesOf, pathsWithCode, problemsOf } from "../../src/base/finding.ts";
import { checkSyntax } from "../../src/checks/syntax.ts";
import { checkTypes } from "../../src/checks/types.ts";

/** The gate's findings as a result shows them, without the note that repeats `unchecked`. */
export async function gateResult(changes) {
  const findings = await checkSyntax(changes);
  return {
    problems: problemsOf(findings),
    unchecked: pathsWithCode(findings, "unchecked"),
    notes: notesOf(findings.filter(({ code }) => code !== "unchecked")),
  };
}

export async function typeProblems(project, changes) {
  const findings = await checkTypes(project, changes);
  return { problems: problemsOf(findings), notes: notesOf(findings) };
}
