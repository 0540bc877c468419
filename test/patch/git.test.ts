import path from "node:path";
import { describe, expect, test } from "vitest";
import { Stage } from "../../src/stage/stage.ts";
import { applyPatch } from "../../src/patch/apply.ts";
import { openProject } from "../../src/tree/project.ts";
import { stagedFiles, stageOn, thrownBy } from "../support/stage.ts";
import { makeTree, numberedLines, raw, readTree } from "../support/tree.ts";
import { seeded } from "./damage.mjs";
import { diffOf, git, patched, refusal, repository } from "./support.ts";

/** The whole staged tree, in the form that readTree gives. */
function stagedTree(stage) {
  const tree = {};
  for (const file of stage.overlay.subtree(stage.project.root)) {
    const entry = stage.overlay.entry(file);
    if (entry.kind === "symlink") tree[stage.shown(file)] = { link: entry.target };
    else if (entry.kind === "file") tree[stage.shown(file)] = { content: entry.content.bytes, mode: entry.mode };
    else if (stage.overlay.list(file).size === 0 && file !== stage.project.root)
      tree[stage.shown(file)] = { folder: true };
  }
  return readTree(makeTree(tree));
}

const random = seeded(7);
const noise = Buffer.from(Array.from({ length: 70_000 }, () => random(256)));
const [long, other] = [numberedLines(200), numberedLines(200).replaceAll("line", "some other row")];
const withoutHashes = (patch) => raw(patch.toString("latin1").replace(/^index \w+\.\.\w+(?: 100\d+)?\n/gm, ""));

describe.each([
  ["with", (patch) => patch],
  ["without", withoutHashes],
])("git's own patches, %s their hashes", (kind, alter) => {
  test.each([
    ["a move with an edit", { "d/a": long }, { d: null, "e/b": `${long}more\n` }],
    ["a copy of a file that changes too", { a: long }, { a: long.replace("line 1\n", "one\n"), z: `${long}more\n` }],
    ["a swap", { a: long, b: other }, { a: other, b: long }],
    [
      "modes",
      { a: "1\n", b: { content: "2\n", mode: 0o755 } },
      { a: { content: "1\n", mode: 0o755 }, b: { content: "3\n", mode: 0o644 }, c: { content: "4\n", mode: 0o755 } },
    ],
    [
      "symlinks",
      { a: { link: "x" }, b: { link: "y" }, c: "file\n" },
      [{ c: null }, { c: { link: "a" }, d: { link: "z" } }],
    ],
    [
      "a file becomes a folder, and back",
      { a: "1\n", "b/c": "2\n" },
      [
        { a: null, b: null },
        { "a/x": "3\n", b: "4\n" },
      ],
    ],
    ["empty files", { a: "", b: "1\n" }, { a: null, b: "" }],
    [
      "quoted names and spaces",
      { 'é "q"\t.txt': "1\n", "a b/c d": long },
      { 'é "q"\t.txt': "2\n", "a b": null, "x b/y": long, "e f": "" },
    ],
    [
      "legacy bytes beside UTF-8",
      { a: raw("\xe9\n1\n"), b: "é\n" },
      { a: raw("\xe9\n\x82\xa0\n"), b: "ü\n", c: raw("\xff\n") },
    ],
    [
      "endings and BOMs",
      { a: "1\r\n2\n", b: "\ufeff1\n", c: "1\r2\r", d: "1" },
      { a: "1\n2\r\n3\r\n", b: "1\n", c: "1\r3\r", d: "1\n2", e: "x\r\ny\n" },
    ],
    ...(kind === "with"
      ? [
          [
            "binary literals and deltas",
            { a: noise, b: raw("\0\x01") },
            { a: Buffer.concat([noise, raw("\0tail")]), b: null, c: raw("\0\x02") },
          ],
        ]
      : []),
  ])("%s", (_, before, changes) => {
    const root = repository(before, changes);
    const stage = stageOn(before);
    applyPatch(stage, alter(git(root, "diff", "--binary", "-B", "-M", "-C", "HEAD^", "HEAD")));
    expect(stagedTree(stage)).toEqual(readTree(root));
  });
});

test("a symlink's new target, and its removal", () => {
  const patch =
    "diff --git a/l b/l\nindex 1111111..2222222 120000\n--- a/l\n+++ b/l\n@@ -1 +1 @@\n-x\n\\ No newline at end of file\n+y\n\\ No newline at end of file\n" +
    "diff --git a/m b/m\ndeleted file mode 120000\n--- a/m\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n\\ No newline at end of file\n";
  expect(patched({ l: { link: "x" }, m: { link: "x" }, x: "x" }, patch)).toEqual({ l: { link: "y" }, m: null });
});

test.each([
  ["format-patch", "--stdout", "-2"],
  ["log", "-p", "--reverse", "-2"],
])("a series from git %s", (...command) => {
  const root = repository({ a: long }, { a: `${long}1\n` }, { a: null, b: `${long}1\n2\n` });
  expect(patched({ a: long }, git(root, ...command))).toEqual({ a: null, b: `${long}1\n2\n` });
});

describe("refusals", () => {
  const root = () => repository({ a: long, b: raw("\0\x01") }, { a: `${long}1\n2\n3\n`, b: raw("\0\x02") });

  test("a binary with no data points to the full patch", () => {
    expect(refusal({ a: long, b: raw("\0\x01") }, git(root(), "diff", "HEAD^")).hint).toContain(
      "txedit show ID --patch",
    );
  });

  test("a binary patch for other bytes", () => {
    expect(refusal({ a: long, b: raw("\0\x03") }, git(root(), "diff", "--binary", "HEAD^")).code).toBe("NO_MATCH");
  });

  test("a patch that is cut off, or has been applied", () => {
    const patch = git(root(), "diff", "HEAD^", "--", "a").toString();
    expect(refusal({ a: long }, patch.slice(0, -"+3\n".length)).message).toContain("cut off");
    expect(refusal({ a: `${long}1\n2\n3\n` }, patch).message).toContain("already");
  });
});

describe("from a subfolder", () => {
  const inSubfolder = (files, patch) => {
    const stage = Stage.open(
      openProject(path.join(makeTree({ "txedit.json": "{}", "sub/keep": "", ...files }), "sub")),
    );
    applyPatch(stage, patch);
    return stagedFiles(stage);
  };
  const gitDiff = (file) => `diff --git a/${file} b/${file}\n${diffOf(file, "@@ -1 +1 @@\n-1\n+2\n")}`;
  const both = { f: "1\n", "sub/f": "1\n" };

  test("the files show where the paths start", () => {
    expect(inSubfolder(both, gitDiff("sub/f"))).toEqual({ "sub/f": "2\n" });
    expect(inSubfolder({ "sub/f": "1\n" }, gitDiff("f"))).toEqual({ "sub/f": "2\n" });
  });

  test("a git patch that fits both is refused", () => {
    expect(thrownBy(() => inSubfolder(both, gitDiff("f"))).code).toBe("AMBIGUOUS");
  });

  test("a plain diff starts here, and a dry run's output at the root", () => {
    const banner = "# txedit dry-run 3fa9c21e: nothing written (to land it: txedit apply 3fa9c21e)\n";
    expect(inSubfolder(both, diffOf("f", "@@\n-1\n+2\n"))).toEqual({ "sub/f": "2\n" });
    expect(inSubfolder(both, banner + gitDiff("f") + banner)).toEqual({ f: "2\n" });
  });
});
