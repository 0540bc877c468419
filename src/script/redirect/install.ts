import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import type { Stage } from "../../stage/stage.ts";
import { type BuiltInPatch, patchBuiltIns } from "./built-ins.ts";
import { redirectCurrentFolder } from "./current-folder.ts";
import { guardExec, guardUnknown } from "./guards.ts";
import { createOverlayFs, type Functions } from "./overlay-fs.ts";
import { createOverlayPromises } from "./overlay-promises.ts";

export interface RedirectOptions {
  /** The stage of the scope that is running now. */
  stage: () => Stage;
  allowExec: boolean;
}

function replace(exports: object, label: string, functions: Functions): void {
  guardUnknown(exports as Record<string, unknown>, label, functions);
  Object.assign(exports, functions);
}

/** Sends node:fs and process.chdir to the overlay for the rest of this process's life. */
export function installRedirect({ stage, allowExec }: RedirectOptions): void {
  const functions = createOverlayFs(fs, stage);
  replace(fs, "fs", functions);
  const stagedFolder = redirectCurrentFolder(stage);
  const promises: BuiltInPatch = {
    name: "fs",
    listedAs: "internal/fs/promises",
    patch: () => replace(fs.promises, "fs.promises", createOverlayPromises(fs.promises, functions)),
  };
  patchBuiltIns([promises, ...guardExec(allowExec, stagedFolder)]);
  syncBuiltinESMExports();
}
