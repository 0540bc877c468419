import { printableLines } from "../base/wording.ts";
import { isTerminal, STDOUT, usesColour } from "../base/terminal.ts";

const STYLES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 } as const;

export function styled(style: keyof typeof STYLES, text: string): string {
  return usesColour(STDOUT) ? `\x1b[${STYLES[style]}m${text}\x1b[m` : text;
}

/** A diff for standard output. A terminal gets colours and no escape sequence from the files; a pipe gets it as it is. */
export function diffForOutput(diff: string): string {
  if (!isTerminal(STDOUT)) return diff;
  if (!usesColour(STDOUT)) return printableLines(diff);
  let inHunk = false;
  return printableLines(diff).replace(/^.+$/gm, (line) => {
    inHunk = line.startsWith("@@") || (inHunk && /^[-+ \\]/.test(line));
    const style = !inHunk ? "bold" : ({ "@": "cyan", "-": "red", "+": "green" } as const)[line[0]!];
    return style ? `\x1b[${STYLES[style]}m${line}\x1b[m` : line;
  });
}
