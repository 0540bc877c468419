import stringWidth from "string-width";
import { printable } from "../base/wording.ts";

/** Only the terminal's own sixteen colours, which suit its background whether that is light or dark. */
const STYLES = {
  bold: 1,
  dim: 2,
  inverse: 7,
  red: 31,
  green: 32,
  yellow: 33,
  blue: 34,
  magenta: 35,
  cyan: 36,
} as const;
const FIRST_COLOUR = STYLES.red;

export type Style = keyof typeof STYLES;
/** Text and its styles. The text is made printable before it is measured or drawn, whatever it holds. */
export type Piece = readonly [text: string, ...styles: (Style | false | undefined)[]];
export type Line = Piece[];

const ASCII = /^[ -~]*$/;
const graphemes = new Intl.Segmenter();

export function widthOf(line: readonly Piece[]): number {
  return line.reduce((total, [text]) => total + stringWidth(printable(text)), 0);
}

/** The part of a line that fits in `width` columns, and the rest. */
function cut(line: readonly Piece[], width: number): [Line, Line] {
  const head: Line = [];
  for (const [index, [raw, ...styles]] of line.entries()) {
    const text = printable(raw);
    let length = 0;
    if (ASCII.test(text)) {
      length = Math.max(0, Math.min(width, text.length));
      width -= length;
    } else {
      for (const { segment } of graphemes.segment(text)) {
        if (stringWidth(segment) > width) break;
        width -= stringWidth(segment);
        length += segment.length;
      }
    }
    head.push([text.slice(0, length), ...styles]);
    if (length < text.length) return [head, [[text.slice(length), ...styles], ...line.slice(index + 1)]];
  }
  return [head, []];
}

/** Exactly `width` columns: cut with an ellipsis, or padded. `right` keeps to the right edge while there is room. */
export function fit(line: readonly Piece[], width: number, right: readonly Piece[] = []): Line {
  if (right.length > 0 && widthOf(right) * 2 <= width) return [...fit(line, width - widthOf(right)), ...right];
  const shown: Line = cut(line, width)[1].length === 0 ? [...line] : [...cut(line, width - 1)[0], ["…", "dim"]];
  return [...shown, [" ".repeat(Math.max(0, width - widthOf(shown)))]];
}

/** The widest character takes this many columns, so a narrower line could never take it. */
const WIDEST = 4;

export function wrap(line: readonly Piece[], width: number): Line[] {
  const lines: Line[] = [];
  do {
    const [head, rest] = cut(line, Math.max(WIDEST, width));
    // One cluster wider than the line would never be taken.
    if (rest.length > 0 && widthOf(head) === 0) return [...lines, rest];
    lines.push(head);
    line = rest;
  } while (line.length > 0);
  return lines;
}

/** A sentence, broken between words. */
export function paragraph(text: string, width: number, ...styles: Style[]): Line[] {
  const pieces = new RegExp(`\\S.{0,${Math.max(0, width - 1)}}(?=\\s|$)|\\S+`, "gu");
  return (text.match(pieces) ?? []).flatMap((piece) => wrap([[piece, ...styles]], width));
}

export function indented(lines: readonly Line[]): Line[] {
  return lines.map((line) => [[" "], ...line]);
}

export function paint(line: readonly Piece[], usesColour: boolean): string {
  const pieces = line.map(([text, ...styles]) => {
    const codes = styles.flatMap((style) => (style ? STYLES[style] : []));
    const usable = codes.filter((code) => usesColour || code < FIRST_COLOUR);
    return usable.length > 0 && text ? `\x1b[${usable.join(";")}m${printable(text)}\x1b[m` : printable(text);
  });
  return pieces.join("");
}

/** A frame around lines, `width` by `height` with its border. */
export function box(
  title: Line,
  lines: readonly Line[],
  { width, height, isFocused, corner = "" }: { width: number; height: number; isFocused?: boolean; corner?: string },
): Line[] {
  const edge = (text: string): Piece => [text, isFocused ? "blue" : "dim"];
  const inner = width - 2;
  const heading = cut([[" "], ...fit(title, Math.min(widthOf(title), inner - 4)), [" "]], inner - 1)[0];
  const footing = cut([[corner && ` ${corner} `, "dim"]], inner - 1)[0];
  return [
    [edge("╭─"), ...heading, edge(`${"─".repeat(inner - 1 - widthOf(heading))}╮`)],
    ...Array.from({ length: height - 2 }, (_, row): Line => [edge("│"), ...fit(lines[row] ?? [], inner), edge("│")]),
    [edge(`╰${"─".repeat(inner - 1 - widthOf(footing))}`), ...footing, edge("─╯")],
  ];
}
