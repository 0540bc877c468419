// The words that the page and the terminal share. It runs in the browser too, so it imports only types and pure text.
import { clip, count, printable } from "../../base/wording.ts";
import type { SymbolChange } from "../../language/js/imports/symbols.ts";
import type { Action } from "../../workspace/land/forecast.ts";
import type { LogEntry } from "../../workspace/history/inspect.ts";

const TITLE_LENGTH = 200;
const UNITS = [
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["m", 60_000],
] as const;

export const KIND_NAMES: Record<LogEntry["kind"], string> = {
  plan: "plan",
  apply: "landing",
  undo: "undo",
  redo: "redo",
  restore: "restore",
  snapshot: "snapshot",
  turn: "turn",
};
export const ACTION_WORDS: Record<Action["kind"], { verb: string; done: string }> = {
  apply: { verb: "Apply", done: "Applied" },
  revert: { verb: "Revert", done: "Reverted" },
  restore: { verb: "Restore", done: "Restored" },
};

/** One line that names a step: its message, or else what it touched. */
export function titleOf({ kind, message, files, paths, reverses }: LogEntry): string {
  const untouched = kind === "snapshot" ? "Snapshot" : "No files";
  const others = files > 1 ? ` and ${count(files - 1, "other")}` : "";
  const touched = paths[0] === undefined ? untouched : paths[0] + others;
  const title = printable(clip(message?.trim().split(/\r?\n/)[0] || touched, TITLE_LENGTH));
  if (reverses === null) return title;
  return kind === "redo" ? `Redo: ${title}` : `Undo: ${title}`;
}

/** The state, where it is not the usual one. */
export function notableState({ state }: LogEntry): string | undefined {
  return state === null || state === "landed" || state === "pending" ? undefined : state;
}

export function age(time: string, now = Date.now()): string {
  const passed = now - Date.parse(time);
  const unit = UNITS.find(([, length]) => passed >= length);
  return unit ? `${Math.floor(passed / unit[1])}${unit[0]} ago` : "just now";
}

interface SignedName {
  sign: "+" | "-";
  name: string;
}

export function symbolLists(symbols: SymbolChange | undefined): { label: string; names: SignedName[] }[] {
  if (!symbols) return [];
  const signed = (sign: "+" | "-", names: string[]): SignedName[] =>
    names.map((name) => ({ sign, name: printable(name) }));
  return (["exports", "imports"] as const)
    .map((label) => ({ label, names: [...signed("-", symbols[label].removed), ...signed("+", symbols[label].added)] }))
    .filter(({ names }) => names.length > 0);
}
