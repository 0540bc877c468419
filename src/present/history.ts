import { findingsFor, notesOf } from "../base/finding.ts";
import { byteSize, clip, count, printable, shellWord } from "../base/wording.ts";
import type { LogEntry, LogResult, Savings, ShowResult, StatusResult } from "../workspace/history/inspect.ts";

/** How a front end marks up text. A terminal colours it; the others leave it alone. */
export type Styled = (style: "yellow" | "cyan", text: string) => string;

const MESSAGE_LENGTH = 72;
const KIND_WIDTH = "· snapshot ".length;
const SHOWN_PLANS = 5;
const SHOWN_FAILURES = 3;
export const plain: Styled = (_style, text) => text;

function localTime(iso: string): string {
  const time = new Date(iso);
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000)
    .toISOString()
    .replace(/T(\d\d:\d\d:\d\d).*/, " $1");
}

/** One row, whatever a message or a file name holds. */
export function logRow(entry: LogEntry, styled = plain): string {
  const { id, time, kind, state, message, files, paths, added, removed, parent } = entry;
  const what = files === 1 && paths[0] !== undefined ? printable(clip(paths[0], MESSAGE_LENGTH)) : count(files, "file");
  const lines = added || removed ? ` +${added} -${removed}` : "";
  const stateIsNews = state !== null && (state !== "landed" || kind === "plan");
  const cells = [
    styled("yellow", id),
    localTime(time),
    (parent === null ? kind : `· ${kind}`).padEnd(KIND_WIDTH) + what + lines,
    stateIsNews ? styled("cyan", `(${state})`) : "",
    message ? printable(clip(message.trim(), MESSAGE_LENGTH)) : "",
  ];
  return `${cells.filter(Boolean).join("  ")}\n`;
}

/** `isFiltered` says that `total` counts steps which were never asked for. */
export function logText({ entries, total, path }: LogResult, isFiltered = false, styled = plain): string {
  const shown = entries.filter(({ kind, state }) => kind !== "plan" || state !== "landed");
  const older = isFiltered ? 0 : total - entries.length;
  const rest =
    older > 0
      ? `… ${count(older, "older step")} (txedit log ${path === undefined ? "" : `${shellWord(path || ".")} `}-n 0)\n`
      : "";
  const none = path === undefined ? "no steps yet\n" : `no step has touched ${printable(path || ".")}\n`;
  return shown.map((entry) => logRow(entry, styled)).join("") + rest || none;
}

/** The result, with what a turn is unsure of or has left out. */
export function withTurnFindings(result: ShowResult): ShowResult {
  const { turn } = result.step;
  const notTheAgents = (turn?.left ?? []).map(({ path }) => path).filter((path) => !turn!.others.includes(path));
  const about = [
    ...findingsFor("unnamed", turn?.unclaimed ?? [], "named by no tool"),
    ...findingsFor("not-ours", turn?.others ?? [], "left to other sessions"),
    ...findingsFor("not-ours", notTheAgents, "changed by somebody else too, which is left out"),
    ...findingsFor("not-captured", turn?.unknown ?? [], "changed, but not captured"),
  ];
  return { ...result, findings: [...result.findings, ...about], notes: [...result.notes, ...notesOf(about)] };
}

function triedRow(label: string, { lastTry }: LogEntry): string {
  if (!lastTry) return "";
  const { command, passed, how, time, stale } = lastTry;
  const verdict = `\`${clip(command, MESSAGE_LENGTH)}\` ${passed ? "passed" : how} at ${localTime(time)}`;
  return `${label}${printable(verdict)}${stale ? " (stale: the disk has changed since)" : ""}\n`;
}

/** `body` is the diff or the summary. */
export function showText({ id, step, files }: ShowResult, body: string, styled = plain): string {
  const isInverse = id !== step.id;
  const next =
    step.kind === "plan" || isInverse ? `to land it: txedit apply ${id}` : `to revert: txedit apply ${step.undoId}`;
  const footer = files.length > 0 ? `# txedit ${id} (${next})\n` : "";
  return `# ${isInverse ? "the reverse of " : ""}${logRow(step, styled)}${triedRow("# tried: ", step)}${body}${footer}`;
}

function savingsRow({ snapshots, snapshotBytes, distinctBytes, compressedBytes }: Savings): string {
  if (distinctBytes === 0) return "";
  const once = byteSize(Math.max(0, snapshotBytes - distinctBytes));
  const packed = byteSize(distinctBytes - compressedBytes);
  const whole = `${count(snapshots, "snapshot")}, ${byteSize(snapshotBytes)} as plain copies`;
  return `saved    ${once} by deduplication and ${packed} by compression (${whole})\n`;
}

export function statusText(status: StatusResult, styled = plain): string {
  const { root, store, mergeBinding, last, pending, openTurns, hookFailures, checkouts } = status;
  return [
    `root     ${printable(root)}\n`,
    `store    ${printable(store.path)} (${byteSize(store.bytes)}, ${count(store.steps, "step")})\n`,
    savingsRow(status.savings),
    checkouts.count > 0
      ? `copies   ${count(checkouts.count, "checkout")} (${byteSize(checkouts.bytes)} of sources; gc removes them)\n`
      : "",
    `merges   libgit2 through ${mergeBinding}\n`,
    ...openTurns.map(
      ({ id, session }) => `turn     ${id} is open${session === null ? "" : ` in session ${printable(session)}`}\n`,
    ),
    ...hookFailures.slice(0, SHOWN_FAILURES).map(({ agent, times, time, message, hint }) => {
      const what = `${agent} failed ${count(times, "time")}, last at ${localTime(time)}`;
      return `hook     ${printable(`${what}: ${message}. ${hint}`)}\n`;
    }),
    last ? `last     ${logRow(last, styled)}` : "",
    ...pending.slice(0, SHOWN_PLANS).map((plan) => `waiting  ${logRow(plan, styled)}${triedRow("  tried  ", plan)}`),
  ].join("");
}
