import { groupBy } from "../base/collections.ts";
import { type Finding, findingsFor } from "../base/finding.ts";
import { count } from "../base/wording.ts";
import { batchesBySize, type Changeset, comparePaths, type FilePair, filePairs } from "../change/changeset.ts";
import type { Content } from "../change/content.ts";
import { checkerFor } from "../language/gate/choose.ts";
import { type Checker, CLEAN, type Complaint, type Subject, type Verdict } from "../language/gate/verdict.ts";
import { extensionOf, SHEBANG_LENGTH } from "../language/registry.ts";
import { toProblems, tooLarge } from "../language/gate/problems.ts";
import { parsable } from "../language/tree-sitter.ts";

const PROBLEMS_PER_FILE = 5;
/** From this much text on, it pays to parse in the background. */
const LARGE_BATCH_LENGTH = 128 << 10;

function unchecked(path: string, reason?: string): Finding[] {
  const why = reason === undefined ? [] : findingsFor("doubt", [path], `${reason}, so its syntax was not checked`);
  return [...why, ...findingsFor("unchecked", [path], "syntax not checked")];
}

/** Only a certain complaint is a problem. Where there is none, the first doubtful one is worth a remark. */
function toFindings(subject: Subject, complaints: readonly Complaint[], limit: number): Finding[] {
  const certain = complaints.filter(({ isDoubtful }) => !isDoubtful);
  if (certain.length === 0) {
    const message = "did not parse, but may be new syntax or a macro, so this does not block; check that line";
    return toProblems(subject, complaints.slice(0, 1)).map(({ path, line }) => ({
      code: "doubt",
      path,
      line,
      message,
    }));
  }
  const problems = toProblems(subject, certain.slice(0, limit)).map((problem): Finding => ({
    code: "syntax",
    ...problem,
  }));
  const more = limit > 1 ? certain.length - limit : 0;
  if (more <= 0) return problems;
  return [...problems, ...findingsFor("doubt", [subject.path], `has ${count(more, "more new syntax problem")}`)];
}

function duplicatesIn(subject: Subject, { duplicates = [] }: Verdict): Finding[] {
  const problems = toProblems(subject, duplicates.slice(0, PROBLEMS_PER_FILE));
  return problems.map(({ path, line, message }) => ({ code: "duplicate", path, line, message }));
}

/** Enough text to tell the language, without decoding a large file. */
function headOf(content: Content): string {
  return content.isDecoded
    ? content.text.slice(0, SHEBANG_LENGTH)
    : content.bytes.toString("latin1", 0, SHEBANG_LENGTH);
}

/** The file before the change, under its old name, if that was text which its parser takes. */
function earlierOf({ path, from = path, before }: FilePair): Subject | undefined {
  if (before.kind !== "file" || before.content.isBinary) return undefined;
  const checker = checkerFor(from, headOf(before.content));
  return checker && before.content.weight <= 2 * checker.maxLength
    ? { path: from, text: parsable(before.content.text) }
    : undefined;
}

/** A new mode, or a move that gives the file no other reader. */
function keepsSyntax({ path, from = path, before, after }: FilePair, checker: Checker | undefined): boolean {
  if (before.kind !== "file" || after.kind !== "file" || extensionOf(from) !== extensionOf(path)) return false;
  return before.content.equals(after.content) && checker === checkerFor(from, headOf(before.content));
}

async function checkInBatches(subjects: readonly Subject[]): Promise<Map<Subject, Verdict>> {
  const batches = groupBy(subjects, ({ path, text }) => checkerFor(path, text)!);
  const verdicts = new Map(subjects.map((subject) => [subject, CLEAN]));
  for (const [checker, batch] of batches) {
    const length = batch.reduce((sum, { text }) => sum + text.length, 0);
    const clean = length >= LARGE_BATCH_LENGTH ? await checker.clearInBackground?.(batch) : undefined;
    const rest = batch.filter((_, at) => !clean?.[at]);
    checker.check(rest).forEach((verdict, at) => verdicts.set(rest[at]!, verdict));
  }
  return verdicts;
}

async function findIntroduced(
  checker: Checker,
  old: Subject,
  oldVerdict: Verdict,
  fresh: Subject,
  verdict: Verdict,
): Promise<Complaint[]> {
  const { introducedComplaints } = await import("../language/gate/introduced.ts");
  const found = introducedComplaints({ text: old.text, verdict: oldVerdict }, { text: fresh.text, verdict });
  if (found.length > 0 || !checker.fallback || (oldVerdict.horizon ?? verdict.horizon) === undefined) return found;
  // The parser stopped at an old problem. One that reads on must say whether the rest got worse.
  const [before, after] = checker.fallback().check([old, fresh]) as [Verdict, Verdict];
  const unseen = ({ end }: Complaint): boolean => end >= (verdict.horizon ?? 0);
  return before.unchecked
    ? []
    : introducedComplaints({ text: old.text, verdict: before }, { text: fresh.text, verdict: after }).filter(unseen);
}

/** The files that are to be parsed, and the findings for those that cannot be. */
function subjectsOf(pairs: readonly FilePair[]): { subjects: Subject[]; findings: Finding[] } {
  const subjects: Subject[] = [];
  const findings: Finding[] = [];
  for (const pair of pairs) {
    const { path, after } = pair;
    if (after.kind !== "file" || after.content.isBinary) continue;
    const checker = checkerFor(path, headOf(after.content));
    if (keepsSyntax(pair, checker)) continue;
    if (!checker) findings.push(...unchecked(path));
    else if (after.content.weight > checker.maxLength) findings.push(...unchecked(path, tooLarge(checker)));
    else subjects.push({ path, text: parsable(after.content.text), earlier: () => earlierOf(pair) });
  }
  return { subjects, findings };
}

async function checkPairs(pairs: readonly FilePair[]): Promise<Finding[]> {
  const { subjects, findings } = subjectsOf(pairs);
  const verdicts = await checkInBatches(subjects);
  const flawed = subjects.filter((subject) => verdicts.get(subject)!.complaints.length > 0);
  const earlier = new Map(flawed.map((subject) => [subject, subject.earlier!()]));
  const oldVerdicts = await checkInBatches([...earlier.values()].filter((old) => old !== undefined));
  for (const [subject, verdict] of verdicts) {
    if (verdict.unchecked) findings.push(...unchecked(subject.path, verdict.unchecked));
    if (verdict.note) findings.push(...findingsFor("doubt", [subject.path], verdict.note));
    findings.push(...duplicatesIn(subject, verdict));
    if (verdict.complaints.length === 0) continue;
    const checker = checkerFor(subject.path, subject.text)!;
    const old = earlier.get(subject);
    const oldVerdict = (old && oldVerdicts.get(old)) ?? CLEAN;
    const complaints =
      old && oldVerdict.complaints.length > 0
        ? await findIntroduced(checker, old, oldVerdict, subject, verdict)
        : verdict.complaints;
    findings.push(...toFindings(subject, complaints, checker.echoes ? 1 : PROBLEMS_PER_FILE));
  }
  return findings;
}

/** The syntax problems that a change introduces. A file's old text is parsed only where the new one has problems. */
export async function checkSyntax(changes: Changeset): Promise<Finding[]> {
  const findings: Finding[][] = [];
  for (const pairs of batchesBySize(filePairs(changes))) findings.push(await checkPairs(pairs));
  return findings.flat().sort((a, b) => comparePaths(a.path, b.path));
}
