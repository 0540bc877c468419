import { backTo } from "../../../tree/view.ts";
import type * as Native from "typescript/sync";
import { groupBy } from "../../../base/collections.ts";
import type { Problem } from "../../../base/error.ts";
import { clip } from "../../../base/wording.ts";
import type { Changeset } from "../../../change/changeset.ts";
import { introduced, TYPE_ERROR_LIKENESSES } from "../../../change/introduced.ts";
import { DiskTree } from "../../../tree/disk-tree.ts";
import { Overlay } from "../../../stage/overlay.ts";
import { LineIndex } from "../../../text/lines.ts";
import type { Project } from "../../../tree/project.ts";
import { isJavaScript, isSource } from "../file-kinds.ts";
import { sourceRedirects } from "./redirects.ts";
import { type Config, type Group, Layout } from "./layout.ts";
import { NativeCompiler, nativePackage } from "./native.ts";
import { checkingOptions } from "./options.ts";
import { compilerPath, isInstalled, textAt } from "./sources.ts";

/** "No inputs were found", and "The 'files' list is empty": normal for a config that others only extend. */
const EMPTY_CONFIG_CODES = [18003, 18002];
/** A config's `files` or `types` names something missing. Other option errors concern output or TypeScript 7. */
const MISSING_INPUT_CODES = [6053, 2688];
/** A mismatch of deep types is explained over many lines, and the first few say what to do. */
const MESSAGE_LENGTH = 300;

/** Its path is absolute, and its kind is its code and column. */
type TypeProblem = Problem & { kind: string };

function messageOf({ text, messageChain }: Native.Diagnostic): string {
  return messageChain?.[0] ? `${text} ${messageOf(messageChain[0])}` : text;
}

function problemsIn(layout: Layout, path: string, diagnostics: readonly Native.Diagnostic[]): TypeProblem[] {
  const lines = new LineIndex(textAt(layout.overlay, path) ?? "");
  return diagnostics
    .filter(({ category }) => category === nativePackage().DiagnosticCategory.Error)
    .map((diagnostic) => {
      const { code, pos } = diagnostic;
      const { line, column } = lines.position(pos);
      return { path, line, column, kind: `${code} ${column}`, message: `TS${code}: ${messageOf(diagnostic)}` };
    });
}

function configProblems({ root }: Layout, { file }: Config, errors: Config["errors"]): TypeProblem[] {
  return errors.map(({ code, text }) => {
    const message = `TS${code}: ${text.replaceAll(`${root}/`, "")}`;
    return { path: file, line: 1, column: 1, kind: `${code}`, message };
  });
}

function rootsOf({ config, files }: Group): string[] {
  return config ? [...config.fileNames] : files.filter((file) => !isJavaScript(file));
}

function checkProgram(layout: Layout, program: Native.Program, { config }: Group, files: Set<string>): TypeProblem[] {
  const missing = program
    .getProgramDiagnostics()
    .filter(({ code, fileName }) => !fileName && MISSING_INPUT_CODES.includes(code));
  const inConfig = config ? configProblems(layout, config, missing) : [];
  if (files.size === 0) return inConfig;
  // Asked for everything, the compiler checks in parallel. Asked for a list, it goes file by file.
  const own = program.getSourceFileNames().filter((file) => !isInstalled(layout.root, file));
  const scope = files.size * 2 > own.length ? undefined : [...files];
  const diagnostics = [
    ...program.getSyntacticDiagnostics(scope),
    ...program.getSemanticDiagnostics(scope),
    ...(checkingOptions(layout, config).declaration ? program.getDeclarationDiagnostics(scope) : []),
  ];
  const byFile = [...groupBy(diagnostics, ({ fileName }) => fileName ?? "")].filter(([file]) => files.has(file));
  return [...inConfig, ...byFile.flatMap(([file, found]) => problemsIn(layout, file, found))];
}

/** Checks the files that `choose` picks from each program. A file in several is judged by its own config. */
function check(
  layout: Layout,
  compiler: NativeCompiler,
  candidates: readonly Group[],
  choose: (held: readonly string[]) => readonly string[],
): TypeProblem[] {
  const groups = candidates.filter((group) => rootsOf(group).length > 0);
  const redirects = sourceRedirects(layout);
  const requests = groups.map((group) => ({
    rootFiles: rootsOf(group),
    options: checkingOptions(layout, group.config),
  }));
  const problems = compiler.programs(requests, redirects).flatMap((program, index) => {
    const isJudgedHere = (file: string): boolean => {
      const owner = layout.groupOf(file);
      const isOthers = owner !== groups[index] && owner?.config?.fileNames.has(file);
      return !isOthers && !isInstalled(layout.root, file) && !redirects.files.has(file);
    };
    const files = new Set(choose(program.getSourceFileNames()).filter(isJudgedHere));
    return checkProgram(layout, program, groups[index]!, files);
  });
  const inConfigs = layout.configs.flatMap((config) => {
    const errors = config.errors.filter(({ code }) => !EMPTY_CONFIG_CODES.includes(code));
    return configProblems(layout, config, errors);
  });
  return [...inConfigs, ...new Map(problems.map((problem) => [JSON.stringify(problem), problem])).values()];
}

/** The problems of every program that the changes bear on, and the changed sources that no program holds. */
function problemsAfter(after: Overlay, changes: Changeset): { found: TypeProblem[]; unseen: string[] } {
  const root = compilerPath(after.project.root);
  const changed = new Set(changes.map(({ path }) => `${root}/${path}`));
  // Only an edit to a source is sure to show as a changed file in each program that it bears on.
  const mayReachAll = changes.some(
    (change) => change.path.endsWith(".json") || (change.before.kind !== "absent" && change.after.kind !== "file"),
  );
  const sources = changes.filter((change) => change.after.kind === "file" && isSource(change.path));
  const unseen = new Map(sources.map(({ path }) => [`${root}/${path}`, path]));
  const found = NativeCompiler.use(after, (compiler) => {
    const layout = new Layout(after, compiler);
    return check(layout, compiler, layout.groups, (held) => {
      for (const file of held) unseen.delete(file);
      return mayReachAll || held.some((file) => changed.has(file)) ? held : [];
    });
  });
  return { found, unseen: [...unseen.values()] };
}

function problemsBefore(before: Overlay, suspects: ReadonlySet<string>): TypeProblem[] {
  if (suspects.size === 0) return [];
  return NativeCompiler.use(before, (compiler) => {
    const layout = new Layout(before, compiler);
    // A file that its config does not list may have been reached from any program.
    const isAnywhere = [...suspects].some((file) => layout.groupOf(file)?.config?.fileNames.has(file) === false);
    const holdsSuspect = ({ config, files }: Group): boolean =>
      isAnywhere || suspects.has(config?.file ?? "") || files.some((file) => suspects.has(file));
    const groups = layout.groups.filter(holdsSuspect);
    return check(layout, compiler, groups, (held) => held.filter((file) => suspects.has(file)));
  });
}

/** The type errors that the changes bring in, and the changed sources that no tsconfig includes. */
export function introducedProblems(project: Project, changes: Changeset): { problems: Problem[]; unseen: string[] } {
  const root = compilerPath(project.root);
  const before = new Overlay(new DiskTree(project));
  const after = new Overlay(before.base);
  const located = (file: string): string => before.locate(`${root}/${file}`, false).file;
  for (const change of changes) if (change.after.kind !== "unknown") after.put(located(change.path), change.after);
  for (const change of backTo(before.base, changes)) before.put(located(change.path), change.after);
  const { found, unseen } = problemsAfter(after, changes);
  const origins = new Map(changes.map(({ path, from = path }) => [`${root}/${path}`, `${root}/${from}`]));
  const originOf = (file: string): string => origins.get(file) ?? file;
  const suspects = new Set(found.map(({ path }) => originOf(path)));
  const old = groupBy(problemsBefore(before, suspects), ({ path }) => path);
  const fresh = [...groupBy(found, ({ path }) => path)].flatMap(([file, problems]) => {
    const earlier = { text: textAt(before, originOf(file)) ?? "", problems: old.get(originOf(file)) ?? [] };
    return introduced(earlier, { text: textAt(after, file) ?? "", problems }, TYPE_ERROR_LIKENESSES);
  });
  const problems = fresh.map(({ path, line, column, message }) => ({
    path: path.slice(root.length + 1),
    line,
    column,
    message: clip(message, MESSAGE_LENGTH),
  }));
  return { problems, unseen };
}
