import { isUtf8 } from "node:buffer";
import { setMaxListeners } from "node:events";
import os from "node:os";
import path from "node:path";
import { disk } from "../../base/disk.ts";
import { forEachOverlapping } from "../../base/collections.ts";
import { type ErrorCode, TxError } from "../../base/error.ts";
import { Child, type Ending } from "../../base/programs.ts";
import { STDERR, STDOUT } from "../../base/terminal.ts";
import { byteSize, clip, count, printable, printableLines, shortList } from "../../base/wording.ts";
import { type Changeset, filePairs, toChangeset } from "../../change/changeset.ts";
import { Content } from "../../change/content.ts";
import type { FileEntry } from "../../change/entry.ts";
import { interrupted } from "../../store/lock.ts";
import { assertEncodable, BOM, decodeExactly, type Encoding } from "../../text/encoding.ts";
import { uniformEnding } from "../../text/lines.ts";
import { lstatIfPresent } from "../../tree/disk-entry.ts";
import { globMatcher } from "../../tree/glob-matcher.ts";
import type { Project } from "../../tree/project.ts";

/** Long enough for a cold JVM on a busy machine. A shorter `timeout` setting wins. */
const MAX_SECONDS_A_FILE = 60;
const MAX_QUOTED_CHARACTERS = 2000;
const COMMAND_NOT_FOUND = 127;
const FILE_VARIABLE = "TXEDIT_FILE";
const INTERRUPTS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const EXAMPLE = '"prettier --stdin-filepath {file}"';
const MUST_BE_A_FILTER = `In txedit.json, give a command that reads standard input and prints the result, such as ${EXAMPLE}.`;
const isWindows = process.platform === "win32";

interface Job {
  readonly path: string;
  readonly entry: FileEntry;
  readonly command: string;
}

interface Outcome extends Ending {
  stdout: Buffer;
  stderr: Buffer;
  isTooLong: boolean;
  hasReadInput: boolean;
}

/** What a formatter did wrong, as the end of a sentence about it. */
type Fault = [code: ErrorCode, what: string, hint: string];

/** Pipes each file whose text changed through its formatter. Nothing is written to the project. */
export async function formatChanges(
  project: Project,
  changes: Changeset,
): Promise<{ changes: Changeset; notes: string[] }> {
  const { jobs, unmatched } = planJobs(project, changes);
  const formatted = await formatAll(project, jobs);
  const altered = jobs.filter((job) => !formatted.get(job.path)!.equals(job.entry.content));
  const newEndings = altered.filter((job) => {
    const ending = uniformEnding(job.entry.content.text);
    return ending !== undefined && ending !== (uniformEnding(formatted.get(job.path)!.text) ?? ending);
  });
  const notes: string[] = [];
  if (altered.length > 0)
    notes.push(`formatted ${count(altered.length, "file")}: ${shortList(altered.map((job) => job.path))}`);
  if (newEndings.length > 0)
    notes.push(`the formatter changed the line endings of ${shortList(newEndings.map((job) => job.path))}`);
  if (unmatched.length > 0) {
    const globs = shortList(Object.keys(project.settings.format));
    notes.push(`not formatted, since no glob under "format" (${globs}) matches: ${shortList(unmatched)}`);
  }
  const entries = new Map(altered.map((job) => [job.path, { ...job.entry, content: formatted.get(job.path)! }]));
  return {
    changes: toChangeset(changes.map((change) => ({ ...change, after: entries.get(change.path) ?? change.after }))),
    notes,
  };
}

function planJobs(project: Project, changes: Changeset): { jobs: Job[]; unmatched: string[] } {
  const formatters = Object.entries(project.settings.format).map(([glob, command]) => ({
    matches: globMatcher(glob),
    command,
  }));
  if (formatters.length === 0) {
    throw new TxError(
      "USAGE",
      "--format needs a formatter, and the settings name none",
      `Add one to txedit.json, as in { "format": { "**/*.{js,ts}": ${EXAMPLE} } }, or leave --format out.`,
    );
  }
  const jobs: Job[] = [];
  const unmatched: string[] = [];
  for (const { path: file, before, after } of filePairs(changes)) {
    if (after.kind !== "file" || (before.kind === "file" && before.content.equals(after.content))) continue;
    if (after.content.isBinary || after.content.text.trim() === "") continue;
    // The last match wins, which puts the project's globs over the user's own.
    const command = formatters.findLast(({ matches }) => matches(file))?.command;
    if (command === undefined) unmatched.push(file);
    else if (command.trim() !== "") jobs.push({ path: file, entry: after, command });
  }
  return { jobs, unmatched };
}

/** One formatter for each core. The first failure stops the others. */
async function formatAll(project: Project, jobs: readonly Job[]): Promise<Map<string, Content>> {
  const formatted = new Map<string, Content>();
  const stop = new AbortController();
  setMaxListeners(0, stop.signal);
  // Formatters run in process groups of their own, which the terminal's signals do not reach.
  const onInterrupt = (signal: NodeJS.Signals): void => {
    stop.abort(interrupted());
    if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
  };
  const format = async (job: Job): Promise<void> => {
    if (!stop.signal.aborted) formatted.set(job.path, await formatOne(project, job, stop.signal));
  };
  for (const signal of INTERRUPTS) process.prependOnceListener(signal, onInterrupt);
  await forEachOverlapping(jobs, os.availableParallelism(), (job) => format(job).catch((error) => stop.abort(error)));
  for (const signal of INTERRUPTS) process.off(signal, onInterrupt);
  stop.signal.throwIfAborted();
  return formatted;
}

async function formatOne(project: Project, job: Job, signal: AbortSignal): Promise<Content> {
  const { text, encoding } = job.entry.content.decoded;
  // Formatters speak UTF-8. Text of unknown encoding cannot be converted, so it goes as the bytes it is.
  const input = Buffer.from(text, encoding.name === "unknown" ? "latin1" : "utf8");
  const fingerprint = (): string => {
    const stats = lstatIfPresent(path.join(project.root, job.path));
    return `${stats?.ino} ${stats?.size} ${stats?.mtimeMs}`;
  };
  const onDisk = fingerprint();
  const outcome = await runFilter(project, job, input, signal);
  const fault = faultOf(project, outcome);
  if (fault) throw failure(job, outcome, fault);
  // `prettier {file}` prints the old file and `prettier --write {file}` a report: either would silently replace the edit.
  const squeezed = (bytes: Buffer): string => bytes.toString("latin1").replace(/[ \t\r\n]/g, "");
  if (!outcome.hasReadInput && !job.command.includes("/dev/stdin") && squeezed(input) !== squeezed(outcome.stdout)) {
    const wrote = fingerprint() === onDisk ? "" : ", and changed the file on disk itself";
    throw failure(job, outcome, ["VERIFY", `did not read the new text from standard input${wrote}`, MUST_BE_A_FILTER]);
  }
  const result = textOf(outcome.stdout, input, encoding);
  if (result === undefined) {
    const hint = 'Convert the file to UTF-8, or map its path to "" under "format" in txedit.json.';
    throw failure(job, outcome, ["ENCODING", "damaged the file's non-ASCII text", hint]);
  }
  assertEncodable(result, encoding, job.path);
  return Content.ofText({ text: result, encoding });
}

function faultOf({ settings }: Project, { status, how, timedOut, isTooLong, stdout }: Outcome): Fault | undefined {
  if (timedOut) return ["TIMEOUT", how, MUST_BE_A_FILTER];
  if (isTooLong) return ["LIMIT", `printed more than ${byteSize(settings.limits.stagedBytes)}`, MUST_BE_A_FILTER];
  if (status === COMMAND_NOT_FOUND)
    return ["VERIFY", "was not found", 'Install it, or correct its command under "format" in txedit.json.'];
  if (status !== 0)
    return ["VERIFY", how, "Mend what it reports, or run again without --format to see the text that it was given."];
  return stdout.toString().trim() === "" ? ["VERIFY", "printed nothing", MUST_BE_A_FILTER] : undefined;
}

function failure(job: Job, { status, stdout, stderr }: Outcome, [code, what, hint]: Fault): TxError {
  const words = (stderr.length > 0 || status === 0 ? stderr : stdout).toString().trim();
  const quoted = words === "" ? "" : `:\n${printableLines(clip(words, MAX_QUOTED_CHARACTERS))}`;
  return new TxError(
    code,
    `${printable(job.path)}: the formatter \`${printable(job.command)}\` ${what}${quoted}`,
    hint,
  );
}

/** The formatter's output as text for the file, or undefined where it did not keep to the encoding that it was given. */
function textOf(output: Buffer, input: Buffer, encoding: Encoding): string | undefined {
  if (encoding.name !== "unknown")
    return isUtf8(output) ? output.toString().replace(new RegExp(`^${BOM}`), "") : undefined;
  const nonAscii = (bytes: Buffer): Buffer => Buffer.from(bytes.filter((byte) => byte > 0x7f).sort());
  return nonAscii(output).equals(nonAscii(input)) ? decodeExactly(output, encoding)?.text : undefined;
}

/** The file's name reaches the command through a variable, so the shell never reads it as code, however {file} is quoted. */
function shellCommand(command: string): string {
  let quote = "";
  return command.replace(isWindows ? /\{file\}|"/g : /\{file\}|\\[^'{]|\\?'|"/g, (token) => {
    if (token === "{file}") {
      const variable = isWindows ? `%${FILE_VARIABLE}%` : `\${${FILE_VARIABLE}}`;
      return quote === '"' ? variable : `${quote}"${variable}"${quote}`;
    }
    if (token === quote || (quote === "'" && token === "\\'")) quote = "";
    else if (quote === "" && token.length === 1) quote = token;
    return token;
  });
}

function environment(project: Project, file: string): NodeJS.ProcessEnv {
  const folders: string[] = [];
  for (let folder = path.dirname(file); folder !== "."; folder = path.dirname(folder)) folders.push(folder);
  const bins = [...folders, "."].map((folder) => path.join(project.root, folder, "node_modules", ".bin"));
  const pathKey = Object.keys(process.env).find((key) => key.toUpperCase() === "PATH") ?? "PATH";
  const searched = [...bins.filter((bin) => disk.existsSync(bin)), process.env[pathKey]]
    .filter(Boolean)
    .join(path.delimiter);
  // A leading - would be read as an option, and a leading @ as a file of options.
  return { ...process.env, [pathKey]: searched, [FILE_VARIABLE]: /^[-@]/.test(file) ? `./${file}` : file };
}

async function runFilter(project: Project, job: Job, input: Buffer, signal: AbortSignal): Promise<Outcome> {
  const { timeout, limits } = project.settings;
  const child = new Child(shellCommand(job.command), {
    cwd: project.root,
    env: environment(project, job.path),
    input,
    stdio: ["ignore", "pipe", "pipe"],
    seconds: Math.min(timeout || Infinity, MAX_SECONDS_A_FILE),
    signal,
    needsWholeOutput: true,
  });
  let bytes = 0;
  const collect = (descriptor: number): Buffer[] => {
    const chunks: Buffer[] = [];
    child.pipes[descriptor]!.on("data", (chunk: Buffer) => {
      chunks.push(chunk);
      bytes += chunk.length;
      if (bytes > limits.stagedBytes) child.stop();
    });
    return chunks;
  };
  const stdout = collect(STDOUT);
  const stderr = collect(STDERR);
  return {
    ...(await child.ended),
    stdout: Buffer.concat(stdout),
    stderr: Buffer.concat(stderr),
    isTooLong: bytes > limits.stagedBytes,
    hasReadInput: child.hasReadInput,
  };
}
