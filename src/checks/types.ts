import type { Problem } from "../base/error.ts";
import type { Changeset } from "../change/changeset.ts";
import type { Project } from "../tree/project.ts";
import { isCompilerInput } from "../language/js/compiler/sources.ts";

/** The type errors that the changes introduce anywhere in the project. Their `before` is what is on disk now; nothing is written. */
export async function typeProblems(
  project: Project,
  changes: Changeset,
): Promise<{ problems: Problem[]; notes: string[] }> {
  if (changes.length === 0) return { problems: [], notes: [] };
  if (
    !changes.some(
      ({ path, before, after }) => isCompilerInput(path) || before.kind === "symlink" || after.kind === "symlink",
    )
  ) {
    return { problems: [], notes: ["no types were checked: the change touches no TypeScript, JavaScript or JSON"] };
  }
  const { introducedProblems } = await import("../language/js/compiler/diagnostics.ts");
  return introducedProblems(project, changes);
}
