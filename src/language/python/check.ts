import { TxError } from "../../base/error.ts";
import { LineIndex } from "../../text/lines.ts";
import { findCertain } from "../gate/certain.ts";
import { LEXICONS } from "../gate/lexicons.ts";
import {
  asDoubt,
  type Checker,
  CLEAN,
  type Complaint,
  complaintAt,
  notJudged,
  type Subject,
  type Verdict,
} from "../gate/verdict.ts";
import type { Grammar } from "../registry.ts";
import { grammarChecker } from "../gate/grammar.ts";
import { type Compiled, type CompiledBatch, compileAll, findPythons } from "./compile.ts";
import { withoutNewerSyntax } from "./newer-syntax.ts";

/** Python's compiler takes some hundred times the memory of its input. */
const MAX_LENGTH = 2 * 1024 * 1024;
/** Python grows by words that are keywords only before a statement, and by prefixes of strings. */
const NEW_KEYWORD =
  /^\s*(?!(?:async|else|try|finally|export|public|private|static|abstract)\b)[a-z]{3,} (?:import|from|def|class) /;
const NEW_PREFIX = /(?<![\w"'\\%{}])(?![rbuft]+$)[a-z]{1,2}$/i;

function toVerdict({ errors, isComplete }: Compiled, text: string): Verdict {
  if (errors === null) return notJudged("is nested too deeply for Python's compiler");
  if (errors.length === 0) return CLEAN;
  const lines = new LineIndex(text);
  const complaints = errors.map(([line, column, message]) => {
    const before = Array.from(lines.text(line).slice(0, 2 * column))
      .slice(0, Math.max(0, column - 1))
      .join("");
    return complaintAt(lines.start(line) + before.length, message);
  });
  return { complaints, horizon: isComplete ? undefined : complaints.at(-1)!.start };
}

function mayBeNewer({ start, message }: Complaint, text: string): boolean {
  if (!message.startsWith("invalid syntax")) return false;
  const lines = new LineIndex(text);
  const { line, column } = lines.position(start);
  const code = lines.text(line);
  const quote = column - 1 + code.slice(column - 1).search(/[^a-z]/i);
  const hasPrefix = /["']/.test(code[quote] ?? "") && NEW_PREFIX.test(code.slice(0, quote));
  return hasPrefix || NEW_KEYWORD.test(code);
}

/** From a line that looks like a Python still to come, the compiler's complaints may all be that line's echoes. */
function allowingForNewer(verdict: Verdict, text: string): Verdict {
  const [first] = verdict.complaints;
  if (!first || !mayBeNewer(first, text)) return verdict;
  const certain = findCertain(LEXICONS.python, text, verdict.complaints);
  return { ...verdict, complaints: [...certain, ...verdict.complaints.map(asDoubt)] };
}

function olderForm(grammar: Grammar, { path, text }: Subject, minor: number): string {
  try {
    return withoutNewerSyntax(grammar, path, text, minor);
  } catch (error) {
    if (error instanceof TxError && error.code === "LIMIT") return text;
    throw error;
  }
}

/** A second process runs only if a text that failed holds syntax newer than that Python. */
function judge(grammar: Grammar, subjects: readonly Subject[], batch: CompiledBatch): Verdict[] {
  const verdicts = batch.results.map((result, at) => toVerdict(result, subjects[at]!.text));
  const retries = subjects.flatMap((subject, at) => {
    const text = verdicts[at]!.complaints.length > 0 ? olderForm(grammar, subject, batch.minor) : subject.text;
    return text === subject.text ? [] : [{ at, text }];
  });
  const results = compileAll(batch.python, retries).batch?.results ?? [];
  for (const [index, result] of results.entries()) {
    const { at } = retries[index]!;
    const retried = toVerdict(result, subjects[at]!.text);
    const { message } = verdicts[at]!.complaints[0]!;
    const note = `uses syntax that Python 3.${batch.minor}, the python3 on PATH, does not have (${message})`;
    verdicts[at] = retried === CLEAN ? { complaints: [], note } : retried;
  }
  return verdicts.map((verdict, at) => allowingForNewer(verdict, subjects[at]!.text));
}

export function pythonChecker(grammar: Grammar): Checker {
  const fallback = grammarChecker(grammar);
  const check = (subjects: readonly Subject[]): Verdict[] => {
    const { chosen, quick } = findPythons();
    const first = compileAll(quick, subjects);
    // What one Python 3 accepts is Python. Only a refusal is worth the wait for the chosen one.
    if (first.batch?.results.every(({ errors }) => errors?.length === 0)) return subjects.map(() => CLEAN);
    const { batch = first.batch, death = first.death } = compileAll(chosen, subjects);
    if (batch) return judge(grammar, subjects, batch);
    const caveat = death
      ? { unchecked: `got no verdict from python3, which ${death}` }
      : { note: "had no check of its indentation, for want of a working python3 on PATH" };
    return fallback.check(subjects).map((verdict) => ({ ...verdict, ...caveat }));
  };
  return { maxLength: MAX_LENGTH, fallback: () => fallback, echoes: true, check };
}
