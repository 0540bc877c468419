#!/usr/bin/env node
// The `txedit` command. It loads the bundle through V8's code cache, since compiling costs more than most commands.
import Module from "node:module";
import path from "node:path";
import vm from "node:vm";
import { disk, PRIVATE_FILE, PRIVATE_FOLDER } from "../base/disk.ts";
import { nodeIsIn } from "../base/node-version.ts";
import { stateFolder, storesFolder } from "../tree/state-folder.ts";

/** A hash of dist/, put in by the build. V8 checks a cache only against the length of its source. */
declare const BUILD_ID: string;
/** The `engines` of package.json, put in by the build. */
declare const SUPPORTED_NODES: string;

const LENGTH_BYTES = 4;
const OWN_CHUNK = /^\.\/[\w.-]+\.cjs$/;
/** Commands whose code differs enough from a script's to keep a cache of their own. */
const CACHED_APART = ["apply", "undo", "redo", "patch", "hook", "snap"];

const generation = `${BUILD_ID}-${process.versions.node}-`;
const folder = path.join(storesFolder(stateFolder()), ".code-cache");
const cacheFile = path.join(folder, generation + (CACHED_APART.find((name) => process.argv.includes(name)) ?? "run"));
const loaded = new Map<string, { script: vm.Script; module: { exports: unknown } }>();
const ownRequire = Module.createRequire(__filename);
let v8TagAtMiss: number | undefined;

/**
 * V8 crashes on damaged code, so the file holds everything twice, and counts only if its halves are equal. That takes
 * less time than it takes to load a module with a checksum.
 */
function readCache(): Map<string, Buffer> {
  const chunks = new Map<string, Buffer>();
  try {
    const bytes = disk.readFileSync(cacheFile);
    const half = bytes.length >> 1;
    if (!bytes.subarray(0, half).equals(bytes.subarray(half))) return chunks;
    let at = LENGTH_BYTES + bytes.readUInt32LE();
    for (const [name, length] of JSON.parse(bytes.toString("latin1", LENGTH_BYTES, at)) as [string, number][])
      chunks.set(name, bytes.subarray(at, (at += length)));
    return at === half ? chunks : new Map();
  } catch {
    return chunks;
  }
}

const cache = readCache();
const v8Tag = (): number => (ownRequire("node:v8") as typeof import("node:v8")).cachedDataVersionTag();

function writeCache(): void {
  for (const [name, { script }] of loaded) cache.set(name, script.createCachedData());
  const index = Buffer.from(JSON.stringify([...cache].map(([name, bytes]) => [name, bytes.length])));
  const length = Buffer.alloc(LENGTH_BYTES);
  length.writeUInt32LE(index.length);
  disk.mkdirSync(folder, { recursive: true, mode: PRIVATE_FOLDER });
  for (const name of disk.readdirSync(folder))
    if (!name.startsWith(generation)) disk.unlinkSync(path.join(folder, name));
  const half = [length, index, ...cache.values()];
  const temporary = `${cacheFile}.${process.pid}`;
  // Not writeFileSync, which calls back into node:fs, and that may be redirected by now.
  const descriptor = disk.openSync(temporary, "w", PRIVATE_FILE);
  disk.writevSync(descriptor, [...half, ...half]);
  disk.closeSync(descriptor);
  disk.renameSync(temporary, cacheFile);
}

function load(request: string): unknown {
  const name = path.dirname(request) === __dirname ? `./${path.basename(request)}` : request;
  if (!OWN_CHUNK.test(name)) return ownRequire(name);
  if (loaded.has(name)) return loaded.get(name)!.module.exports;
  // Not path.join, which would run often enough to start V8's optimiser.
  const file = __dirname + path.sep + path.basename(name);
  const source = `(function (exports, require, module, __filename, __dirname) {${disk.readFileSync(file, "utf8")}\n})`;
  const script = new vm.Script(source, { filename: file, cachedData: cache.get(name) });
  if (script.cachedDataRejected !== false) v8TagAtMiss ??= v8Tag();
  const module = { exports: {} };
  loaded.set(name, { script, module });
  (script.runInThisContext() as (...args: unknown[]) => void)(module.exports, load, module, file, __dirname);
  return module.exports;
}

// Written after a good run, when it holds the functions that such a run calls.
process.on("exit", (code) => {
  try {
    if (code === 0 && v8TagAtMiss !== undefined && v8TagAtMiss === v8Tag()) writeCache();
  } catch {
    // A sandbox may forbid it. The command has done its work, and the next one is only slower.
  }
});

function refuseNode(): void {
  const message = `txedit needs Node ${SUPPORTED_NODES}, and this is Node ${process.versions.node}`;
  const hint = "Install a current Node, and run the command again.";
  if (process.argv.includes("--json")) console.log(JSON.stringify({ ok: false, error: { code: "IO", message, hint } }));
  else console.error(`error IO: ${message}\nhint: ${hint}`);
  process.exitCode = 1;
}

// A hook runs before every tool call of an agent, so its plain form skips the rest of the command line. It must not
// fail, so it does what it can on any Node.
const [command, agent = "-", ...others] = process.argv.slice(2);
if (command === "hook" && !agent.startsWith("-") && others.every((flag) => flag === "--all-tools")) load("./hook.cjs");
else if (command === "hook" || nodeIsIn(SUPPORTED_NODES)) load("./cli.cjs");
else refuseNode();
