// Replays real multi-file commits as patches, exact and damaged, and counts right, refused and wrong results.
//   node bench/patch-corpus.mjs REPOSITORY [--commits 100] [--verbose]
//   node bench/patch-corpus.mjs --npm express,koa     builds a history from each package's published versions
//   node bench/patch-corpus.mjs --scale               times 1,000 hunks on 100,000 lines
// All data stays in a temporary folder. The exit code is 1 if any result is wrong.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { build } from "rolldown";
import { asBlocks, asV4a, seeded, withoutNumbers, withWrongNumbers } from "../test/patch/damage.mjs";
import { git, historyOfPackage } from "./lib/histories.mjs";

const FILES_IN_A_COMMIT = { least: 2, most: 40 };
const SCALE = { lines: 100_000, hunks: 1000 };
const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    commits: { type: "string", default: "100" },
    npm: { type: "string" },
    scale: { type: "boolean" },
    verbose: { type: "boolean" },
  },
});
if (!flags.scale && !flags.npm && positionals.length === 0) {
  console.error("usage: node bench/patch-corpus.mjs REPOSITORY | --npm PACKAGE,… | --scale");
  process.exit(2);
}
const wanted = Number(flags.commits);
const root = fileURLToPath(new URL("..", import.meta.url));
const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "txedit-patch-corpus-")));
const folder = () => fs.mkdtempSync(path.join(scratch, "tree-"));

/** The patch layer itself, so that process start-up is not part of any figure. */
async function loadSource() {
  const [entry, file] = [path.join(scratch, "entry.mjs"), path.join(scratch, "bundle.mjs")];
  fs.writeFileSync(
    entry,
    ["patch/apply", "stage/stage", "tree/project"]
      .map((name) => `export * from ${JSON.stringify(path.join(root, "src", `${name}.ts`))};`)
      .join("\n"),
  );
  fs.symlinkSync(path.join(root, "node_modules"), path.join(scratch, "node_modules"), "junction");
  await build({
    input: entry,
    platform: "node",
    resolve: { mainFields: ["module", "main"] },
    output: { file, format: "esm" },
  });
  return import(pathToFileURL(file));
}

/** Commits of several text files, newest first. The damaged forms cannot carry binaries, links or quoted names. */
function* commitsOf(repository) {
  for (const id of git(repository, "rev-list", "--no-merges", "--min-parents=1", "HEAD")
    .toString()
    .split("\n")
    .filter(Boolean)) {
    const compare = (...options) => git(repository, "diff-tree", "-r", "--no-ext-diff", ...options, `${id}^`, id);
    const rows = compare("--no-renames")
      .toString()
      .split("\n")
      .filter(Boolean)
      .map((row) => row.split(/^:(\d+) (\d+) (\w+) (\w+) \w\t/).slice(1));
    if (rows.length < FILES_IN_A_COMMIT.least || rows.length > FILES_IN_A_COMMIT.most) continue;
    const diff = compare("-p", "-M").toString("latin1");
    if (
      /^Binary files |^diff --git .*"/m.test(diff) ||
      rows.some(([from, to]) => /^1[26]/.test(from) || /^1[26]/.test(to))
    )
      continue;
    const blob = (hash) => (/^0+$/.test(hash) ? undefined : git(repository, "cat-file", "blob", hash));
    yield {
      id,
      diff,
      files: rows.map(([, , before, after, name]) => ({ name, before: blob(before), after: blob(after) })),
    };
  }
}

function stageOn({ Stage, openProject }, files) {
  const tree = folder();
  fs.mkdirSync(path.join(tree, ".git"));
  for (const { name, before } of files.filter((file) => file.before !== undefined)) {
    fs.mkdirSync(path.dirname(path.join(tree, name)), { recursive: true });
    fs.writeFileSync(path.join(tree, name), before);
  }
  return Stage.open(openProject(tree));
}

/** V4A cannot speak of line endings or the final newline, so `isV4a` leaves those out of the comparison. */
function judge(source, { id, files }, patch, isV4a) {
  const stage = stageOn(source, files);
  try {
    source.applyPatch(stage, Buffer.from(patch, "latin1"));
  } catch (error) {
    if (error.name !== "TxError") throw error;
    if (flags.verbose) console.error(`refused ${id}: ${error.message.slice(0, 300)}`);
    return "refused";
  }
  const comparable = (bytes) =>
    isV4a ? bytes?.toString("latin1").replaceAll("\r\n", "\n").replace(/\n$/, "") : bytes?.toString("latin1");
  const wrong = files.find(
    ({ name, after }) => comparable(stage.locate(name).entry.content?.bytes) !== comparable(after),
  );
  if (wrong) console.error(`WRONG ${id}: ${wrong.name}`);
  return wrong ? "wrong" : "right";
}

function measureCorpus(source) {
  const packages = flags.npm?.split(",") ?? [];
  const repositories = [
    ...positionals,
    ...packages.map((name) => historyOfPackage(scratch, name, Math.ceil((1.5 * wanted) / packages.length))),
  ];
  const random = seeded(1);
  const forms = {
    exact: (diff) => diff,
    "wrong numbers": (diff) => withWrongNumbers(diff, random),
    "no numbers": withoutNumbers,
    V4A: asV4a,
    "V4A with anchors": (diff) => asV4a(diff, { anchors: true }),
  };
  const tally = Object.fromEntries(Object.keys(forms).map((form) => [form, { right: 0, refused: 0, wrong: 0 }]));
  const queues = repositories.map(commitsOf);
  let [taken, hunks] = [0, 0];
  while (taken < wanted && queues.length > 0) {
    const queue = queues.shift();
    const { value: commit } = queue.next();
    if (!commit) continue;
    queues.push(queue);
    taken++;
    hunks += commit.diff.match(/^@@ /gm)?.length ?? 0;
    for (const [form, damage] of Object.entries(forms))
      tally[form][judge(source, commit, damage(commit.diff), form.startsWith("V4A"))]++;
  }
  console.log(`${taken} commits, ${hunks} hunks`);
  console.table(tally);
  if (Object.values(tally).some(({ wrong }) => wrong > 0)) process.exitCode = 1;
}

function measureScale(source) {
  const line = (index) => (index % 4 === 3 ? "  }\n" : `    const value${index} = "it’s ${index}";\n`);
  const text = (edits) =>
    Array.from({ length: SCALE.lines }, (_, index) =>
      edits && index % (SCALE.lines / SCALE.hunks) === 50 ? `    changed(${index});\n` : line(index),
    ).join("");
  const [before, after, repository] = [text(false), text(true), folder()];
  git(repository, "init", "-q");
  fs.writeFileSync(path.join(repository, "big.js"), before);
  git(repository, "add", "big.js");
  fs.writeFileSync(path.join(repository, "big.js"), after);
  const diff = git(repository, "diff").toString();
  const forms = {
    exact: diff,
    "wrong numbers": withWrongNumbers(diff, seeded(1)),
    "no numbers": withoutNumbers(diff),
    V4A: asV4a(diff),
    "SEARCH/REPLACE": asBlocks(diff, seeded(1)),
    "no numbers, loose": withoutNumbers(diff)
      .replaceAll("’", "'")
      .replace(/^([ +-])( +)/gm, (_, sign, spaces) => sign + "\t".repeat(spaces.length / 2)),
  };
  console.table(
    Object.fromEntries(
      Object.entries(forms).map(([form, patch]) => {
        const stage = stageOn(source, [{ name: "big.js", before }]);
        const [start, used] = [performance.now(), process.cpuUsage()];
        source.applyPatch(stage, patch);
        const ms = Math.round(performance.now() - start);
        const { user, system } = process.cpuUsage(used);
        const right = stage.open("big.js").text === after;
        if (!right) process.exitCode = 1;
        return [form, { ms, "CPU ms": Math.round((user + system) / 1000), right }];
      }),
    ),
  );
}

try {
  (flags.scale ? measureScale : measureCorpus)(await loadSource());
} finally {
  fs.rmSync(scratch, { recursive: true, force: true });
}
