import type { OxcError, ParserOptions } from "oxc-parser";
import { loadNativeBinding } from "../../base/packages.ts";
import { CLEAN, type Finding, findingAt, notJudged, type Subject, type Verdict } from "../gate/verdict.ts";

interface Binding {
  parseSync(path: string, text: string, options: ParserOptions): { errors: OxcError[]; program: unknown };
  parse(...args: Parameters<Binding["parseSync"]>): Promise<ReturnType<Binding["parseSync"]>>;
}

/** The syntax tree of an empty program, as JSON, is shorter than this. oxc gives that when it stops at an error. */
const EMPTY_TREE_LENGTH = 200;
const FLOW_PRAGMA = /^\s*(?:\/\/|\/?\*+).*@(?:no)?flow\b/m;

let binding: Binding | undefined;

function oxc(): Binding {
  return (binding ??= loadNativeBinding<Binding>("oxc-parser", "@oxc-parser/binding-"));
}

function toFinding({ message, labels, helpMessage }: OxcError): Finding {
  if (/conflict marker|diff marker/.test(message))
    return findingAt(Math.min(...labels.map((label) => label.start)), "a merge conflict marker");
  // Of "declared here" and "redeclared here", or "opened here" and "expected here", the later is the place.
  const start = Math.max(0, ...labels.map((label) => label.start));
  return findingAt(start, helpMessage && !message.includes("semicolon") ? `${message} (${helpMessage})` : message);
}

function parse(text: string, options: ParserOptions): Verdict {
  const result = oxc().parseSync("file", text, { ...options, showSemanticErrors: true });
  // Reading the tree, which is still a string of JSON, is what frees its native memory.
  const { errors, program } = result;
  const findings = errors
    .filter(({ severity }) => (severity as string) === "Error")
    .map(toFinding)
    .sort((a, b) => a.start - b.start);
  if (findings.length === 0) return CLEAN;
  return { findings, horizon: String(program).length < EMPTY_TREE_LENGTH ? findings.at(-1)!.start : undefined };
}

/** The ways in which a file of that name may be read, the likeliest first. */
function readingsOf(path: string, isTypeScript: boolean): ParserOptions[] {
  const lang = !isTypeScript
    ? "jsx"
    : /\.d\.([^./]+\.)?[cm]?ts$/i.test(path)
      ? "dts"
      : /\.tsx$/i.test(path)
        ? "tsx"
        : "ts";
  const sourceTypes = /\.m[jt]s$/i.test(path)
    ? (["module"] as const)
    : /\.cjs$/i.test(path)
      ? (["commonjs"] as const)
      : isTypeScript
        ? (["unambiguous", "module"] as const)
        : (["unambiguous", "commonjs", "module"] as const);
  return sourceTypes.map((sourceType) => ({ lang, sourceType }));
}

export interface Script extends Pick<Subject, "path" | "text"> {
  readonly isTypeScript: boolean;
}

export function judgeScript({ path, text, isTypeScript }: Script): Verdict {
  let likeliest: Verdict | undefined;
  for (const options of readingsOf(path, isTypeScript)) {
    const verdict = parse(text, options);
    if (verdict === CLEAN) return CLEAN;
    likeliest ??= verdict;
  }
  return !isTypeScript && FLOW_PRAGMA.test(text) ? notJudged("uses Flow types") : likeliest!;
}

/** Parses on a thread of Node's pool, in the likeliest way only. False means no more than "ask judgeScript". */
export async function parsesCleanly({ path, text, isTypeScript }: Script): Promise<boolean> {
  const { errors, program } = await oxc().parse("file", text, {
    ...readingsOf(path, isTypeScript)[0],
    showSemanticErrors: true,
  });
  return program !== undefined && errors.length === 0;
}
