import { loadPackage } from "../../base/packages.ts";
import { extensionOf, grammarFile, languageOf } from "../../language/registry.ts";

export type Token = "keyword" | "string" | "number" | "comment" | "name" | "type";

/** A run of one line's text. It is never markup: the page and the terminal both show it as it is. */
export interface Span {
  text: string;
  token?: Token;
  /** Set on the words that differ from the line's counterpart. */
  changed?: true;
  /** It spells out a character that cannot be seen. */
  escaped?: true;
}

/** The build's bundle of highlight.js, whose own types would bring the DOM's into all of src. */
interface Highlighters {
  getLanguage(nameOrAlias: string): object | undefined;
  highlight(text: string, options: { language: string; ignoreIllegals: boolean }): { value: string };
}

const SCOPES: Record<Token, string> = {
  keyword: "keyword doctag template-tag bullet",
  string: "string regexp code link",
  number: "number literal attr attribute symbol variable selector-class selector-id selector-attr selector-pseudo",
  comment: "comment quote",
  name: "title section meta",
  type: "type built_in name selector-tag class_",
};
const TOKENS = new Map(
  Object.entries(SCOPES).flatMap(([token, scopes]) => scopes.split(" ").map((scope) => [scope, token as Token])),
);
const ENTITIES: Record<string, string> = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&#x27;": "'" };
/** Colouring is slow on minified or generated text, and nobody reads that. */
export const MAX_COLOURED_TEXT = 200_000;
const MAX_COLOURED_LINE = 1000;

/** highlight.js's HTML, as the spans of each line. */
function spansOf(html: string): Span[][] {
  const lines: Span[][] = [[]];
  const open: (Token | undefined)[] = [];
  for (const [piece, classes] of html.matchAll(/<span class="(?:hljs-)?([^"]*)">|<\/span>|\n|[^<\n]+/g)) {
    const tokens = classes?.split(" ").map((scope) => TOKENS.get(scope));
    if (tokens) open.push(tokens.findLast(Boolean));
    else if (piece === "</span>") open.pop();
    else if (piece === "\n") lines.push([]);
    else lines.at(-1)!.push({ text: piece.replace(/&[#\w]+;/g, (entity) => ENTITIES[entity]!), token: open.at(-1) });
  }
  return lines;
}

/** Consecutive lines of a file, as spans. */
export function highlight(path: string, lines: readonly string[]): Span[][] {
  const highlighters = loadPackage<Highlighters>(grammarFile("highlighters.cjs"));
  // A highlighter also answers to rarer extensions, such as "zsh" and "plist".
  const language = languageOf(path)?.highlighter ?? extensionOf(path).slice(1);
  const text = lines.join("\n");
  const isTooLong = text.length > MAX_COLOURED_TEXT || lines.some((line) => line.length > MAX_COLOURED_LINE);
  if (isTooLong || !highlighters.getLanguage(language)) return lines.map((line) => [{ text: line }]);
  const coloured = spansOf(highlighters.highlight(text, { language, ignoreIllegals: true }).value);
  // Colour is a nicety; the text under review must be the file's own.
  return lines.map((line, index) =>
    coloured[index]?.map((span) => span.text).join("") === line ? coloured[index] : [{ text: line }],
  );
}

/** Loads the highlighter and compiles a file's language ahead of time, which is most of the cost of a first diff. */
export function warmUpHighlighter(path: string): void {
  try {
    highlight(path, ["a"]);
  } catch {
    // The diff itself will meet the same failure, and report it.
  }
}
