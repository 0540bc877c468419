import { isUtf8 } from "node:buffer";
import { Stage } from "../../src/stage/stage.ts";
import { openProject } from "../../src/tree/project.ts";
import { makeTree } from "./tree.ts";

/** A stage on a fresh folder that holds `files`. */
export function stageOn(files = {}) {
  return Stage.open(openProject(makeTree(files)));
}

/** What the stage changes, as path to text, bytes, { link } or null. Folders are left out. */
export function stagedFiles(stage) {
  const files = {};
  for (const { path, before, after } of stage.overlay.changeset()) {
    if (after.kind === "file")
      files[path] = isUtf8(after.content.bytes) ? after.content.bytes.toString() : after.content.bytes;
    else if (after.kind === "symlink") files[path] = { link: after.target };
    else if (before.kind === "file" || before.kind === "symlink") files[path] = null;
  }
  return files;
}

/** The error that `work` throws. */
export function thrownBy(work) {
  try {
    work();
  } catch (error) {
    return error;
  }
  throw new Error("expected an error");
}
