// Asks a language's own parser about a text that the grammar could not read.
import path from "node:path";
import { disk } from "../../base/disk.ts";
import { runParser } from "../../base/programs.ts";
import { programsNamed } from "../../base/search-path.ts";
import { temporaryFolder } from "../../base/temporary.ts";
import { LineIndex } from "../../text/lines.ts";
import type { OwnParser } from "../registry.ts";
import { type Complaint, complaintAt } from "./verdict.ts";

export interface Answer {
  readonly accepts: boolean;
  /** Its first complaint, if that is one about syntax. */
  readonly complaint?: Complaint;
}

/** An argument that stands for a file with the text, for a parser that cannot read standard input. */
const FILE_ARGUMENT = /^\{(.+)\}$/;

function run(program: string, args: readonly string[], text: string): ReturnType<typeof runParser> {
  // In the project's folder, a version manager would run whichever program the project's settings name.
  const cwd = path.parse(program).root;
  const name = args.map((arg) => FILE_ARGUMENT.exec(arg)?.[1]).find(Boolean);
  if (name === undefined) return runParser(program, args, text, cwd);
  const folder = temporaryFolder();
  try {
    const file = path.join(folder, name);
    disk.writeFileSync(file, text);
    const withFile = args.map((arg) => (FILE_ARGUMENT.test(arg) ? file : arg));
    return runParser(program, withFile, "", cwd);
  } finally {
    disk.rmSync(folder, { recursive: true, force: true });
  }
}

/** Undefined where the parser is not installed. */
export function ask({ command: [name, ...args], error }: OwnParser, text: string): Answer | undefined {
  const [program] = programsNamed(name);
  if (program === undefined) return undefined;
  const { status, stdout, stderr } = run(program, args, text);
  if (status === 0) return { accepts: true };
  const { line, message } = new RegExp(error, "m").exec(`${stderr}\n${stdout}`)?.groups ?? {};
  if (line === undefined) return { accepts: false };
  const lines = new LineIndex(text);
  const number = Math.min(Number(line), lines.count);
  const start = lines.start(number) + Math.max(0, lines.text(number).search(/\S/));
  return { accepts: false, complaint: { ...complaintAt(start, `${message!.trim()}, says ${name}`), kind: "grammar" } };
}

const knowsNewest = new Map<string, boolean>();

/** A parser that lacks the newest syntax may be older than the code, so its refusal proves nothing. */
export function isUpToDate(parser: OwnParser): boolean {
  const [program = ""] = programsNamed(parser.command[0]);
  if (!knowsNewest.has(program)) knowsNewest.set(program, ask(parser, parser.newest)?.accepts === true);
  return knowsNewest.get(program)!;
}
