import { type Finding, findingsFor, WHOLE_PROJECT } from "../base/finding.ts";
import { count } from "../base/wording.ts";
import { type Changeset, filePairs } from "../change/changeset.ts";
import type { Entry } from "../change/entry.ts";
import { lineBreakOf } from "../text/lines.ts";
import { quoted } from "../patch/model.ts";

const MAX_WARNINGS = 10;
/** A placeholder is a short remark. The bound also keeps the patterns below quick on minified files. */
const MAX_REMARK_LENGTH = 160;
/** One scan of each changed file; only lines that hold one of these are looked at. */
const CLUE = /<{7}|>{7}|\.\.\.|…|nchanged|est of|xisting|mitted|he same|s before|emaining/g;
const CONFLICT_MARKER = /^(?:<{7}|>{7})(?: |$)/;
const REMARK = /^(?:\/\/+|#+|\{?\/\*+|\*|<!--|--|;+|%+|[[(<]|(?=\.\.\.|…))(.*)$/;
const ELLIPSIS = /^[\s[(]*(?:\.\.\.|…)(?![\w$([{])|(?:\.\.\.|…)[\s\])*/}>-]*$/;
const LEFT_OUT =
  /\b(?:rest|remaining|remainder|existing|previous|original|other|same|unchanged|omitted|truncated|snip|etc|more)\b/i;
const SAYS_SO = new RegExp(
  [
    String.raw`\brest of (?:the )?(?:\w+ )?(?:code|file|function|method|class|implementation|component|module|config\w*|logic|content)\b`,
    String.raw`\b(?:rest|code|methods|functions|imports|everything else|lines)\b.{0,30}\b(?:unchanged|the same|as before|omitted)\b`,
    String.raw`\bexisting (?:code|implementation|logic|methods|imports) (?:goes |stays )?here\b|\bomitted for brevity\b|^\W*(?:unchanged|same as before|existing code)\W*$`,
  ].join("|"),
  "i",
);

function isPlaceholder(line: string): boolean {
  const remark = REMARK.exec(line)?.[1];
  if (remark === undefined) return false;
  // A bare "..." is Python's own, but inside a comment it stands for something.
  return (
    SAYS_SO.test(remark) ||
    (ELLIPSIS.test(remark) && (LEFT_OUT.test(remark) || (remark !== line && !/\w/.test(remark))))
  );
}

function textIn(entry: Entry): string {
  return entry.kind === "file" && !entry.content.isBinary ? entry.content.text : "";
}

/** The placeholders and conflict markers in a text, each with the offset of its line. */
function* suspects(text: string): Generator<{ line: string; start: number; isMarker: boolean }> {
  const clues = new RegExp(CLUE);
  let lineBreak: string | undefined;
  for (let clue = clues.exec(text); clue; clue = clues.exec(text)) {
    lineBreak ??= lineBreakOf(text);
    const start = text.lastIndexOf(lineBreak, clue.index) + 1;
    const end = text.indexOf(lineBreak, clue.index) + 1 || text.length;
    clues.lastIndex = end;
    if (end - start > MAX_REMARK_LENGTH) continue;
    const line = text.slice(start, end).trimEnd();
    const isMarker = CONFLICT_MARKER.test(line);
    if (isMarker || isPlaceholder(line.trimStart())) yield { line: line.trimStart(), start, isMarker };
  }
}

/** The items of `items` that `others` does not account for, one for one. */
function beyond<T>(items: Iterable<T>, others: Iterable<T>, key: (item: T) => string): T[] {
  const left = new Map<string, number>();
  for (const other of others) left.set(key(other), (left.get(key(other)) ?? 0) + 1);
  return [...items].filter((item) => {
    const known = left.get(key(item)) ?? 0;
    left.set(key(item), known - 1);
    return known <= 0;
  });
}

function vanishedLines(before: string, after: string): number {
  const [old, fresh] = [before, after].map((text) => text.split(lineBreakOf(text)).map((line) => line.trim()));
  return beyond(old!, fresh!, (line) => line).filter((line) => /\w/.test(line) && !REMARK.test(line)).length;
}

function findingsIn(path: string, before: Entry, after: string): Finding[] {
  const found = [...suspects(after)];
  if (found.length === 0) return [];
  const fresh = beyond(found, suspects(textIn(before)), ({ line }) => line);
  const lineAt = (start: number): number => after.slice(0, start).split(lineBreakOf(after)).length;
  const findings: Finding[] = [];
  const placeholder = fresh.find(({ isMarker }) => !isMarker);
  const vanished = placeholder ? vanishedLines(textIn(before), after) : 0;
  if (placeholder && vanished > 0) {
    const loss = `the file loses ${count(vanished, "real line")}; if they should stay, write them out or edit around them`;
    const message = `${quoted(placeholder.line)} looks like a placeholder, and ${loss}`;
    findings.push({ code: "placeholder", path, line: lineAt(placeholder.start), message });
  }
  const marker = fresh.find(({ isMarker }) => isMarker);
  if (marker) {
    const message = `the new text holds a conflict marker, ${quoted(marker.line)}; resolve it unless it is meant to be there`;
    findings.push({ code: "conflict-marker", path, line: lineAt(marker.start), message });
  }
  return findings;
}

/** New text that was probably not meant to land: placeholders in the place of real lines, and conflict markers. */
export function checkSuspiciousText(changes: Changeset): Finding[] {
  const pairs = changes.some(({ from }) => from !== undefined) ? filePairs(changes) : changes;
  const findings = pairs.flatMap(({ path, before, after }) => {
    const isUntouched = before.kind === "file" && after.kind === "file" && before.content === after.content;
    return isUntouched ? [] : findingsIn(path, before, textIn(after));
  });
  if (findings.length <= MAX_WARNINGS) return findings;
  const more = `and ${findings.length - MAX_WARNINGS} more placeholders or conflict markers`;
  return [...findings.slice(0, MAX_WARNINGS), ...findingsFor("check-incomplete", [WHOLE_PROJECT], more)];
}
