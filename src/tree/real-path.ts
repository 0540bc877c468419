import fs from "node:fs";
import path from "node:path";
import { disk, withRealDisk } from "../base/disk.ts";

/** An absolute path with the symlinks resolved in as much of it as exists. */
export function realPathOfNearest(file: string): string {
  return disk.existsSync(file)
    ? disk.realpathSync(file)
    : path.join(realPathOfNearest(path.dirname(file)), path.basename(file));
}

/** A real path in the case that the disk holds it in. Some of Windows's virtual drives cannot tell. */
export function trueSpelling(real: string): string {
  try {
    return withRealDisk(() => fs.realpathSync.native(real));
  } catch {
    return real;
  }
}
