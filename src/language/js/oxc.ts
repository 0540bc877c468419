// The one way into oxc-parser. It recurses without a limit, and an overflow of its native stack ends the process.
import type { Comment, EcmaScriptModule, OxcError, ParserOptions } from "oxc-parser";
import { forEachOverlapping } from "../../base/collections.ts";
import { entryFile, loadNativeBinding } from "../../base/packages.ts";
import { runParser, startParser } from "../../base/programs.ts";

export interface Script {
  readonly text: string;
  /** The ways in which the text may be read, the likeliest first. */
  readonly readings: readonly ParserOptions[];
}

export interface Parsed {
  readonly errors: OxcError[];
  readonly comments: Comment[];
  /** The syntax tree as JSON, under the key `node`. */
  program(): string;
  /** True when an error stopped the parser, so that the tree is empty. */
  readonly gaveUp: boolean;
  /** The static imports and exports. It can be asked for once. */
  module(): EcmaScriptModule;
}

export type Parse = (options: ParserOptions) => Parsed;

/** Something to learn from a script. It may run in a child, so its answer is JSON, and oxc-jobs.entry.ts lists it. */
export interface Job<Answer> {
  readonly name: string;
  run(script: Script, parse: Parse): Answer;
}

type Result = Pick<Parsed, "errors" | "comments"> & { readonly program: string; readonly module: EcmaScriptModule };

interface Binding {
  parseSync(path: string, text: string, options: ParserOptions): Result;
  parse(path: string, text: string, options: ParserOptions): Promise<Result>;
}

/** oxc crashes at some thousands of levels. Within these bounds, code does not nest that deep. */
const SAFE = { anyShapeLength: 2000, length: 256 * 1024, statementLength: 5000, brackets: 500, chainLinks: 1500 };
/** A line that ends a statement, a block or a list's item, or one that is blank or a comment. */
const STATEMENT_BREAK = /[;,}]\r?\n|\n[ \t]*(?:\/\/| \* |\r?\n)/;
const CHAIN_LINK = /else\s+if|\? |=>|<\w|\n[ \t]*\./g;
/** The JSON of an empty program is shorter than this. */
const EMPTY_TREE_LENGTH = 200;
/** Each holds its syntax tree until the main thread looks at it. */
const PARSES_AT_ONCE = 32;

let binding: Binding | undefined;

function oxc(): Binding {
  return (binding ??= loadNativeBinding<Binding>("oxc-parser", "@oxc-parser/binding-"));
}

function hasDeepBrackets(text: string): boolean {
  // Most files have too few, and the loop below would start V8's optimiser, which costs a small edit dearly.
  if ((text.match(/[([{]/g)?.length ?? 0) <= SAFE.brackets) return false;
  let depth = 0;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === "(" || character === "[" || character === "{") depth++;
    else if (character === ")" || character === "]" || character === "}") depth = Math.max(0, depth - 1);
    if (depth > SAFE.brackets) return true;
  }
  return false;
}

/** False when the text may nest deeply enough to crash oxc's parser or transformer. Most such texts are only large. */
export function isSafeInProcess(text: string): boolean {
  if (text.length <= SAFE.anyShapeLength) return true;
  if (text.length > SAFE.length || hasDeepBrackets(text)) return false;
  if (text.split(STATEMENT_BREAK).some((statement) => statement.length > SAFE.statementLength)) return false;
  return (text.match(CHAIN_LINK)?.length ?? 0) <= SAFE.chainLinks;
}

/** Only for a process that may die. All other code calls `runJob`. After its last script, a process need free nothing. */
export function runUnguarded<Answer>(job: Job<Answer>, script: Script, { isLast = false } = {}): Answer {
  return job.run(script, (options) => {
    const result = oxc().parseSync("file", script.text, options);
    // Reading each field is what frees its native memory. For a large tree that takes a third of the time.
    const { errors, comments } = result;
    let tree = isLast ? undefined : result.program;
    const program = (): string => (tree ??= result.program);
    const gaveUp = errors.length > 0 && program().length < EMPTY_TREE_LENGTH;
    return { errors, comments, program, gaveUp, module: () => result.module };
  });
}

/** A line that a dying child cut short is no answer. */
function answersIn<Answer>(output: string): Answer[] {
  const lines = output.split("\n").slice(0, -1);
  return lines.map((line) => JSON.parse(line) as Answer);
}

/** One child for all. A script that kills it gets no answer, and another child takes the rest. */
function runApart<Answer>({ name }: Job<Answer>, scripts: readonly Script[]): (Answer | undefined)[] {
  const answers: (Answer | undefined)[] = [];
  while (answers.length < scripts.length) {
    const input = JSON.stringify(scripts.slice(answers.length));
    const { stdout } = runParser(process.execPath, [entryFile("oxc-jobs"), name], input);
    for (const answer of answersIn<Answer>(stdout)) answers.push(answer);
    if (answers.length < scripts.length) answers.push(undefined);
  }
  return answers;
}

/** The job's answer for each script, or undefined for one that the parser did not survive. */
export function runJob<Answer>(job: Job<Answer>, scripts: readonly Script[]): (Answer | undefined)[] {
  const risky = new Set(scripts.filter(({ text }) => !isSafeInProcess(text)));
  const apart = runApart(job, [...risky]);
  return scripts.map((script) => (risky.has(script) ? apart.shift() : runUnguarded(job, script)));
}

/** Whether a script has no error when it is read in the likeliest way. */
export const cleanJob: Job<boolean> = {
  name: "clean",
  run: ({ readings }, parse) => parse(readings[0]!).errors.length === 0,
};

async function parsesCleanly({ text, readings }: Script): Promise<boolean> {
  // Reading the tree is what frees its native memory.
  const { errors, program } = await oxc().parse("file", text, readings[0]!);
  return program !== undefined && errors.length === 0;
}

/**
 * The scripts that `cleanJob` passes. They are parsed on the threads of Node's pool and in a child, while this thread
 * does other work. To be left out means no more than "run a job to find out".
 */
export async function findClean(scripts: readonly Script[]): Promise<Set<Script>> {
  const clean = new Set<Script>();
  const risky: Script[] = [];
  await forEachOverlapping(scripts, PARSES_AT_ONCE, async (script) => {
    if (!isSafeInProcess(script.text)) risky.push(script);
    else if (await parsesCleanly(script)) clean.add(script);
  });
  if (risky.length === 0) return clean;
  const output = await startParser(process.execPath, [entryFile("oxc-jobs"), cleanJob.name], JSON.stringify(risky));
  for (const [at, isClean] of answersIn<boolean>(output).entries()) if (isClean) clean.add(risky[at]!);
  return clean;
}

/** The dialect that a file's name asks for. Any JavaScript may hold JSX. */
export function dialectOf(path: string, isTypeScript: boolean): ParserOptions["lang"] {
  if (!isTypeScript) return "jsx";
  if (/\.d\.([^./]+\.)?[cm]?ts$/i.test(path)) return "dts";
  return /\.tsx$/i.test(path) ? "tsx" : "ts";
}
