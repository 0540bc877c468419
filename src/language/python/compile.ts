import { runParser } from "../../base/programs.ts";
import { programsNamed } from "../../base/search-path.ts";

export interface Compiled {
  /** Line, column and message of each error; null where the compiler itself gave out. */
  errors: [number, number, string][] | null;
  /** False when errors may remain after the last one listed. */
  isComplete: boolean;
}

export interface CompiledBatch {
  python: string;
  /** 12 for Python 3.12. */
  minor: number;
  results: Compiled[];
}

/** Empty where there is no such Python, or it is broken or too old. */
interface Attempt {
  batch?: CompiledBatch;
  /** How it ended, if it did not end by itself. */
  death?: string;
}

const OLDEST_MINOR = 8;

/**
 * Compiles NUL-separated texts and runs none. Python stops at its first error, so the line at fault is replaced and the text
 * compiled again, to see past an old problem. It imports nothing: json alone would double its start-up time.
 */
const PROGRAM = String.raw`
import sys
HEADERS = {"def": "def _():", "async": "async def _():", "for": "while 1:", "while": "while 1:", "except": "except _:"}
def indent(line): return line[:len(line) - len(line.lstrip())]
def check(text):
    lines, errors, seen = text.replace("\r\n", "\n").split("\n"), [], set()
    for _ in range(max(2, min(200, 2000000 // (len(text) + 1)))):
        try:
            compile("\n".join(lines), "<staged>", "exec", dont_inherit=True)
            return errors, True
        except SyntaxError as error:
            at = max(0, min(error.lineno or 1, len(lines)) - 1)
            if at in seen:
                if not lines[at]: break
                lines[at] = ""
                continue
            seen.add(at)
            errors.append("[%d,%d,%s]" % (at + 1, error.offset or 1, quote(error.msg)))
            following = next((line for line in lines[at + 1:] if line.strip()), "")
            header = HEADERS.get((lines[at].split() or [""])[0].rstrip(":"), "if 1:")
            lines[at] = indent(lines[at]) + (header if len(indent(following)) > len(indent(lines[at])) else "pass")
        except (RecursionError, MemoryError, ValueError, OverflowError):
            return errors or None, False
    return errors, False
def quote(text): return '"%s"' % "".join(c if " " <= c and c not in '"\\' else "\\u%04x" % ord(c) for c in text)
def show(errors, complete):
    return '{"errors":%s,"isComplete":%s}' % ("null" if errors is None else "[%s]" % ",".join(errors), str(complete).lower())
results = [show(*check(text)) for text in sys.stdin.buffer.read().decode().split("\0")]
sys.stdout.buffer.write(('{"minor":%d,"results":[%s]}' % (sys.version_info[1], ",".join(results))).encode())
`;

/** -I and -S keep the project's and the user's modules out, and -B writes nothing. */
export function compileAll(python: string | undefined, texts: readonly { text: string }[]): Attempt {
  if (python === undefined || texts.length === 0) return {};
  const input = texts.map(({ text }) => text.replaceAll("\0", "\x01")).join("\0");
  const { status, how, stdout } = runParser(python, ["-I", "-S", "-B", "-c", PROGRAM], input);
  if (status === null) return { death: how };
  if (status !== 0 || !stdout.startsWith('{"minor"')) return {};
  const batch = JSON.parse(stdout) as CompiledBatch;
  return batch.minor >= OLDEST_MINOR ? { batch: { ...batch, python } } : {};
}

/** The python3 on PATH, and a quicker one if that is a version manager's shim, which outlasts the rest of an edit. */
export function findPythons(): { chosen: string | undefined; quick: string | undefined } {
  const pythons = programsNamed("python3");
  const [chosen] = pythons;
  const direct = pythons.find((python) => !/[\\/]shims[\\/]/.test(python));
  return { chosen, quick: direct === chosen ? undefined : direct };
}
