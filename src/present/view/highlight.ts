import { hljs, LANGUAGES } from "./languages.js";

export type Token = "keyword" | "string" | "number" | "comment" | "name" | "type";

/** A run of one line's text. It is never markup: the page and the terminal both show it as it is. */
export interface Span {
  text: string;
  token?: Token;
  /** Set on the words that differ from the line's counterpart. */
  changed?: true;
}

/** The endings that highlight.js does not know by itself. */
const ALIASES: Record<string, string> = {
  vue: "xml",
  svelte: "xml",
  htm: "xml",
  pyi: "python",
  less: "scss",
  json5: "json",
  mdx: "markdown",
};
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

function languageOf(path: string): string | undefined {
  if (hljs.listLanguages().length === 0)
    for (const [name, language] of Object.entries(LANGUAGES)) hljs.registerLanguage(name, language);
  const ending = path.split(/[./]/).at(-1)!.toLowerCase();
  const name = Object.hasOwn(ALIASES, ending) ? ALIASES[ending]! : ending;
  return hljs.getLanguage(name) ? name : undefined;
}

/** Consecutive lines of a file, as spans. */
export function highlight(path: string, lines: readonly string[]): Span[][] {
  const language = languageOf(path);
  const text = lines.join("\n");
  if (!language || text.length > MAX_COLOURED_TEXT || lines.some((line) => line.length > MAX_COLOURED_LINE))
    return lines.map((line) => [{ text: line }]);
  const coloured: Span[][] = [[]];
  const open: (Token | undefined)[] = [];
  for (const [piece, classes] of hljs
    .highlight(text, { language, ignoreIllegals: true })
    .value.matchAll(/<span class="([^"]*)">|<\/span>|\n|[^<\n]+/g)) {
    if (classes !== undefined)
      open.push(
        classes
          .split(" ")
          .map((scope) => TOKENS.get(scope.replace("hljs-", "")))
          .findLast(Boolean),
      );
    else if (piece === "</span>") open.pop();
    else if (piece === "\n") coloured.push([]);
    else coloured.at(-1)!.push({ text: piece.replace(/&[#\w]+;/g, (entity) => ENTITIES[entity]!), token: open.at(-1) });
  }
  // Colour is a nicety; the text under review must be the file's own.
  return lines.map((line, index) =>
    coloured[index]?.map((span) => span.text).join("") === line ? coloured[index] : [{ text: line }],
  );
}
