import { constants } from "node:fs";
import { disk } from "../../base/disk.ts";
import type { Stage } from "../../stage/stage.ts";
import { failure } from "./errors.ts";
import { Target } from "./target.ts";

/**
 * Lets process.chdir enter a folder that is only staged, where the system cannot follow. node:fs, `tx` and node:path
 * all ask process.cwd. The function returned gives that folder for as long as the script is in it.
 */
export function redirectCurrentFolder(stage: () => Stage): () => string | undefined {
  const { chdir, cwd } = process;
  let stagedFolder: string | undefined;
  process.cwd = () => stagedFolder ?? cwd();
  process.chdir = (folder) => {
    const target = new Target(stage(), folder, failure("chdir", process.cwd(), folder));
    if (!target.realPath && target.existing().entry.kind !== "directory") throw target.fail("ENOTDIR");
    target.assertPermits(constants.X_OK);
    const { file, realPath } = target;
    // The disk may hold a file there, or a link to some other folder.
    const isOnDisk = disk.existsSync(`${file}/.`) && disk.realpathSync(file) === file;
    if (realPath || isOnDisk) chdir(realPath ?? file);
    stagedFolder = realPath || isOnDisk ? undefined : file;
  };
  return () => stagedFolder;
}
