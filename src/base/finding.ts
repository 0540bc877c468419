import { groupBy } from "./collections.ts";
import type { Problem } from "./error.ts";
import { printable, shortList } from "./wording.ts";

/**
 * Each code, with the way its findings are told:
 * - problem: `path:line:column: message`, apart from the notes. Only these can refuse a landing.
 * - list: one note for each message, followed by the paths that it is true of.
 * - remark: one note for each message, after the places that it is true of.
 * - sentence: a note that names its own paths.
 */
const TOLD_AS = {
  // The checks.
  syntax: "problem",
  type: "problem",
  unchecked: "list",
  doubt: "remark",
  "check-incomplete": "sentence",
  "broken-import": "sentence",
  placeholder: "remark",
  "conflict-marker": "remark",
  damage: "list",
  "read-only": "list",
  "hard-link": "list",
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
}

export const WHOLE_PROJECT = ".";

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

function noteOn(group: readonly Finding[]): string {
  const { code, message } = group[0]!;
  const places = group.map(({ path, line }) => (line === null ? path : `${path}:${line}`));
  if (TOLD_AS[code] === "list") return `${message}: ${shortList(places)}`;
  if (TOLD_AS[code] === "sentence") return message;
  return places.length > 1 ? `${shortList(places)}: each ${message}` : `${printable(places[0]!)}: ${message}`;
}

/** All but the problems, in words. */
export function notesOf(findings: readonly Finding[]): string[] {
  const told = findings.filter(({ code }) => TOLD_AS[code] !== "problem");
  const groups = groupBy(told, ({ code, message }) => `${code} ${message}`);
  return [...groups.values()].map(noteOn);
}
