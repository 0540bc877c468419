import { isUtf8 } from "node:buffer";
import type ChildProcess from "node:child_process";
import os from "node:os";
import path from "node:path";
import { disk, withRealDisk } from "../../base/disk.ts";
import { type ErrorCode, TxError } from "../../base/error.ts";
import { loadPackage } from "../../base/packages.ts";
import { byteSize, clip, count, printable, printableLines, shortList } from "../../base/wording.ts";
import { type Changeset, filePairs, toChangeset } from "../../change/changeset.ts";
import { Content } from "../../change/content.ts";
import type { FileEntry } from "../../change/entry.ts";
import { assertEncodable, BOM, decodeExactly, type Encoding } from "../../text/encoding.ts";
import { uniformEnding } from "../../text/lines.ts";
import { lstatIfPresent } from "../../tree/disk-entry.ts";
import { globMatcher } from "../../tree/glob.ts";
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

interface Outcome {
  stdout: Buffer;
  stderr: Buffer;
  /** The exit code, or the name of the signal that ended the command. */
  status: number | string;
  stoppedFor?: "time" | "size";
  readInput: boolean;
}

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
  const waiting = jobs.toReversed();
  const running = new Set<() => void>();
  const failures: unknown[] = [];
  const stopAll = (): void => running.forEach((stop) => stop());
  // Formatters run in process groups of their own, which the terminal's signals do not reach.
  const onInterrupt = (signal: NodeJS.Signals): void => {
    stopAll();
    if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
  };
  const work = async (): Promise<void> => {
    for (let job = waiting.pop(); job && failures.length === 0; job = waiting.pop()) {
      try {
        formatted.set(job.path, await formatOne(project, job, running));
      } catch (error) {
        failures.push(error);
        stopAll();
      }
    }
  };
  for (const signal of INTERRUPTS) process.prependOnceListener(signal, onInterrupt);
  await Promise.all(Array.from({ length: os.availableParallelism() }, work));
  for (const signal of INTERRUPTS) process.off(signal, onInterrupt);
  if (failures.length > 0) throw failures[0];
  return formatted;
}

async function formatOne(project: Project, job: Job, running: Set<() => void>): Promise<Content> {
  const { text, encoding } = job.entry.content.decoded;
  // Formatters speak UTF-8. Text of unknown encoding cannot be converted, so it goes as the bytes it is.
  const input = Buffer.from(text, encoding.name === "unknown" ? "latin1" : "utf8");
  const fingerprint = (): string => {
    const stats = lstatIfPresent(path.join(project.root, job.path));
    return `${stats?.ino} ${stats?.size} ${stats?.mtimeMs}`;
  };
  const onDisk = fingerprint();
  const outcome = await runFilter(project, job, input, running);
  const failure = (code: ErrorCode, what: string, hint: string): TxError => {
    const words = (outcome.stderr.length > 0 || outcome.status === 0 ? outcome.stderr : outcome.stdout)
      .toString()
      .trim();
    const quoted = words === "" ? "" : `:\n${printableLines(clip(words, MAX_QUOTED_CHARACTERS))}`;
    return new TxError(
      code,
      `${printable(job.path)}: the formatter \`${printable(job.command)}\` ${what}${quoted}`,
      hint,
    );
  };
  if (outcome.stoppedFor === "time")
    throw failure("TIMEOUT", `did not finish in ${secondsAllowed(project)} s`, MUST_BE_A_FILTER);
  if (outcome.stoppedFor === "size")
    throw failure("LIMIT", `printed more than ${byteSize(project.settings.limits.stagedBytes)}`, MUST_BE_A_FILTER);
  if (outcome.status === COMMAND_NOT_FOUND)
    throw failure("VERIFY", "was not found", 'Install it, or correct its command under "format" in txedit.json.');
  if (outcome.status !== 0) {
    const how =
      typeof outcome.status === "number" ? `failed with exit code ${outcome.status}` : `was ended by ${outcome.status}`;
    throw failure(
      "VERIFY",
      how,
      "Mend what it reports, or run again without --format to see the text that it was given.",
    );
  }
  if (outcome.stdout.toString().trim() === "") throw failure("VERIFY", "printed nothing", MUST_BE_A_FILTER);
  // `prettier {file}` prints the old file and `prettier --write {file}` a report: either would silently replace the edit.
  const squeezed = (bytes: Buffer): string => bytes.toString("latin1").replace(/[ \t\r\n]/g, "");
  if (!outcome.readInput && !job.command.includes("/dev/stdin") && squeezed(input) !== squeezed(outcome.stdout)) {
    const wrote = fingerprint() === onDisk ? "" : ", and changed the file on disk itself";
    throw failure("VERIFY", `did not read the new text from standard input${wrote}`, MUST_BE_A_FILTER);
  }
  const result = textOf(outcome.stdout, input, encoding);
  if (result === undefined) {
    throw failure(
      "ENCODING",
      "damaged the file's non-ASCII text",
      'Convert the file to UTF-8, or map its path to "" under "format" in txedit.json.',
    );
  }
  assertEncodable(result, encoding, job.path);
  return Content.ofText({ text: result, encoding });
}

/** The formatter's output as text for the file, or undefined where it did not keep to the encoding that it was given. */
function textOf(output: Buffer, input: Buffer, encoding: Encoding): string | undefined {
  if (encoding.name !== "unknown")
    return isUtf8(output) ? output.toString().replace(new RegExp(`^${BOM}`), "") : undefined;
  const nonAscii = (bytes: Buffer): Buffer => Buffer.from(bytes.filter((byte) => byte > 0x7f).sort());
  return nonAscii(output).equals(nonAscii(input)) ? decodeExactly(output, encoding)?.text : undefined;
}

function secondsAllowed({ settings }: Project): number {
  return Math.min(settings.timeout || Infinity, MAX_SECONDS_A_FILE);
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

/** Standard input is a private file, since its shared read position shows afterwards whether the command read it. */
async function runFilter(project: Project, job: Job, input: Buffer, running: Set<() => void>): Promise<Outcome> {
  const scratch = disk.mkdtempSync(path.join(os.tmpdir(), "txedit-format-"));
  let stdin: number | undefined;
  try {
    disk.writeFileSync(path.join(scratch, "input"), input);
    stdin = disk.openSync(path.join(scratch, "input"), "r");
    if (!isWindows) disk.rmSync(scratch, { recursive: true });
    const outcome = await runCommand(project, job, stdin, running);
    return { ...outcome, readInput: disk.readSync(stdin, Buffer.alloc(1), 0, 1, null) === 0 };
  } finally {
    if (stdin !== undefined) disk.closeSync(stdin);
    disk.rmSync(scratch, { recursive: true, force: true });
  }
}

function runCommand(
  project: Project,
  job: Job,
  stdin: number,
  running: Set<() => void>,
): Promise<Omit<Outcome, "readInput">> {
  const { spawn } = loadPackage<typeof ChildProcess>("node:child_process");
  const child = withRealDisk(() =>
    spawn(shellCommand(job.command), {
      shell: true,
      cwd: project.root,
      env: environment(project, job.path),
      stdio: [stdin, "pipe", "pipe"],
      detached: !isWindows,
    }),
  );
  const printed = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
  let bytes = 0;
  let stoppedFor: Outcome["stoppedFor"];
  const stop = (reason?: Outcome["stoppedFor"]): void => {
    stoppedFor ??= reason;
    try {
      process.kill(isWindows ? child.pid! : -child.pid!, "SIGKILL");
    } catch {
      // It has ended already.
    }
    child.stdout!.destroy();
    child.stderr!.destroy();
  };
  for (const name of ["stdout", "stderr"] as const) {
    child[name]!.on("data", (chunk: Buffer) => {
      printed[name].push(chunk);
      if ((bytes += chunk.length) > project.settings.limits.stagedBytes) stop("size");
    });
  }
  const timer = setTimeout(() => stop("time"), secondsAllowed(project) * 1000);
  running.add(stop);
  return new Promise<Omit<Outcome, "readInput">>((resolve, reject) => {
    child.on("error", reject);
    child.on("close", (code, signal) => {
      resolve({
        stdout: Buffer.concat(printed.stdout),
        stderr: Buffer.concat(printed.stderr),
        status: code ?? signal!,
        stoppedFor,
      });
    });
  }).finally(() => {
    clearTimeout(timer);
    running.delete(stop);
  });
}
