// The words that the page and the terminal share. This runs in the browser too, so it imports only types and pure text.
import { clip, count, printable } from "../../base/wording.ts";
import type { FileSummary } from "../../change/file-diff.ts";
import type { SymbolChange } from "../../language/js/imports/symbols.ts";
import type { Action } from "../../workspace/land/forecast.ts";
import type { LogEntry } from "../../workspace/history/inspect.ts";

const TITLE_LENGTH = 200;
const UNITS = [
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["m", 60_000],
] as const;

export const STATUS_LETTERS: Record<FileSummary["status"], string> = {
  added: "A",
  modified: "M",
  deleted: "D",
  moved: "R",
};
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
  const touched =
    paths[0] === undefined
      ? kind === "snapshot"
        ? "Snapshot"
        : "No files"
      : paths[0] + (files > 1 ? ` and ${count(files - 1, "other")}` : "");
  const title = message?.trim().split(/\r?\n/)[0] || touched;
  return (reverses === null ? "" : kind === "redo" ? "Redo: " : "Undo: ") + printable(clip(title, TITLE_LENGTH));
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

export function symbolLists(
  symbols: SymbolChange | undefined,
): { label: string; names: { sign: "+" | "-"; name: string }[] }[] {
  return (["exports", "imports"] as const)
    .map((label) => ({
      label,
      names: (
        [
          ["-", "removed"],
          ["+", "added"],
        ] as const
      ).flatMap(([sign, side]) => (symbols?.[label][side] ?? []).map((name) => ({ sign, name: printable(name) }))),
    }))
    .filter(({ names }) => names.length > 0);
}
