import { execFileSync } from "node:child_process";
import { expect } from "vitest";
import { applyPatch } from "../../src/patch/apply.ts";
import { stagedFiles, stageOn, thrownBy } from "../support/stage.ts";
import { makeTree, writeTree } from "../support/tree.ts";

export const envelope = (body) => `*** Begin Patch\n${body}*** End Patch\n`;
export const update = (file, body) => envelope(`*** Update File: ${file}\n${body}`);
export const diffOf = (file, body) => `--- a/${file}\n+++ b/${file}\n${body}`;
export const block = (file, old, text) => `${file}\n<<<<<<< SEARCH\n${old}=======\n${text}>>>>>>> REPLACE\n`;

export function patched(files, patch, options) {
  const stage = stageOn(files);
  applyPatch(stage, patch, options);
  return stagedFiles(stage);
}

export function notesOf(files, patch, options) {
  const stage = stageOn(files);
  applyPatch(stage, patch, options);
  return [...stage.run.notes].join("\n");
}

/** The error, once it is known that nothing was staged or noted. */
export function refusal(files, patch, options) {
  const stage = stageOn(files);
  const error = thrownBy(() => applyPatch(stage, patch, options));
  expect(stage.overlay.changeset()).toEqual([]);
  expect(stage.run.notes.size).toBe(0);
  return error;
}

export const git = (cwd, ...args) =>
  execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", ...args], {
    cwd,
    maxBuffer: 1 << 28,
    stdio: "pipe",
  });

/** A repository with one commit for `before`, and one for each later set of changes (null removes). */
export function repository(before, ...steps) {
  const root = makeTree();
  git(root, "init", "-q");
  for (const files of [before, ...steps]) {
    for (const changes of [files].flat()) writeTree(root, changes);
    git(root, "add", "-A");
    git(
      root,
      "commit",
      "-q",
      "--allow-empty",
      "-m",
      "Change things\n\n- one\n+ two\n--- a/quoted\n+++ b/quoted\n@@ -1 +1 @@",
    );
  }
  return root;
}
