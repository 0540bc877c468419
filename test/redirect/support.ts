import realFs from "node:fs";
import { createOverlayFs } from "../../src/script/redirect/overlay-fs.ts";
import { createOverlayPromises } from "../../src/script/redirect/overlay-promises.ts";
import { stageOn } from "../support/stage.ts";

/** An fs object over a stage on a fresh folder that holds `files`. node:fs itself stays as it is. */
export function overlayFs(files = {}) {
  const stage = stageOn(files);
  const fs = createOverlayFs(realFs, () => stage);
  return { stage, root: stage.project.root, fs, promises: createOverlayPromises(realFs.promises, fs) };
}

/** Every path below `root` as `fs` shows it, with its mode and its bytes or target. */
export function treeThrough(fs, root, prefix = "") {
  return Object.fromEntries(
    fs.readdirSync(`${root}/${prefix}`).flatMap((name) => {
      const file = `${root}/${prefix}${name}`;
      const stats = fs.lstatSync(file);
      const held = stats.isFile()
        ? fs.readFileSync(file, "hex")
        : stats.isSymbolicLink()
          ? fs.readlinkSync(file).replace(root, "")
          : "";
      const inner = stats.isDirectory() ? Object.entries(treeThrough(fs, root, `${prefix}${name}/`)) : [];
      return [[prefix + name, `${stats.mode.toString(8)} ${held}`], ...inner];
    }),
  );
}
