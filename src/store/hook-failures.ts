import path from "node:path";
import { disk, readOptionalText, PRIVATE_FILE } from "../base/disk.ts";
import { withReserve } from "./reserve.ts";

/** A hook cannot print, so its failures are kept in a file: beside the database, since that may be what is wrong. */
export interface HookFailure {
  /** ISO 8601, of the last time. */
  time: string;
  agent: string;
  code: string;
  message: string;
  hint: string;
  times: number;
  session?: string;
  /** It kept nothing from being recorded. */
  isHarmless?: boolean;
  /** ISO 8601, of the last event that was skipped because this failure still stood. */
  skipped?: string;
}

const FILE = "hook-failures.json";
const KEPT_FAILURES = 20;
const SHOWN_FOR_MS = 7 * 24 * 60 * 60 * 1000;

/** Those of the last week, newest first. */
export function hookFailures(folder: string): HookFailure[] {
  try {
    const all = JSON.parse(readOptionalText(path.join(folder, FILE)) ?? "[]") as HookFailure[];
    return all.filter(({ time }) => Date.now() - Date.parse(time) < SHOWN_FOR_MS);
  } catch {
    // A log that cannot be read must not stop `status` or `doctor`; the next failure replaces it.
    return [];
  }
}

function save(folder: string, all: readonly HookFailure[]): void {
  const temporary = path.join(folder, `${FILE}.${process.pid}`);
  withReserve(folder, () =>
    disk.writeFileSync(temporary, JSON.stringify(all.slice(0, KEPT_FAILURES)), { mode: PRIVATE_FILE }),
  );
  disk.renameSync(temporary, path.join(folder, FILE));
}

/** The same failure again only raises its count. */
export function logHookFailure(folder: string, failure: Omit<HookFailure, "time" | "times">): void {
  const known = hookFailures(folder);
  const same = known.find(({ agent, message }) => agent === failure.agent && message === failure.message);
  const fresh = { ...failure, time: new Date().toISOString(), times: (same?.times ?? 0) + 1 };
  save(folder, [fresh, ...known.filter((other) => other !== same)]);
}

export function logSkippedEvent(folder: string, code: string): void {
  const skipped = new Date().toISOString();
  save(
    folder,
    hookFailures(folder).map((failure) => (failure.code === code ? { ...failure, skipped } : failure)),
  );
}

export function clearHookFailures(folder: string): void {
  disk.rmSync(path.join(folder, FILE), { force: true });
}
