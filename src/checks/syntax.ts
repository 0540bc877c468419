import type { Problem } from "../base/error.ts";
import { count, shortList } from "../base/wording.ts";
import { type Changeset, comparePaths, type FilePair, filePairs } from "../change/changeset.ts";
import type { Content } from "../change/content.ts";
import { checkerFor } from "../language/gate/choose.ts";
import { type Checker, CLEAN, type Finding, type Subject, type Verdict } from "../language/gate/verdict.ts";
import { extensionOf, SHEBANG_LENGTH } from "../language/registry.ts";
import { toProblems, tooLarge } from "../language/gate/problems.ts";
import { parsable } from "../language/tree-sitter.ts";

export interface GateResult {
  /** Only the problems that the change introduced. */
  problems: Problem[];
  /** Changed text files that no parser covers. */
  unchecked: string[];
  notes: string[];
}

const PROBLEMS_PER_FILE = 5;
const LARGE_BATCH = 32;

/** Collects the result, with one note for all the files that it is true of. */
class Report {
  readonly problems: Problem[] = [];
  readonly unchecked: string[] = [];
  readonly #remarks = new Map<string, string[]>();

  remark(place: string, remark: string): void {
    if (!this.#remarks.has(remark)) this.#remarks.set(remark, []);
    this.#remarks.get(remark)!.push(place);
  }

  skip(path: string, reason?: string): void {
    this.unchecked.push(path);
    if (reason) this.remark(path, `${reason}, so its syntax was not checked`);
  }

  add(subject: Subject, findings: Finding[], limit: number): void {
    const certain = findings.filter(({ isDoubtful }) => !isDoubtful);
    this.problems.push(...toProblems(subject, certain.slice(0, limit)));
    if (limit > 1 && certain.length > limit)
      this.remark(subject.path, `has ${count(certain.length - limit, "more new syntax problem")}`);
    const [doubt] = certain.length === 0 ? toProblems(subject, findings.slice(0, 1)) : [];
    if (doubt)
      this.remark(
        `${doubt.path}:${doubt.line}`,
        "did not parse, but may be a macro, a template or syntax that the grammar lacks",
      );
  }

  result(): GateResult {
    return {
      problems: this.problems.sort((a, b) => comparePaths(a.path, b.path)),
      unchecked: this.unchecked.sort(comparePaths),
      notes: [...this.#remarks].map(
        ([remark, places]) => `${shortList(places)}: ${places.length > 1 ? "each " : ""}${remark}`,
      ),
    };
  }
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
  const batches = new Map<Checker, Subject[]>();
  for (const subject of subjects) {
    const checker = checkerFor(subject.path, subject.text)!;
    if (!batches.has(checker)) batches.set(checker, []);
    batches.get(checker)!.push(subject);
  }
  const verdicts = new Map(subjects.map((subject) => [subject, CLEAN]));
  for (const [checker, batch] of batches) {
    const clean = batch.length >= LARGE_BATCH ? await checker.clearInBackground?.(batch) : undefined;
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
): Promise<Finding[]> {
  const { introducedFindings } = await import("../language/gate/introduced.ts");
  const found = introducedFindings({ text: old.text, verdict: oldVerdict }, { text: fresh.text, verdict });
  if (found.length > 0 || !checker.fallback || (oldVerdict.horizon ?? verdict.horizon) === undefined) return found;
  // The parser stopped at an old problem. One that reads on must say whether the rest got worse.
  const [before, after] = checker.fallback.check([old, fresh]) as [Verdict, Verdict];
  const unseen = ({ end }: Finding): boolean => end >= (verdict.horizon ?? 0);
  return before.unchecked
    ? []
    : introducedFindings({ text: old.text, verdict: before }, { text: fresh.text, verdict: after }).filter(unseen);
}

/** Parses each changed file, and its old text too only where the new one has problems. */
export async function checkSyntax(changes: Changeset): Promise<GateResult> {
  const report = new Report();
  const subjects: Subject[] = [];
  for (const pair of filePairs(changes)) {
    const { path, after } = pair;
    if (after.kind !== "file" || after.content.isBinary) continue;
    const checker = checkerFor(path, headOf(after.content));
    if (keepsSyntax(pair, checker)) continue;
    if (!checker) report.skip(path);
    else if (after.content.weight > checker.maxLength) report.skip(path, tooLarge(checker));
    else subjects.push({ path, text: parsable(after.content.text), earlier: () => earlierOf(pair) });
  }
  const verdicts = await checkInBatches(subjects);
  const earlier = new Map(
    subjects
      .filter((subject) => verdicts.get(subject)!.findings.length > 0)
      .map((subject) => [subject, subject.earlier!()]),
  );
  const oldVerdicts = await checkInBatches([...earlier.values()].filter((old) => old !== undefined));
  for (const [subject, verdict] of verdicts) {
    if (verdict.unchecked) report.skip(subject.path, verdict.unchecked);
    if (verdict.note) report.remark(subject.path, verdict.note);
    if (verdict.findings.length === 0) continue;
    const checker = checkerFor(subject.path, subject.text)!;
    const old = earlier.get(subject);
    const oldVerdict = (old && oldVerdicts.get(old)) ?? CLEAN;
    const findings =
      old && oldVerdict.findings.length > 0
        ? await findIntroduced(checker, old, oldVerdict, subject, verdict)
        : verdict.findings;
    report.add(subject, findings, checker.echoes ? 1 : PROBLEMS_PER_FILE);
  }
  return report.result();
}
