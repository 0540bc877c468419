import Module from "node:module";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { inspect } from "node:util";
import { readOptionalText } from "../base/disk.ts";
import { errorCode, TxError } from "../base/error.ts";
import { packageFile } from "../base/packages.ts";
import { printableLines } from "../base/wording.ts";
import { LineIndex, type Position } from "../text/lines.ts";
import { isInside, relativePath } from "../tree/root.ts";
import { sourceMapOf, TYPESCRIPT_FILE } from "./strip-types.ts";

export interface ScriptSource {
  /** What stack traces call it. */
  file: string;
  /** What messages call it. */
  name: string;
  code: string;
  /** Whether it ran as printed by the type stripper, so that positions need mapping. */
  stripped: boolean;
  /** How many characters were put before its first line. */
  addedColumns?: number;
}

const FRAME_WIDTH = 140;
const STACK_FRAME = /^\s+at (?:async )?(?:.*? \()?((?:file:\/\/|\/|[A-Za-z]:\\).*):(\d+):(\d+)\)?$/gm;

/** One line of code with a caret under the position. A long line is cut around it. */
export function codeFrame(name: string, code: string, { line, column }: Position): string {
  const index = new LineIndex(code);
  if (line > index.count && index.count > 0)
    return codeFrame(name, code, { line: index.count, column: index.text(index.count).length + 1 });
  const text = index.text(line);
  const from = Math.max(0, Math.min(column - FRAME_WIDTH / 2, text.length - FRAME_WIDTH));
  const shown = printableLines(text.slice(from, from + FRAME_WIDTH).toWellFormed());
  const lead = text.slice(from, column - 1).replace(/[^\t]/g, " ");
  return `${name}:${line}:${column}\n  ${shown}${from + FRAME_WIDTH < text.length ? "…" : ""}\n  ${lead}^`;
}

function frameIn({ file, name, code, stripped, addedColumns = 0 }: ScriptSource, ranAt: Position): string {
  const { line } = ranAt;
  const column = line === 1 ? ranAt.column - addedColumns : ranAt.column;
  const map = stripped ? sourceMapOf(file, code) : undefined;
  const origin = map && new Module.SourceMap(map as Module.SourceMapPayload).findEntry(line - 1, column - 1);
  if (!origin || !("originalLine" in origin)) return codeFrame(name, code, { line, column });
  return codeFrame(name, code, { line: origin.originalLine + 1, column: origin.originalColumn + 1 });
}

/** False for our own code, and for a package's. */
export function isUsersFile(file: string): boolean {
  return !file.split(path.sep).includes("node_modules") && !isInside(packageFile("dist"), file);
}

/** The deepest line of the user's own code in a stack trace, and the script's line that led there. */
export function frameOfStack(stack: string, script: ScriptSource): string | undefined {
  const frames: string[] = [];
  for (const [, where, line, column] of stack.matchAll(STACK_FRAME)) {
    const file = where!.startsWith("file:") ? fileURLToPath(where!) : where!;
    const position = { line: Number(line), column: Number(column) };
    if (file === script.file) return [...frames, frameIn(script, position)].join("\n");
    const code = frames.length === 0 && isUsersFile(file) ? readOptionalText(file) : undefined;
    if (code === undefined) continue;
    const name = relativePath(process.cwd(), file);
    frames.push(frameIn({ file, name, code, stripped: TYPESCRIPT_FILE.test(file) }, position));
  }
  return frames[0];
}

const PYTHON_LINE = /^(?:#!.*python|import [\w., ]+$|from [\w.]+ import |(?:def|for|with) .*:$|print\(|\w+ = open\()/m;

/** For a script that has failed, and that looks like Python. */
export function hintForPython(code: string): string | undefined {
  if (!PYTHON_LINE.test(code)) return undefined;
  return "A script is TypeScript or JavaScript. To stage what Python does: txedit exec -- python3 - <<'PY'";
}

function hintFor(thrown: unknown, message: string, callNames: readonly string[]): string {
  if (/\btx\.\w+ is not a function/.test(message)) return `tx has: ${callNames.join(", ")}.`;
  if (errorCode(thrown)?.endsWith("MODULE_NOT_FOUND"))
    return "Install that package in the project, or mend the path. Imports read the disk, not staged files.";
  return "Nothing was written. Mend the script and run it again.";
}

function explain(thrown: unknown, callNames: readonly string[]): TxError {
  if (thrown instanceof TxError) return thrown;
  const message =
    thrown instanceof Error
      ? `${thrown.name}: ${thrown.message}`.replace(/\nRequire stack:[^]*| imported from .*/, "")
      : `the script threw ${inspect(thrown)}`;
  return new TxError("SCRIPT", message, hintFor(thrown, message, callNames));
}

/** Whatever a script threw, as our error with the script's own line. */
export function scriptFailure(
  thrown: unknown,
  script: ScriptSource | undefined,
  callNames: readonly string[],
): TxError {
  const { code, message, hint, details } = explain(thrown, callNames);
  const frame =
    details.frame ?? (script && thrown instanceof Error ? frameOfStack(thrown.stack ?? "", script) : undefined);
  const forPython = thrown instanceof ReferenceError && script ? hintForPython(script.code) : undefined;
  return new TxError(code, message, forPython ?? hint, { ...details, frame });
}
