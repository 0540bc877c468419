#!/usr/bin/env node
// The `txedit` command. It loads the bundle through V8's code cache, since compiling costs more than most commands.
import Module from "node:module";
import path from "node:path";
import vm from "node:vm";
import { disk, freeBytes, PRIVATE_FILE, PRIVATE_FOLDER } from "../base/disk.ts";
import { nodeIsIn } from "../base/node-version.ts";
import { stateFolder, storesFolder } from "../tree/state-folder.ts";

/** A hash of dist/, put in by the build. V8 checks a cache only against the length of its source. */
declare const BUILD_ID: string;
/** The `engines` of package.json, put in by the build. */
declare const SUPPORTED_NODES: string;

const OWN_CHUNK = /^\.\/[\w.-]+\.cjs$/;
/** On a fuller disk no cache is written, since it would take the room that `gc` has made or that an undo needs. */
const LEAST_FREE_BYTES = 64 << 20;
/** While one of these runs, txedit may be upgraded or removed. So they read all of its code at the start. */
const LASTING_COMMANDS = new Set(["mcp", "watch", "wrap", "studio", "tui"]);

const generation = `${BUILD_ID}-${process.versions.node}-`;
const folder = path.join(storesFolder(stateFolder()), ".code-cache");
const loaded = new Map<string, { script: vm.Script; module: { exports: unknown } }>();
const ownRequire = Module.createRequire(__filename);
let v8TagAtMiss: number | undefined;

const v8Tag = (): number => (ownRequire("node:v8") as typeof import("node:v8")).cachedDataVersionTag();
// Not path.join, which would run often enough to start V8's optimiser.
const cacheFileOf = (chunk: string): string => folder + path.sep + generation + chunk;
const fileOf = (chunk: string): string => __dirname + path.sep + chunk;
const readCode = (chunk: string): string => disk.readFileSync(fileOf(chunk), "utf8");

const isLasting = process.argv.some((word) => LASTING_COMMANDS.has(word));
const chunksToKeep = isLasting ? disk.readdirSync(__dirname).filter((name) => name.endsWith(".cjs")) : [];
const keptCode = new Map(chunksToKeep.map((chunk) => [chunk, readCode(chunk)]));

/** readFileSync and writeFileSync call back into node:fs for bytes, and that may be redirected by now. */
function readBytes(file: string): Buffer {
  const descriptor = disk.openSync(file, "r");
  try {
    const bytes = Buffer.allocUnsafe(disk.fstatSync(descriptor).size);
    return bytes.subarray(0, disk.readSync(descriptor, bytes));
  } finally {
    disk.closeSync(descriptor);
  }
}

/**
 * V8 crashes on damaged code, so a file holds everything twice, and counts only if its halves are equal. That takes
 * less time than it takes to load a module with a checksum.
 */
function readCache(chunk: string): Buffer | undefined {
  try {
    const bytes = readBytes(cacheFileOf(chunk));
    const half = bytes.subarray(0, bytes.length >> 1);
    return half.equals(bytes.subarray(half.length)) ? half : undefined;
  } catch {
    return undefined;
  }
}

/** A chunk's new cache holds the functions of its old one, and those that this run has called besides. */
function writeCaches(): void {
  disk.mkdirSync(folder, { recursive: true, mode: PRIVATE_FOLDER });
  if (freeBytes(folder) < LEAST_FREE_BYTES) return;
  for (const name of disk.readdirSync(folder))
    if (!name.startsWith(generation)) disk.unlinkSync(path.join(folder, name));
  for (const [chunk, { script }] of loaded) {
    const half = script.createCachedData();
    const temporary = `${cacheFileOf(chunk)}.${process.pid}`;
    const descriptor = disk.openSync(temporary, "w", PRIVATE_FILE);
    disk.writevSync(descriptor, [half, half]);
    disk.closeSync(descriptor);
    disk.renameSync(temporary, cacheFileOf(chunk));
  }
}

function load(request: string): unknown {
  const name = path.dirname(request) === __dirname ? `./${path.basename(request)}` : request;
  if (!OWN_CHUNK.test(name)) return ownRequire(name);
  const chunk = path.basename(name);
  if (loaded.has(chunk)) return loaded.get(chunk)!.module.exports;
  const file = fileOf(chunk);
  const code = keptCode.get(chunk) ?? readCode(chunk);
  const source = `(function (exports, require, module, __filename, __dirname) {${code}\n})`;
  const script = new vm.Script(source, { filename: file, cachedData: readCache(chunk) });
  if (script.cachedDataRejected !== false) v8TagAtMiss ??= v8Tag();
  const module = { exports: {} };
  loaded.set(chunk, { script, module });
  (script.runInThisContext() as (...args: unknown[]) => void)(module.exports, load, module, file, __dirname);
  return module.exports;
}

// Written after a good run, when they hold the functions that such a run calls.
process.on("exit", (code) => {
  try {
    if (code === 0 && v8TagAtMiss !== undefined && v8TagAtMiss === v8Tag()) writeCaches();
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
