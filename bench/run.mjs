// Times txedit and its peers as whole processes, checks their results, and prints a Markdown table. See README.md.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { canWeigh } from "./lib/processes.mjs";
import { GROWTH, growthTable, machine, ratioTable } from "./lib/report.mjs";
import { Trial } from "./lib/trial.mjs";

/**
 * In the table's order. Each is a file in rows/ that exports `measure(trial)`, and optionally:
 * `size` (what --scale multiplies), `runs`, `growthRuns`, and `growth`: false, or "only" for a row that runs only with --growth.
 */
const ROWS = [
  "edit-ts",
  "edit-python",
  "edit-rust",
  "replace",
  "pattern",
  "landing",
  "patch",
  "merge",
  "rename",
  "move-symbol",
  "move-python",
  "typecheck",
  "snapshot-first",
  "snapshot-unchanged",
  "snapshot-one-file",
  "tool-hooks",
  "exec",
  "hook",
  "hook-large",
  "large-turn",
  "mcp-run",
  "mcp-memory",
  "blame",
  "studio",
  "economy",
  "installed-size",
  "large-file",
  "long-line",
  "edits-list",
  "edits-calls",
  "edits-replace-all",
];
const DEFAULT_RUNS = { ratios: 5, growth: 3 };
const EXIT = { failed: 1, usage: 2, interrupted: 130 };
const USAGE = `Usage: npm run bench -- [NAME…] [--growth] [--scale N] [--runs N] [--keep DIR]

  --growth    measure txedit against itself at ${GROWTH} times the size
  --scale N   multiply every size by N, such as 0.1
  --runs N    timed runs of each command, after one warm-up
  --keep DIR  leave each row's tree in DIR, and print its commands

Rows: ${ROWS.join(" ")}`;

async function readArguments() {
  const text = { type: "string" };
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      growth: { type: "boolean" },
      scale: text,
      runs: text,
      keep: text,
      help: { type: "boolean", short: "h" },
    },
  });
  const [scale, runs] = [Number(values.scale ?? 1), values.runs === undefined ? undefined : Number(values.runs)];
  if (!(scale > 0 && Number.isFinite(scale))) throw new Error("--scale takes a number above 0");
  if (runs !== undefined && !(Number.isInteger(runs) && runs > 0))
    throw new Error("--runs takes a whole number above 0");
  const rows = [];
  for (const name of positionals.length ? positionals : ROWS) {
    if (!ROWS.includes(name)) throw new Error(`There is no row "${name}"`);
    const row = { name, size: 1, ...(await import(`./rows/${name}.mjs`)) };
    if (values.growth ? row.growth !== false : row.growth !== "only") rows.push(row);
    else if (positionals.length) throw new Error(`${name} runs only ${values.growth ? "without" : "with"} --growth`);
  }
  // npm runs scripts in the package's folder, and tells where it was called.
  return { ...values, rows, scale, runs, keep: values.keep && path.resolve(process.env.INIT_CWD ?? ".", values.keep) };
}

const options = await readArguments().catch((error) => {
  console.error(`${error.message}\n\n${USAGE}`);
  process.exit(EXIT.usage);
});
if (options.help) {
  console.log(USAGE);
  process.exit();
}

let interrupted = false;
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => (interrupted = true));

async function measure(row, size) {
  const { growth, keep } = options;
  const runs = options.runs ?? (growth ? (row.growthRuns ?? DEFAULT_RUNS.growth) : (row.runs ?? DEFAULT_RUNS.ratios));
  if (keep) fs.mkdirSync(keep, { recursive: true });
  const folder = fs.realpathSync(
    fs.mkdtempSync(keep ? path.join(keep, `${row.name}-`) : path.join(os.tmpdir(), "txedit-bench-")),
  );
  const trial = new Trial(folder, { size, runs, withPeers: !growth, keep });
  try {
    return await row.measure(trial);
  } finally {
    await trial.close();
    if (keep) console.error(`\n${trial.replays}\n`);
  }
}

async function linesOf(row) {
  const size = Math.max(1, Math.round(row.size * options.scale));
  const start = performance.now();
  try {
    const lines = await measure(row, size);
    if (!options.growth) return lines;
    const grown = await measure(row, size * GROWTH);
    return lines.map((line, index) => [line, grown[index]]);
  } catch (error) {
    console.error(`${row.name} failed: ${error.message}`);
    process.exitCode = EXIT.failed;
    const line = { work: row.name, failed: true };
    return [options.growth ? [line, line] : line];
  } finally {
    console.error(`${row.name}: ${((performance.now() - start) / 1000).toFixed(0)} s`);
  }
}

const heading = `${machine()}${options.scale === 1 ? "" : `, sizes × ${options.scale}`}.`;
if (!canWeigh)
  console.error("Peak memory is left out, because /usr/bin/time is missing. Install the `time` package to get it.");
const lines = [];
for (const row of options.rows) {
  lines.push(...(await linesOf(row)));
  await new Promise((resolve) => setTimeout(resolve)); // Lets a Ctrl-C be heard.
  if (interrupted) break;
}
if (interrupted) process.exitCode = EXIT.interrupted;
console.log(`${heading}\n\n${options.growth ? growthTable(lines) : ratioTable(lines)}`);
