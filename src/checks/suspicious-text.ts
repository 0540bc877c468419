import { type Finding, findingsFor, WHOLE_PROJECT } from "../base/finding.ts";
import { count } from "../base/wording.ts";
import { type Changeset, filePairs } from "../change/changeset.ts";
import type { Entry } from "../change/entry.ts";
import type { Likeness, LineProblem, Version } from "../change/introduced.ts";
import type { LineEdit } from "../change/line-diff.ts";
import { sharedEnds } from "../text/likeness.ts";
import { lineBreakOf } from "../text/lines.ts";
import { quoted } from "../patch/model.ts";
import { isRemark, judgeRemark } from "./placeholder.ts";

const MAX_WARNINGS = 10;
const SAME_TEXT: Likeness[] = [["place", "message"], ["message"]];
const CONFLICT_MARKER = /^(?:<{7}|>{7})(?: |$)/;
/** Under these, Python's `...` is the whole body on purpose. */
const DECLARES_ONLY = /@(?:\w+\.)?(?:overload|abstract\w+)|\(.*\bProtocol\b/;
const DECLARATION_LINES = 4;

function textIn(entry: Entry): string {
  return entry.kind === "file" && !entry.content.isBinary ? entry.content.text : "";
}

function trimmedLines(text: string): string[] {
  return text.split(lineBreakOf(text)).map((line) => line.trim());
}

const isCode = (line: string): boolean => /\w/.test(line) && !isRemark(line);

/** The lines that may be placeholders or conflict markers. Each one's message is its line. */
function suspectsIn(path: string, text: string): Version {
  const problems = text.split(lineBreakOf(text)).flatMap((line, at) => {
    const isSuspect = CONFLICT_MARKER.test(line.trimEnd()) || judgeRemark(path, line.trim());
    return isSuspect ? [{ line: at + 1, message: line.trim() }] : [];
  });
  return { text, problems };
}

function codeLinesIn(text: string): Version {
  const lines = trimmedLines(text).map((message, at) => ({ line: at + 1, message }));
  return { text, problems: lines.filter(({ message }) => isCode(message)) };
}

/** The lines of `after` from its first difference to its last. Most edits need no look at the others. */
function changedPart(before: string, after: string): string {
  const { head, tail } = sharedEnds(before, after);
  const lineBreak = lineBreakOf(after);
  const end = after.indexOf(lineBreak, after.length - tail);
  return after.slice(after.lastIndexOf(lineBreak, head - 1) + 1, end < 0 ? undefined : end);
}

/** Edits with only blank lines and brackets between them are one: a diff pairs such lines by chance. */
function joinedRuns(edits: readonly LineEdit[], lines: readonly string[]): LineEdit[] {
  const runs: LineEdit[] = [];
  for (const edit of edits) {
    const last = runs.at(-1);
    if (last && !lines.slice(last.newStart + last.newCount, edit.newStart).some((line) => /\w/.test(line))) {
      last.oldCount = edit.oldStart + edit.oldCount - last.oldStart;
      last.newCount = edit.newStart + edit.newCount - last.newStart;
    } else runs.push({ ...edit });
  }
  return runs;
}

/** Whether the remark at `index` has a reason to be there, other than to stand for the lines that `run` removes. */
function hasOwnPurpose(path: string, lines: readonly string[], index: number, run: LineEdit): boolean {
  const remark = lines[index]!;
  if (remark === "...")
    return DECLARES_ONLY.test(lines.slice(Math.max(0, index - DECLARATION_LINES), index).join("\n"));
  if (judgeRemark(path, remark) === "sure") return false;
  const isNew = (at: number): boolean => at >= run.newStart && at < run.newStart + run.newCount;
  const continuesComment = isNew(index - 1) && isRemark(lines[index - 1]!);
  const introducesNewText = isNew(index + 1) && /\w/.test(lines[index + 1]!);
  return continuesComment || introducesNewText;
}

/** The first of the new remarks that stands in a run of changed lines from which code vanished. */
async function placeholderAmong(
  remarks: readonly LineProblem[],
  path: string,
  before: string,
  after: string,
): Promise<Finding[]> {
  if (remarks.length === 0) return [];
  const { introduced } = await import("../change/introduced.ts");
  const { diffLines } = await import("../change/line-diff.ts");
  const lines = trimmedLines(after);
  const runs = joinedRuns(diffLines(trimmedLines(before), lines), lines);
  // Seen backwards, the lines that vanish are the ones that the change brings in.
  const vanished = introduced(codeLinesIn(after), codeLinesIn(before), SAME_TEXT);
  for (const { line, message: remark } of remarks) {
    const run = runs.find(({ newStart, newCount }) => line > newStart && line <= newStart + newCount);
    if (!run || hasOwnPurpose(path, lines, line - 1, run)) continue;
    const lost = vanished.filter((old) => old.line > run.oldStart && old.line <= run.oldStart + run.oldCount).length;
    if (lost === 0) continue;
    const loss = `the file loses ${count(lost, "real line")}; if they should stay, write them out or edit around them`;
    return [{ code: "placeholder", path, line, message: `${quoted(remark)} looks like a placeholder, and ${loss}` }];
  }
  return [];
}

async function findingsIn(path: string, old: Entry, after: string): Promise<Finding[]> {
  const before = textIn(old);
  if (suspectsIn(path, changedPart(before, after)).problems.length === 0) return [];
  const { introduced } = await import("../change/introduced.ts");
  const fresh = introduced(suspectsIn(path, before), suspectsIn(path, after), SAME_TEXT);
  const remarks = fresh.filter(({ message }) => !CONFLICT_MARKER.test(message));
  const findings = await placeholderAmong(remarks, path, before, after);
  const marker = fresh.find(({ message }) => CONFLICT_MARKER.test(message));
  if (marker) {
    const message = `the new text holds a conflict marker, ${quoted(marker.message)}; resolve it unless it is meant to be there`;
    findings.push({ code: "conflict-marker", path, line: marker.line, message });
  }
  return findings;
}

/** New text that was probably not meant to land: placeholders in the place of real lines, and conflict markers. */
export async function checkSuspiciousText(changes: Changeset): Promise<Finding[]> {
  const pairs = changes.some(({ from }) => from !== undefined) ? filePairs(changes) : changes;
  const findings: Finding[] = [];
  for (const { path, before, after } of pairs) {
    const isUntouched = before.kind === "file" && after.kind === "file" && before.content === after.content;
    if (!isUntouched) findings.push(...(await findingsIn(path, before, textIn(after))));
  }
  if (findings.length <= MAX_WARNINGS) return findings;
  const more = `and ${findings.length - MAX_WARNINGS} more placeholders or conflict markers`;
  return [...findings.slice(0, MAX_WARNINGS), ...findingsFor("check-incomplete", [WHOLE_PROJECT], more)];
}
