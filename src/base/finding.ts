import { groupBy } from "./collections.ts";
import type { Problem } from "./error.ts";
import { count, printable, shortList } from "./wording.ts";

/**
 * Each code, with the way its findings are told:
 * - problem: `path:line:column: message`, apart from the notes. Only these can refuse a landing.
 * - list: one note for each message, followed by the paths that it is true of.
 * - remark: one note for each message, after the places that it is true of.
 * - sentence: a note that names its own paths.
 * - line: a note each for the first few, as `path:line: text`, and then a count of the rest.
 */
const TOLD_AS = {
  // The checks.
  syntax: "problem",
  type: "problem",
  "earlier-type": "remark",
  unchecked: "list",
  doubt: "remark",
  duplicate: "remark",
  "check-incomplete": "sentence",
  "out-of-time": "sentence",
  "broken-import": "sentence",
  "broken-dependent": "sentence",
  placeholder: "remark",
  "conflict-marker": "remark",
  damage: "list",
  "read-only": "list",
  "hard-link": "list",
  // What a rename or a move did not reach. The message is the line's text.
  leftover: "line",
  // What a command did besides changing its copy.
  "not-staged": "list",
  relocated: "list",
  "reached-project": "list",
  // What a landing meets on disk.
  merged: "list",
  followed: "sentence",
  marked: "list",
  skipped: "list",
  overwritten: "list",
  "landed-before": "list",
  "folder-kept": "list",
  // What an undo or a restore leaves, or cannot bring back.
  "not-captured": "list",
  lost: "list",
  "only-copy": "list",
  "made-since": "list",
  unnamed: "list",
  "not-ours": "list",
  "git-state": "sentence",
} as const;

export type FindingCode = keyof typeof TOLD_AS;

/** One thing that a reviewer should know about a change. Code goes by `code`; `message` is for people and models. */
export interface Finding {
  code: FindingCode;
  /** From the root; "." for the project as a whole. */
  path: string;
  /** From 1. Null for the whole file. */
  line: number | null;
  column?: number;
  message: string;
  /** What can be done about it. */
  hint?: string;
}

export const WHOLE_PROJECT = ".";
const LINES_TOLD = 8;

/** One finding for each path. */
export function findingsFor(code: FindingCode, paths: Iterable<string>, message: string): Finding[] {
  return Array.from(paths, (path) => ({ code, path, line: null, message }));
}

export function withCode(findings: readonly Finding[], ...codes: FindingCode[]): Finding[] {
  return findings.filter(({ code }) => codes.includes(code));
}

export function pathsWithCode(findings: readonly Finding[], ...codes: FindingCode[]): string[] {
  return [...new Set(withCode(findings, ...codes).map(({ path }) => path))];
}

export function problemsOf(findings: readonly Finding[]): Problem[] {
  return findings
    .filter(({ code }) => TOLD_AS[code] === "problem")
    .map(({ path, line, column = 1, message }) => ({ path, line: line ?? 1, column, message }));
}

const placeOf = ({ path, line }: Finding): string => (line === null ? path : `${path}:${line}`);

function linesLeft(findings: readonly Finding[]): string[] {
  const lines = [
    ...new Set(findings.map((finding) => printable(`left over: ${placeOf(finding)}: ${finding.message}`))),
  ];
  const rest = lines.splice(LINES_TOLD);
  return rest.length > 0 ? [...lines, `left over: ${count(rest.length, "more line")}; --json lists them all`] : lines;
}

function noteOn(group: readonly Finding[]): string {
  const { code, message, hint } = group[0]!;
  const places = group.map(placeOf);
  if (TOLD_AS[code] === "list") return `${message}: ${shortList(places)}${hint ? ` (${hint})` : ""}`;
  if (TOLD_AS[code] === "sentence") return message;
  return places.length > 1 ? `${shortList(places)}: each ${message}` : `${printable(places[0]!)}: ${message}`;
}

/** All but the problems, in words. */
export function notesOf(findings: readonly Finding[]): string[] {
  const told = findings.filter(({ code }) => TOLD_AS[code] !== "problem" && TOLD_AS[code] !== "line");
  const lines = findings.filter(({ code }) => TOLD_AS[code] === "line");
  const groups = groupBy(told, ({ code, message, hint }) => `${code} ${message} ${hint}`);
  return [...[...groups.values()].map(noteOn), ...linesLeft(lines)];
}
