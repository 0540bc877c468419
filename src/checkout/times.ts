// Build tools take a source for built when an output is newer. So the copy's times keep two rules:
// - They have the order of the project's times, with the files of a plan last.
// - A file whose bytes have changed is newer than all that was built in the copy.
import fs from "node:fs";
import path from "node:path";
import { sleepSync } from "../base/sleep.ts";
import { quickStat } from "../snapshot/quick-stat.ts";
import { MS_PER_SECOND, setTime, stampOf } from "./files.ts";
import { type FileItem, filesOf, type FolderItem } from "./manifest.ts";
import type { Site } from "./site.ts";
import type { Sources } from "./sources.ts";

/** Node sets times in whole microseconds. */
const STEP_MS = 0.004;
/** FAT's clock ticks every two seconds. */
const LONGEST_TICK_MS = 3000;

export interface Built {
  /** When the newest of the copy's outputs may have been written. Undefined if it holds none. */
  until: number | undefined;
  /** True when some have just come from the project, where they were built without the plan. */
  isFromProject: boolean;
}

const orderOf = ({ time }: FileItem): number => time ?? Number.MAX_VALUE;

/** Python's bytecode and some versions of make compare whole seconds. */
function waitForSecondAfter(time: number): void {
  const next = (Math.floor(Math.min(time, Date.now()) / MS_PER_SECOND) + 1) * MS_PER_SECOND;
  while (Date.now() < next) sleepSync(next - Date.now());
}

function date(file: string, item: FileItem, time: number): void {
  setTime(file, time);
  item.dated = time;
  item.stamp = stampOf(quickStat(file)!);
}

/** Gives the files their times. Tells the latest of those, or undefined if it changed none. */
export function dateFiles(
  site: Site,
  root: FolderItem,
  { written, restored }: Sources,
  built: Built,
): number | undefined {
  if (written.size + restored.size === 0 && !built.isFromProject) return undefined;
  const hasOutputs = built.until !== undefined;
  // A file that was put back may itself be an output, so it must not get ahead of what was newer.
  let oldest = built.isFromProject || [...written].some(({ time }) => time !== undefined) ? Number.MAX_VALUE : Infinity;
  for (const item of hasOutputs ? restored : []) oldest = Math.min(oldest, orderOf(item));
  const late: [string, FileItem][] = [];
  for (const [file, item] of filesOf(root, site.copy)) {
    if (written.has(item) || orderOf(item) >= oldest) late.push([file, item]);
    else if (restored.has(item) && item.dated !== undefined) date(file, item, item.dated);
  }
  if (late.length > 0 && hasOutputs) waitForSecondAfter(built.until!);
  late.sort(([, a], [, b]) => Math.sign(orderOf(a) - orderOf(b)));
  let time = Date.now() + 1;
  late.forEach(([file, item], index) => {
    if (index > 0 && orderOf(item) > orderOf(late[index - 1]![1])) time += STEP_MS;
    date(file, item, time);
  });
  return time;
}

/**
 * Waits until the file system's clock has passed `time` and all that was written so far. Whatever a command then writes
 * has a new stamp, and is newer than the sources. Gives that clock's time.
 */
export function letClockPass({ folder }: Site, time = 0): number {
  const probe = path.join(folder, "clock");
  const read = (): number => {
    fs.appendFileSync(probe, "");
    setTime(probe, Date.now());
    return fs.statSync(probe).ctimeMs;
  };
  const passed = Math.max(read(), time);
  const deadline = Date.now() + LONGEST_TICK_MS;
  for (let now = read(); ; now = read()) {
    if (now > passed || Date.now() > deadline) return now;
    sleepSync(1);
  }
}
