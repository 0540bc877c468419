import { printableLines } from "../base/wording.ts";
import { isTerminal, STDOUT, usesColour } from "../base/terminal.ts";

const STYLES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 } as const;
const HUNK_STYLES: Record<string, Style> = { "@": "cyan", "-": "red", "+": "green" };

type Style = keyof typeof STYLES;

const painted = (style: Style, text: string): string => `\x1b[${STYLES[style]}m${text}\x1b[m`;

export function styled(style: Style, text: string): string {
  return usesColour(STDOUT) ? painted(style, text) : text;
}

/** A diff for standard output. A terminal gets colours and none of the files' escape sequences; a pipe gets it all. */
export function diffForOutput(diff: string): string {
  if (!isTerminal(STDOUT)) return diff;
  if (!usesColour(STDOUT)) return printableLines(diff);
  let inHunk = false;
  return printableLines(diff).replace(/^.+$/gm, (line) => {
    inHunk = line.startsWith("@@") || (inHunk && /^[-+ \\]/.test(line));
    const style = inHunk ? HUNK_STYLES[line[0]!] : "bold";
    return style ? painted(style, line) : line;
  });
}
