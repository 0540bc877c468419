// The shape of src/, as docs/architecture.md draws it.
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { parseSync } from "oxc-parser";
import { expect, test } from "vitest";

const SOURCE = fileURLToPath(new URL("../src", import.meta.url));
const FRONT_ENDS = ["cli", "mcp", "agents", "studio", "tui", "library"];
/** Top first. Folders of one row may import one another, but never in a circle. */
const LAYERS = [
  FRONT_ENDS,
  ["present", "host"],
  ["workspace"],
  ["checks"],
  ["script", "patch", "actions"],
  ["language"],
  ["stage", "land", "snapshot", "checkout"],
  ["store", "tree", "merge"],
  ["change", "text", "base"],
];

/** The files at the top of src/ are the library and its exports. */
const folderOf = (file) => (file.includes("/") ? file.split("/")[0] : "library");
const depthOf = (folder) => LAYERS.findIndex((layer) => layer.includes(folder));

function importsOf(file) {
  const text = fs.readFileSync(path.join(SOURCE, file), "utf8");
  const { staticImports, staticExports, dynamicImports } = parseSync(file, text).module;
  const specifiers = [
    ...staticImports.map(({ moduleRequest }) => moduleRequest.value),
    ...staticExports.flatMap(({ entries }) => entries.flatMap(({ moduleRequest }) => moduleRequest?.value ?? [])),
    ...dynamicImports.map(({ moduleRequest }) => text.slice(moduleRequest.start + 1, moduleRequest.end - 1)),
  ];
  return specifiers
    .filter((specifier) => specifier.startsWith("."))
    .map((specifier) => path.posix.join(path.posix.dirname(file), specifier))
    .filter((target) => !target.startsWith(".."));
}

const files = fs
  .readdirSync(SOURCE, { recursive: true })
  .map((file) => file.replaceAll(path.sep, "/"))
  .filter((file) => /\.tsx?$/.test(file));
const imports = files
  .flatMap((file) => importsOf(file).map((target) => ({ file, target, from: folderOf(file), to: folderOf(target) })))
  .filter(({ from, to }) => from !== to);
const listed = (some) => some.map(({ file, target }) => `${file} imports ${target}`);

test("every folder has a layer", () => {
  expect(files.filter((file) => depthOf(folderOf(file)) < 0)).toEqual([]);
  expect(imports.length).toBeGreaterThan(100);
});

test("imports point down", () => {
  expect(listed(imports.filter(({ from, to }) => depthOf(to) < depthOf(from)))).toEqual([]);
});

test("only the command line imports another front end", () => {
  expect(listed(imports.filter(({ from, to }) => from !== "cli" && FRONT_ENDS.includes(to)))).toEqual([]);
});

test("no two folders depend on each other", () => {
  const reaches = (start, goal) => {
    const seen = new Set([start]);
    for (const folder of seen) for (const { from, to } of imports) if (from === folder) seen.add(to);
    return seen.has(goal);
  };
  const sideways = imports.filter(({ from, to }) => depthOf(from) === depthOf(to));
  expect(listed(sideways.filter(({ from, to }) => reaches(to, from)))).toEqual([]);
});

test("front ends leave the history to the workspace", () => {
  const touchesStore = (file) =>
    /(store|\))\.(steps|blobs|database)\b/.test(fs.readFileSync(path.join(SOURCE, file), "utf8"));
  expect(files.filter((file) => FRONT_ENDS.includes(folderOf(file)) && touchesStore(file))).toEqual([]);
});
