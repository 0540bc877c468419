import type { OxcError, ParserOptions } from "oxc-parser";
import { grammarChecker } from "../gate/grammar.ts";
import {
  type Checker,
  CLEAN,
  type Complaint,
  complaintAt,
  notJudged,
  type Subject,
  type Verdict,
} from "../gate/verdict.ts";
import type { Grammar } from "../registry.ts";
import { MAX_PARSED_LENGTH } from "../tree-sitter.ts";
import { dialectOf, findClean, type Job, type Parsed, runJob, type Script } from "./oxc.ts";

const FLOW_PRAGMA = /^\s*(?:\/\/|\/?\*+).*@(?:no)?flow\b/m;

function toComplaint({ message, labels, helpMessage }: OxcError): Complaint {
  const starts = labels.map((label) => label.start);
  if (/conflict marker|diff marker/.test(message)) return complaintAt(Math.min(...starts), "a merge conflict marker");
  // Of "declared here" and "redeclared here", or "opened here" and "expected here", the later is the place.
  const start = Math.max(0, ...starts);
  return complaintAt(start, helpMessage && !message.includes("semicolon") ? `${message} (${helpMessage})` : message);
}

function verdictOn({ errors, gaveUp }: Parsed): Verdict {
  const complaints = errors
    .filter(({ severity }) => (severity as string) === "Error")
    .map(toComplaint)
    .sort((a, b) => a.start - b.start);
  return { complaints, horizon: gaveUp ? complaints.at(-1)?.start : undefined };
}

export const checkJob: Job<Verdict> = {
  name: "check",
  run({ text, readings }, parse) {
    let likeliest: Verdict | undefined;
    for (const options of readings) {
      const verdict = verdictOn(parse(options));
      if (verdict.complaints.length === 0) return CLEAN;
      likeliest ??= verdict;
    }
    return readings[0]!.lang === "jsx" && FLOW_PRAGMA.test(text) ? notJudged("uses Flow types") : likeliest!;
  },
};

function sourceTypesOf(path: string, isTypeScript: boolean): ParserOptions["sourceType"][] {
  if (/\.m[jt]s$/i.test(path)) return ["module"];
  if (/\.cjs$/i.test(path)) return ["commonjs"];
  return isTypeScript ? ["unambiguous", "module"] : ["unambiguous", "commonjs", "module"];
}

function scriptOf({ path, text }: Subject, isTypeScript: boolean): Script {
  const lang = dialectOf(path, isTypeScript);
  const readings = sourceTypesOf(path, isTypeScript).map((sourceType) => ({
    lang,
    sourceType,
    showSemanticErrors: true,
    // oxc always writes out the tree, which nothing here reads. This form of it is the shortest.
    astType: "js" as const,
  }));
  return { text, readings };
}

function judge(subjects: readonly Subject[], isTypeScript: boolean): Verdict[] {
  const scripts = subjects.map((subject) => scriptOf(subject, isTypeScript));
  return runJob(checkJob, scripts).map((verdict) => verdict ?? notJudged("is nested too deeply for the parser"));
}

/** A .js file that held type annotations before is Flow without its pragma, which is near enough to TSX. */
function judgeAsTyped({ text, earlier }: Subject): Verdict | undefined {
  const old = earlier?.();
  if (!old || /\.[cm]?tsx?$/.test(old.path)) return undefined;
  const asTsx = (source: string): Verdict => judge([{ path: "typed.tsx", text: source }], true)[0]!;
  const wasTyped = judge([old], false)[0]!.complaints.length > 0 && asTsx(old.text).complaints.length === 0;
  return wasTyped ? asTsx(text) : undefined;
}

export function javascriptChecker(grammar: Grammar): Checker {
  const isTypeScript = grammar.id !== "javascript";
  return {
    maxLength: MAX_PARSED_LENGTH,
    fallback: () => grammarChecker(grammar),
    async clearInBackground(subjects) {
      const scripts = subjects.map((subject) => scriptOf(subject, isTypeScript));
      const clean = await findClean(scripts);
      return scripts.map((script) => clean.has(script));
    },
    check: (subjects) =>
      judge(subjects, isTypeScript).map((verdict, at) => {
        if (isTypeScript || verdict.complaints.length === 0) return verdict;
        return judgeAsTyped(subjects[at]!) ?? verdict;
      }),
  };
}
