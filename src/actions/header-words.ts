// Splits a block's header as a shell would, with no expansion.
import { TxError } from "../base/error.ts";

export interface Word {
  readonly text: string;
  /** A quoted word is always data: never an action, a flag, a line number or a symbol. */
  readonly isQuoted: boolean;
}

const PART =
  /(?<space>\s+)|'(?<single>[^']*)'|\$'(?<escaped>(?:[^'\\]|\\.)*)'|"(?<double>(?:[^"\\]|\\.)*)"|\\(?<one>.)|(?<bare>[^'"\\])/suy;
const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r", "\\": "\\", "'": "'", '"': '"' };

function unquoted({ single, escaped, double, one }: Record<string, string | undefined>): string | undefined {
  if (escaped !== undefined) return escaped.replace(/\\(.)/g, (whole, letter: string) => ESCAPES[letter] ?? whole);
  return double?.replace(/\\([\\"$`])/g, "$1") ?? single ?? one;
}

export function headerWords(header: string): Word[] {
  const words: Word[] = [];
  let word: Word | undefined;
  for (PART.lastIndex = 0; PART.lastIndex < header.length;) {
    const groups = PART.exec(header)?.groups;
    if (!groups) {
      const hint = `Quote as in a shell, on one line: "it's", 'say "hi"', or $'two\\nlines'.`;
      throw new TxError("USAGE", "a quote is never closed", hint);
    }
    if (groups.space !== undefined) {
      if (word) words.push(word);
      word = undefined;
      continue;
    }
    const quoted = unquoted(groups);
    word = { text: (word?.text ?? "") + (quoted ?? groups.bare), isQuoted: word?.isQuoted || quoted !== undefined };
  }
  return word ? [...words, word] : words;
}
