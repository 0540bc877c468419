import type * as Native from "typescript/sync";
import type { Problem } from "../../../base/error.ts";
import { clip, shortList } from "../../../base/wording.ts";
import { type Changeset, movesOf } from "../../../change/changeset.ts";
import { DiskTree } from "../../../tree/disk-tree.ts";
import { Overlay } from "../../../stage/overlay.ts";
import { LineIndex } from "../../../text/lines.ts";
import type { Project } from "../../../tree/project.ts";
import { sourceRedirects } from "./redirects.ts";
import { type Config, type Group, Layout } from "./layout.ts";
import { NativeCompiler, nativePackage } from "./native.ts";
import { checkingOptions } from "./options.ts";
import { compilerPath, isInstalled, isJavaScript, isSource, textAt } from "./sources.ts";

/** "No inputs were found", and "The 'files' list is empty": normal for a config that others only extend. */
const EMPTY_CONFIG_CODES = [18003, 18002];
/** A config's `files` or `types` names something that is not there. Other errors about options concern output, or TypeScript 7 alone. */
const MISSING_INPUT_CODES = [6053, 2688];
/** A mismatch of deep types is explained over many lines, and the first few say what to do. */
const MESSAGE_LENGTH = 300;

interface TypeProblem extends Problem {
  code: number;
  lineText: string;
}

function messageOf({ text, messageChain }: Native.Diagnostic): string {
  return messageChain?.[0] ? `${text} ${messageOf(messageChain[0])}` : text;
}

function problemsIn(layout: Layout, diagnostics: readonly Native.Diagnostic[]): TypeProblem[] {
  const indexes = new Map<string, LineIndex>();
  return diagnostics.flatMap((diagnostic) => {
    const { fileName, category, code, pos } = diagnostic;
    if (fileName === undefined || category !== nativePackage().DiagnosticCategory.Error) return [];
    const lines = indexes.get(fileName) ?? new LineIndex(textAt(layout.overlay, fileName) ?? "");
    indexes.set(fileName, lines);
    const { line, column } = lines.position(pos);
    const path = fileName.slice(layout.root.length + 1);
    return [
      { path, line, column, code, message: `TS${code}: ${messageOf(diagnostic)}`, lineText: lines.text(line).trim() },
    ];
  });
}

function configProblems({ root }: Layout, { file }: Config, errors: Config["errors"]): TypeProblem[] {
  return errors.map(({ code, text }) => ({
    path: file.slice(root.length + 1),
    line: 1,
    column: 1,
    code,
    message: `TS${code}: ${text.replaceAll(`${root}/`, "")}`,
    lineText: "",
  }));
}

function rootsOf({ config, files }: Group): string[] {
  return config ? [...config.fileNames] : files.filter((file) => !isJavaScript(file));
}

/** Checks the files that `choose` picks from each program. A file that several programs hold is judged by its own config. */
function check(
  layout: Layout,
  compiler: NativeCompiler,
  groups: readonly Group[],
  choose: (held: string[]) => string[],
): TypeProblem[] {
  const redirects = sourceRedirects(layout);
  const requests = groups.map((group) => ({
    rootFiles: rootsOf(group),
    options: checkingOptions(layout, group.config),
  }));
  const problems = compiler.programs(requests, redirects).flatMap((program, index) => {
    const isJudgedHere = (file: string): boolean => {
      const owner = layout.groupOf(file);
      return (
        !isInstalled(layout.root, file) &&
        !redirects.files.has(file) &&
        (owner === groups[index] || !owner?.config?.fileNames.has(file))
      );
    };
    const held = program.getSourceFileNames();
    const files = new Set(choose([...held]).filter(isJudgedHere));
    const { config } = groups[index]!;
    const missing = config
      ? configProblems(
          layout,
          config,
          program
            .getProgramDiagnostics()
            .filter(({ code, fileName }) => !fileName && MISSING_INPUT_CODES.includes(code)),
        )
      : [];
    if (files.size === 0) return missing;
    // Asked for everything, the compiler checks in parallel. Asked for a list, it goes file by file.
    const scope =
      files.size * 2 > held.filter((file) => !isInstalled(layout.root, file)).length ? undefined : [...files];
    const diagnostics = [
      ...program.getSyntacticDiagnostics(scope),
      ...program.getSemanticDiagnostics(scope),
      ...(requests[index]!.options.declaration ? program.getDeclarationDiagnostics(scope) : []),
    ];
    return [
      ...missing,
      ...problemsIn(
        layout,
        diagnostics.filter(({ fileName }) => fileName !== undefined && files.has(fileName)),
      ),
    ];
  });
  const inConfigs = layout.configs.flatMap((config) =>
    configProblems(
      layout,
      config,
      config.errors.filter(({ code }) => !EMPTY_CONFIG_CODES.includes(code)),
    ),
  );
  return [...inConfigs, ...new Map(problems.map((problem) => [JSON.stringify(problem), problem])).values()];
}

/** Each old problem excuses one new problem: the same one, or one that an edit has only moved or reworded. */
function withoutOld(problems: TypeProblem[], old: TypeProblem[]): TypeProblem[] {
  const likenesses: (keyof TypeProblem)[][] = [
    ["message", "lineText", "line"],
    ["message", "lineText"],
    ["message"],
    ["lineText", "column"],
  ];
  for (const likeness of likenesses) {
    const keyOf = (problem: TypeProblem): string =>
      JSON.stringify([problem.path, problem.code, ...likeness.map((field) => problem[field])]);
    const unused = new Map<string, TypeProblem[]>();
    for (const problem of old)
      (unused.get(keyOf(problem)) ?? unused.set(keyOf(problem), []).get(keyOf(problem))!).push(problem);
    problems = problems.filter((problem) => unused.get(keyOf(problem))?.pop() === undefined);
    old = [...unused.values()].flat();
  }
  return problems;
}

export function introducedProblems(project: Project, changes: Changeset): { problems: Problem[]; notes: string[] } {
  const disk = new DiskTree(project);
  const root = compilerPath(project.root);
  const [before, after] = [new Overlay(disk), new Overlay(disk)];
  for (const change of changes)
    if (change.after.kind !== "unknown") after.put(before.locate(`${root}/${change.path}`, false).file, change.after);
  const changed = new Set(changes.map(({ path }) => `${root}/${path}`));
  // Only an edit to a source is sure to show as a changed file in each program that it bears on.
  const mayReachAll = changes.some(
    (change) => change.path.endsWith(".json") || (change.before.kind !== "absent" && change.after.kind !== "file"),
  );

  const seen = new Set<string>();
  const { found, notes } = NativeCompiler.use(after, (compiler) => {
    const layout = new Layout(after, compiler);
    const problems = check(
      layout,
      compiler,
      layout.groups.filter((group) => rootsOf(group).length > 0),
      (held) => {
        for (const file of held) seen.add(file);
        return mayReachAll || held.some((file) => changed.has(file)) ? held : [];
      },
    );
    const unseen = changes.filter(
      (change) => change.after.kind === "file" && isSource(change.path) && !seen.has(`${root}/${change.path}`),
    );
    return {
      found: problems,
      notes:
        unseen.length > 0
          ? [`not type-checked, since no tsconfig includes them: ${shortList(unseen.map(({ path }) => path))}`]
          : [],
    };
  });
  if (found.length === 0) return { problems: [], notes };

  const moves = movesOf(changes);
  const origins = new Map([...moves].map(([from, to]) => [to, from]));
  const suspects = new Set(found.map(({ path }) => `${root}/${origins.get(path) ?? path}`));
  const old = NativeCompiler.use(before, (compiler) => {
    const layout = new Layout(before, compiler);
    // A file that its config does not list may have been reached from any program.
    const isAnywhere = [...suspects].some((file) => layout.groupOf(file)?.config?.fileNames.has(file) === false);
    const holdsSuspect = ({ config, files }: Group): boolean =>
      isAnywhere || suspects.has(config?.file ?? "") || files.some((file) => suspects.has(file));
    const groups = layout.groups.filter((group) => rootsOf(group).length > 0 && holdsSuspect(group));
    return check(layout, compiler, groups, (held) => held.filter((file) => suspects.has(file)));
  });
  const fresh = withoutOld(
    found,
    old.map((problem) => ({ ...problem, path: moves.get(problem.path) ?? problem.path })),
  );
  return {
    problems: fresh.map(({ path, line, column, message }) => ({
      path,
      line,
      column,
      message: clip(message, MESSAGE_LENGTH),
    })),
    notes,
  };
}
