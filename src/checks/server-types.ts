// The type errors that a change introduces in the languages that a language server checks.
import { backTo } from "../tree/view.ts";
import path from "node:path";
import { groupBy } from "../base/collections.ts";
import { TxError } from "../base/error.ts";
import { type Finding, findingsFor, WHOLE_PROJECT } from "../base/finding.ts";
import { shortList } from "../base/wording.ts";
import { type Change, type Changeset, comparePaths } from "../change/changeset.ts";
import { introduced, TYPE_ERROR_LIKENESSES } from "../change/introduced.ts";
import { isMissingImport } from "../language/lsp/habits.ts";
import { familyOf, familyInstallHint, servedFamilyOf, serverFor } from "../language/lsp/known-servers.ts";
import { couldNotLoad } from "../language/lsp/load-failure.ts";
import { importersOf, isText, sourcesOf } from "../language/lsp/reached-files.ts";
import type { Asked, ServerProblem, Survey } from "../language/lsp/survey.ts";
import { Stage } from "../stage/stage.ts";
import { DiskTree } from "../tree/disk-tree.ts";
import type { Project } from "../tree/project.ts";

/** The project before and after, and the changes to one family of languages. */
interface Subject {
  readonly before: Stage;
  readonly after: Stage;
  readonly family: string;
  readonly changes: Changeset;
}

export function bearsOnServers({ path: file, before, after }: Change): boolean {
  return servedFamilyOf(file) !== undefined && (before.kind === "file" || after.kind === "file");
}

function incomplete(reason: string, paths: readonly string[]): Finding[] {
  return findingsFor("check-incomplete", [WHOLE_PROJECT], `not fully type-checked: ${shortList(paths)}; ${reason}`);
}

function filesToAsk({ after, family, changes }: Subject, sources: readonly string[]): Asked {
  const changed = changes.map((change) => path.join(after.project.root, change.path));
  const changesSettings = changed.some((file) => familyOf(file) !== family);
  const files = changed.flatMap((file) => {
    if (familyOf(file) === family && isText(after, file)) return file;
    // A server needs some open file to find the package that lost a file, or whose settings changed.
    return sources.find((other) => other.startsWith(path.dirname(file) + path.sep)) ?? sources.slice(0, 1);
  });
  return { files, importers: () => (changesSettings ? sources : importersOf(after, sources, changed)) };
}

/** The old tree is looked at only where the new one has errors. */
async function newErrors(subject: Subject, command: readonly string[], now: Survey): Promise<ServerProblem[]> {
  const { before, after, changes } = subject;
  const { survey } = await import("../language/lsp/survey.ts");
  const origins = new Map(changes.map((change) => [change.path, change.from ?? change.path]));
  const originOf = (file: string): string =>
    path.join(before.project.root, origins.get(after.shown(file)) ?? after.shown(file));
  const suspects = [...now.errors.keys()].map(originOf).filter((file) => isText(before, file));
  const old = suspects.length > 0 ? await survey(before, command, { files: suspects }) : undefined;
  if (old?.loadFailure && !now.loadFailure) {
    const message = `before the change, ${couldNotLoad(command[0]!, old.loadFailure)}, so new errors cannot be told from old`;
    throw new TxError("IO", message, "Run the compiler with --verify.");
  }
  return [...now.errors].flatMap(([file, problems]) => {
    const earlier = old?.errors.get(originOf(file));
    if (!earlier) return problems;
    const oldVersion = { text: before.open(originOf(file)).text, problems: earlier };
    return introduced(oldVersion, { text: after.open(file).text, problems }, TYPE_ERROR_LIKENESSES);
  });
}

/** What the server could not check, or checked without something that it needs. */
function gapsIn({ after, changes }: Subject, server: string, now: Survey, fresh: ServerProblem[]): Finding[] {
  const changed = changes.map((change) => change.path);
  if (now.loadFailure) return incomplete(couldNotLoad(server, now.loadFailure), changed);
  const reasons = new Map([...now.unchecked].map(([file, reason]) => [after.shown(file), reason]));
  const reported = new Set(fresh.filter(isMissingImport).map((problem) => problem.path));
  for (const problem of [...now.errors.values()].flat().filter(isMissingImport)) {
    const isUnsaid = changed.includes(problem.path) && !reported.has(problem.path);
    if (isUnsaid) reasons.set(problem.path, `${server} says "${problem.message}"`);
  }
  const byReason = groupBy([...reasons.keys()], (file) => reasons.get(file)!);
  return [...byReason].flatMap(([reason, files]) => incomplete(reason, files));
}

async function checkFamily(subject: Subject): Promise<Finding[]> {
  const sources = sourcesOf(subject.after, subject.family);
  const asked = filesToAsk(subject, sources);
  if (!asked.files[0]) return [];
  const command = serverFor(asked.files[0]);
  const { survey } = await import("../language/lsp/survey.ts");
  const now = await survey(subject.after, command, asked);
  const fresh = await newErrors(subject, command, now);
  const errors = fresh.map(({ path, line, column, message }): Finding => ({
    code: "type",
    path,
    line,
    column,
    message,
  }));
  errors.sort((a, b) => comparePaths(a.path, b.path) || a.line! - b.line!);
  return [...errors, ...gapsIn(subject, command[0]!, now, fresh)];
}

/** A server that is missing, dies or hangs leaves its files unchecked, and that is said. */
async function checkOrExplain(subject: Subject): Promise<Finding[]> {
  try {
    return await checkFamily(subject);
  } catch (error) {
    if (!(error instanceof TxError)) throw error;
    const advice = `${familyInstallHint(subject.family)} if it is missing, or run the compiler with --verify`;
    const paths = subject.changes.map((change) => change.path);
    return incomplete(`${error.message}. ${advice}`, paths);
  }
}

/** `known` holds the errors that other checkers found. A server's word on one of those lines is left out. */
export async function checkWithServers(
  project: Project,
  changes: Changeset,
  known: readonly Finding[],
): Promise<Finding[]> {
  const served = changes.filter(bearsOnServers);
  if (served.length === 0) return [];
  const disk = new DiskTree(project);
  const cwd = (): string => project.root;
  const before = Stage.on(disk, { cwd, planned: backTo(disk, changes) });
  const after = Stage.on(disk, { cwd, planned: changes.filter((change) => change.after.kind !== "unknown") });
  const found: Finding[] = [];
  for (const [family, own] of groupBy(served, (change) => servedFamilyOf(change.path)!))
    found.push(...(await checkOrExplain({ before, after, family, changes: own })));
  const placeOf = ({ path: file, line }: Finding): string => `${line}:${file}`;
  const taken = new Set(known.filter(({ code }) => code === "type").map(placeOf));
  return found.filter((finding) => !taken.has(placeOf(finding)));
}
