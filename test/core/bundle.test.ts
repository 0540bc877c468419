import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { json } from "../support/command.ts";
import { makeTree } from "../support/tree.ts";

const DIST = path.resolve(import.meta.dirname, "../../dist");
const SCRIPT = ["-e", 'tx.edit("a.ts", "1", "2")'];

/** Gives a function that runs the command in a project and a state folder of its own, and that folder's code cache. */
function cachedRuns(args) {
  const root = makeTree({ "a.ts": "export const a = 1;\n" });
  const state = makeTree();
  const run = () => expect(json(root, args, { env: { TXEDIT_HOME: state } }).ok).toBe(true);
  return { run, folder: path.join(state, "stores", ".code-cache") };
}

test("each chunk can be the first to load, so that no two need each other while they load", () => {
  const chunks = fs.readdirSync(DIST).filter((name) => name.startsWith("chunk-"));
  const loadEach = `for (const name of ${JSON.stringify(chunks)}) {
    for (const file of Object.keys(require.cache)) if (file.includes("chunk-")) delete require.cache[file];
    require("./" + name);
  }`;
  const { stderr, status } = spawnSync(process.execPath, ["-e", loadEach], { cwd: DIST, encoding: "utf8" });
  expect(chunks).toContain("chunk-stage.cjs");
  expect(stderr).toBe("");
  expect(status).toBe(0);
});

test.each([
  ["sub", ["sub", "1", "2", "a.ts"], "actions"],
  ["a script", SCRIPT, "module-hooks run script"],
])("a small edit by %s loads only the common chunks", (_, args, own) => {
  const { run, folder } = cachedRuns(args);
  run();
  const loaded = fs.readdirSync(folder).map((name) => /^\w+-[\d.]+-(?:chunk-)?(.*)\.cjs$/.exec(name)[1]);
  const common = "cli command review rolldown-runtime stage start store";
  expect(loaded.toSorted()).toEqual(`${common} ${own}`.split(" ").toSorted());
});

test("a script's run writes the code cache once, and a damaged cache does no harm", () => {
  const { run, folder } = cachedRuns(SCRIPT);
  run();
  const name = fs.readdirSync(folder).find((found) => found.endsWith("chunk-stage.cjs"));
  const file = path.join(folder, name);
  const { ino, size } = fs.statSync(file);
  run();
  expect(size).toBeGreaterThan(100_000);
  expect(fs.statSync(file).ino).toEqual(ino);
  const good = fs.readFileSync(file);
  const damaged = [
    good.subarray(0, size >> 1),
    Buffer.from(good).fill(0, 8192, 12_288),
    Buffer.from(good).fill(0xff, 8192),
    Buffer.alloc(size),
    Buffer.alloc(0),
  ];
  for (const bytes of damaged) {
    fs.writeFileSync(file, bytes);
    run();
    expect(fs.readFileSync(file).equals(bytes)).toBe(false);
  }
});

test("wrap records a command that removes txedit itself", () => {
  const root = makeTree({ "a.txt": "old\n" });
  const own = makeTree({ "package.json": "{}", node_modules: { link: path.join(DIST, "../node_modules") } });
  const dist = path.join(own, "dist");
  fs.mkdirSync(dist);
  for (const name of fs.readdirSync(DIST).filter((file) => file.endsWith(".cjs")))
    fs.copyFileSync(path.join(DIST, name), path.join(dist, name));
  const wrap = [path.join(dist, "txedit.cjs"), "wrap", "--", "sh", "-c", 'echo new > a.txt; rm -r "$0"', dist];
  const { status, stderr } = spawnSync(process.execPath, wrap, { cwd: root, encoding: "utf8" });
  expect(status, stderr).toBe(0);
  expect(json(root, ["log"]).entries).toContainEqual(expect.objectContaining({ kind: "turn", files: 1 }));
});
