import path from "node:path";
import { disk } from "../base/disk.ts";

/** An absolute path with the symlinks resolved in as much of it as exists. */
export function realPathOfNearest(file: string): string {
  return disk.existsSync(file)
    ? disk.realpathSync(file)
    : path.join(realPathOfNearest(path.dirname(file)), path.basename(file));
}
