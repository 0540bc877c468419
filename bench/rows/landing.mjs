import { node, txedit } from "../lib/processes.mjs";
import { count } from "../lib/report.mjs";
import { NEW_NAME, OLD_NAME, Tree } from "../lib/tree.mjs";

export const size = 1000;
export const growthRuns = 1;

// The peers are handed the finished texts, as a plan hands them to txedit.
const OPENING = `const fs = require("node:fs"), files = JSON.parse(fs.readFileSync(process.argv[2], "utf8"));
const renameAll = () => { for (const [file] of files) fs.renameSync(file + ".tmp", file); };`;
const IN_TURN = `${OPENING}
for (const [file, text] of files) {
  const descriptor = fs.openSync(file + ".tmp", "w");
  fs.writeFileSync(descriptor, text);
  fs.fsyncSync(descriptor);
  fs.closeSync(descriptor);
}
renameAll();`;
const IN_PARALLEL = `${OPENING}
const sync = require("node:util").promisify(fs.fsync), queue = files.values(), OPEN_AT_ONCE = 64;
async function work() {
  for (const [file, text] of queue) {
    const descriptor = fs.openSync(file + ".tmp", "w");
    fs.writeFileSync(descriptor, text);
    await sync(descriptor);
    fs.closeSync(descriptor);
  }
}
Promise.all(Array.from({ length: OPEN_AT_ONCE }, work)).then(renameAll);`;

export async function measure(trial) {
  const tree = new Tree(trial, 1);
  const bare = (name, script) =>
    tree.renaming({
      peer: true,
      command() {
        const files = tree.all.map((index) => [
          tree.path(index),
          trial.read(tree.path(index)).replace(OLD_NAME, NEW_NAME),
        ]);
        return node(trial.aside(name, script), trial.aside("files.json", JSON.stringify(files)));
      },
    });
  const { ours, inTurn, inParallel } = await trial.race({
    ours: tree.renaming({
      command: () => txedit("apply", trial.ask("-e", `tx.replaceAll("src/**/*.ts", "${OLD_NAME}", "${NEW_NAME}")`).id),
    }),
    inTurn: bare("in-turn.cjs", IN_TURN),
    inParallel: bare("in-parallel.cjs", IN_PARALLEL),
  });
  const lines = [
    {
      work: `land a plan of ${count(trial.size)} files`,
      ours,
      against: "Node: write, sync in turn, rename",
      theirs: inTurn,
      limit: 3,
    },
  ];
  return inParallel
    ? [...lines, { work: "the same", ours, against: "Node: write, sync in parallel, rename", theirs: inParallel }]
    : lines;
}
