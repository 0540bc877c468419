// Replays real conflicts through the merge by syntax, and compares each result with the merge that a person made.
//   node bench/merge-corpus.mjs REPOSITORY [--merges 500]   the files that conflict in a git repository's merge commits
//   node bench/merge-corpus.mjs FOLDER                      each folder in it with base.EXT, left.EXT, right.EXT, merged.EXT
// --verbose names every conflict with its outcome. --diff shows how each one that merged otherwise differs.
// It runs the built merge, so build first. Conflicts are those that `git merge-file` reports.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";

const VERSIONS = ["base", "left", "right", "merged"];
const OUTCOMES = {
  same: "merged as the person did",
  rearranged: "merged as the person did, but for the order of lines or white space",
  otherwise: "merged otherwise",
  refused: "refused",
};
const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { merges: { type: "string", default: "500" }, verbose: { type: "boolean" }, diff: { type: "boolean" } },
});
if (positionals.length !== 1 || !fs.existsSync(positionals[0])) {
  console.error("usage: node bench/merge-corpus.mjs REPOSITORY | FOLDER [--merges N] [--verbose] [--diff]");
  process.exit(2);
}
const { mergeFile } = createRequire(import.meta.url)("../dist/syntax-merge.cjs");
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "txedit-merge-corpus-"));
process.on("exit", () => fs.rmSync(scratch, { recursive: true }));

const git = (cwd, ...args) => spawnSync("git", args, { cwd, maxBuffer: Infinity });
const wordsFrom = ({ stdout }, separator) => stdout.toString().split(separator).filter(Boolean);

function* casesInFolder(folder) {
  for (const file of fs.readdirSync(folder, { recursive: true }).toSorted()) {
    const { dir, name, ext } = path.parse(file);
    const paths = VERSIONS.map((version) => path.join(folder, dir, version + ext));
    if (name !== "base" || !paths.every((version) => fs.existsSync(version))) continue;
    const [base, left, right, merged] = paths.map((version) => fs.readFileSync(version));
    yield { name: dir, file: `file${ext}`, base, left, right, merged };
  }
}

function* casesInRepository(repository) {
  const merges = git(
    repository,
    "rev-list",
    "--parents",
    "--min-parents=2",
    "--max-parents=2",
    "-n",
    flags.merges,
    "HEAD",
  );
  for (const line of wordsFrom(merges, "\n")) {
    const [commit, ...parents] = line.split(" ");
    const [ancestor] = wordsFrom(git(repository, "merge-base", ...parents), "\n");
    if (!ancestor) continue;
    const [inLeft, inRight] = parents.map((parent) =>
      wordsFrom(
        git(repository, "diff", "--name-only", "-z", "--no-renames", "--diff-filter=M", ancestor, parent),
        "\0",
      ),
    );
    for (const file of inLeft.filter((changed) => inRight.includes(changed))) {
      const blobs = [ancestor, ...parents, commit].map((at) => git(repository, "cat-file", "blob", `${at}:${file}`));
      if (blobs.some(({ status, stdout }) => status !== 0 || stdout.includes(0))) continue;
      const [base, left, right, merged] = blobs.map(({ stdout }) => stdout);
      yield { name: `${commit.slice(0, 8)} ${file}`, file, base, left, right, merged };
    }
  }
}

/** Runs git on some bytes, which get the names of their keys. */
function gitOn(files, ...args) {
  for (const [name, bytes] of Object.entries(files)) fs.writeFileSync(path.join(scratch, name), bytes);
  return git(scratch, ...args, ...Object.keys(files));
}

function looseLines(bytes) {
  const lines = bytes.toString("latin1").split("\n");
  return lines
    .map((line) => line.replace(/\s+|,\s*$/g, ""))
    .filter(Boolean)
    .toSorted()
    .join("\n");
}

function outcomeOf(result, person) {
  if (!result) return "refused";
  if (result.equals(person)) return "same";
  return looseLines(result) === looseLines(person) ? "rearranged" : "otherwise";
}

const [source] = positionals;
const isRepository = [".git", "HEAD"].some((name) => fs.existsSync(path.join(source, name)));
const counts = Object.fromEntries(Object.keys(OUTCOMES).map((outcome) => [outcome, 0]));
let slowest = 0;
for (const { name, file, base, left, right, merged } of (isRepository ? casesInRepository : casesInFolder)(source)) {
  if (gitOn({ left, base, right }, "merge-file", "--stdout").status === 0) continue;
  const started = performance.now();
  const answer = mergeFile(file, { base, ours: left, theirs: right });
  slowest = Math.max(slowest, performance.now() - started);
  const outcome = outcomeOf(answer.merged, merged);
  counts[outcome]++;
  const showsDiff = flags.diff && answer.merged && outcome !== "same";
  if (flags.verbose || showsDiff) console.log([outcome, name, answer.obstacle].filter(Boolean).join("  "));
  if (showsDiff) console.log(`${gitOn({ person: merged, txedit: answer.merged }, "diff", "--no-index").stdout}`);
}
for (const [outcome, words] of Object.entries(OUTCOMES))
  console.log(`${String(counts[outcome]).padStart(5)}  ${words}`);
console.log(`The slowest answer took ${Math.round(slowest)} ms.`);
