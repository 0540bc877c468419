import { entryFile } from "../../base/packages.ts";
import { type Checker, notJudged, type Verdict } from "../gate/verdict.ts";
import type { Grammar } from "../../language/registry.ts";
import { runParser } from "../../base/programs.ts";
import { MAX_PARSED_LENGTH } from "../../language/tree-sitter.ts";
import { grammarChecker } from "../gate/grammar.ts";
import { judgeScript, parsesCleanly, type Script } from "./oxc.ts";

/** oxc recurses without a limit, and crashes at some thousands of levels. Within these bounds a text cannot nest that deep. */
const SAFE = { length: 256 * 1024, anyShapeLength: 2000, lineLength: 5000, brackets: 500, chainLinks: 1500 };
/** Each holds its syntax tree until the main thread looks at it. */
const PARSES_AT_ONCE = 32;
const DEPTH_STEPS = Int8Array.from(
  { length: 128 },
  (_, code) => Number("([{".includes(String.fromCharCode(code))) - Number(")]}".includes(String.fromCharCode(code))),
);

function isSafeInProcess(text: string): boolean {
  if (text.length <= SAFE.anyShapeLength) return true;
  if (text.length > SAFE.length) return false;
  for (let start = 0; start < text.length;) {
    const end = text.indexOf("\n", start) + 1 || text.length;
    if (end - start > SAFE.lineLength) return false;
    start = end;
  }
  for (let at = 0, depth = 0; at < text.length; at++) {
    depth = Math.max(0, depth + (DEPTH_STEPS[text.charCodeAt(at)] ?? 0));
    if (depth > SAFE.brackets) return false;
  }
  return text.length <= 2 * SAFE.chainLinks || (text.match(/else if|\? |=>|<\w/g)?.length ?? 0) <= SAFE.chainLinks;
}

/** One child process for all; a script that kills it is left unchecked, and another takes the rest. */
function judgeApart(scripts: Script[]): Verdict[] {
  const verdicts: Verdict[] = [];
  while (verdicts.length < scripts.length) {
    const { stdout } = runParser(
      process.execPath,
      [entryFile("check-scripts")],
      JSON.stringify(scripts.slice(verdicts.length)),
    );
    for (const line of (stdout ?? "").split("\n").slice(0, -1)) verdicts.push(JSON.parse(line) as Verdict);
    if (verdicts.length < scripts.length) verdicts.push(notJudged("is nested too deeply for the parser"));
  }
  return verdicts;
}

function judgeAll(scripts: Script[]): Verdict[] {
  const risky = new Set(scripts.filter(({ text }) => !isSafeInProcess(text)));
  const apart = judgeApart([...risky]);
  return scripts.map((script) => (risky.has(script) ? apart.shift()! : judgeScript(script)));
}

function isValid(path: string, text: string, isTypeScript: boolean): boolean {
  return judgeAll([{ path, text, isTypeScript }])[0]!.findings.length === 0;
}

export function javascriptChecker(grammar: Grammar): Checker {
  const isTypeScript = grammar.id !== "javascript";
  return {
    maxLength: MAX_PARSED_LENGTH,
    fallback: grammarChecker(grammar),
    async clearInBackground(subjects) {
      const clean: boolean[] = [];
      const queue = subjects.entries();
      await Promise.all(
        Array.from({ length: PARSES_AT_ONCE }, async () => {
          for (const [at, { path, text }] of queue)
            clean[at] = isSafeInProcess(text) && (await parsesCleanly({ path, text, isTypeScript }));
        }),
      );
      return clean;
    },
    check: (subjects) =>
      judgeAll(subjects.map(({ path, text }) => ({ path, text, isTypeScript }))).map((verdict, at) => {
        const { text, earlier } = subjects[at]!;
        const old = isTypeScript || verdict.findings.length === 0 ? undefined : earlier?.();
        // A .js file that held type annotations before is Flow without its pragma, which is near enough to TSX.
        const isTyped =
          old &&
          !/\.[cm]?tsx?$/.test(old.path) &&
          !isValid(old.path, old.text, false) &&
          isValid("typed.tsx", old.text, true);
        return isTyped ? judgeAll([{ path: "typed.tsx", text, isTypeScript: true }])[0]! : verdict;
      }),
  };
}
