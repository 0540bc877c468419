// A command is { argv, input? }, where `input` names a file for standard input.
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { CHECKOUT } from "./installation.mjs";

const KIB = 1024;
const TIME = "/usr/bin/time";
const OUTPUT_IN_AN_ERROR = 2000;
const PEAK =
  process.platform === "linux"
    ? { flags: ["-f", "%M"], bytes: (report) => Number(report.trim().split("\n").at(-1)) * KIB }
    : { flags: ["-l"], bytes: (report) => Number(/(\d+)\s+maximum resident/.exec(report)[1]) };

export const canWeigh = fs.existsSync(TIME);
export const node = (...args) => ({ argv: [process.execPath, ...args] });
export const txedit = (...args) => node(path.join(CHECKOUT, "dist", "txedit.cjs"), ...args);
export const shell = (line) => ({ argv: ["sh", "-c", line] });

export const quoted = (word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
export const commandLine = ({ argv, input }) => argv.map(quoted).join(" ") + (input ? ` < ${quoted(input)}` : "");

/** Runs a command to its end, and throws unless it succeeds. With `peakFile` it runs under time(1), which adds its peak memory. */
export function execute(command, { cwd, env, peakFile }) {
  const [program, ...args] = peakFile ? [TIME, ...PEAK.flags, "-o", peakFile, ...command.argv] : command.argv;
  const input = command.input ? fs.readFileSync(command.input) : "";
  const start = performance.now();
  const { status, signal, stdout, stderr, error } = spawnSync(program, args, { cwd, env, input, maxBuffer: Infinity });
  const ms = performance.now() - start;
  if (status !== 0)
    throw (
      error ??
      new Error(
        `${commandLine(command)} ended with ${signal ?? status}:\n${`${stderr}${stdout}`.slice(0, OUTPUT_IN_AN_ERROR)}`,
      )
    );
  return {
    ms,
    stdout: stdout.toString(),
    stderr: stderr.toString(),
    peak: peakFile && PEAK.bytes(fs.readFileSync(peakFile, "utf8")),
  };
}

export function residentBytes(pid) {
  return Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)], { encoding: "utf8" })) * KIB;
}

/** So that no contender's fsync pays for what the harness, or another contender, left unwritten. */
export function flushDisk() {
  execFileSync("sync");
}

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}
