// Parsing is most of a search's cost, and most of a file is far from the pattern's words.
import { kindOf, type PatternLanguage, parseCode, type SyntaxNode } from "./languages.ts";
import { lineStart } from "./passage.ts";
import type { Query } from "./query.ts";

/** A declaration at the left margin, with its doc comment, after a line that finishes a statement. */
const BOUNDARY =
  /[;}](?:\r?\n)+(?=(?:\/\*\*(?:[^*]|\*(?!\/)){0,8000}\*\/\r?\n)?(?:export|function|class|const|interface|async function) )/g;
const SENTINEL = "\ndebugger;";
/** Below this saving, checking the excerpt costs as much as parsing the rest. */
const WORTHWHILE_SHARE = 0.7;

/** True where no template, comment or JSX text can have begun in `before` and still be open. */
function endsInCode(language: PatternLanguage, before: string): boolean {
  const hasMarkup = language.id !== "typescript" && /<[A-Za-z>]/.test(before);
  const comment = before.lastIndexOf("/*");
  return !hasMarkup && !before.includes("`") && (comment < 0 || before.includes("*/", comment + "/*".length));
}

/** The statements from the first to the last mention of `word`, at their own offsets, if they can be cut out safely. */
function parseExcerpt(language: PatternLanguage, text: string, word: string): SyntaxNode | undefined {
  const first = text.indexOf(word);
  const last = text.lastIndexOf(word);
  let start = 0;
  let end = text.length;
  for (const { index, 0: boundary } of text.matchAll(BOUNDARY)) {
    // In `x = // {y}` the bracket finishes nothing.
    if (text.slice(lineStart(text, index), index).includes("//")) continue;
    if (index + boundary.length <= first) start = index + boundary.length;
    if (index + boundary.length <= last) continue;
    end = index + boundary.length;
    break;
  }
  if (!endsInCode(language, text.slice(0, start))) start = 0;
  if (!endsInCode(language, text.slice(0, end))) end = text.length;
  if (end - start > text.length * WORTHWHILE_SHARE) return undefined;
  const root = parseCode(language, " ".repeat(start) + text.slice(start, end) + SENTINEL);
  // A cut inside brackets leaves an error, or swallows the sentinel.
  const isWhole =
    kindOf(root) === "program" &&
    kindOf(root.children().at(-1)!) === "debugger_statement" &&
    !root.find({ rule: { kind: "ERROR" } });
  return isWhole ? root : undefined;
}

/**
 * A tree that holds every match of `query` in `text`. A plain pattern with no block in it matches within one statement,
 * which must hold its words, so in JavaScript and TypeScript the other statements are left unparsed.
 */
export function parseForQuery(language: PatternLanguage, text: string, query: Query): SyntaxNode {
  const word = query.wordLists[0]![0];
  const isLocal = query.isPlain && word !== undefined && !/\{|debugger/.test(query.code!) && language.script;
  return (isLocal ? parseExcerpt(language, text, word) : undefined) ?? parseCode(language, text);
}
