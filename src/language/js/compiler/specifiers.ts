import type * as Oxc from "oxc-parser";
import { loadPackage } from "../../../base/packages.ts";
import { countAtMost } from "../../../text/lines.ts";
import type { Span } from "../../../text/splice.ts";
import { isJavaScript, isSource } from "./sources.ts";

/** The text between the quotes of something that names a module or a file. */
export interface Specifier extends Span {
  text: string;
  quote: string;
  /** A path from the file's folder even without "./", as in `/// <reference path>` and `new URL`. */
  isPlainPath: boolean;
  /** It counts inside a comment, as in JSDoc's `import("…")`. */
  isDocumentation: boolean;
}

const GAP = String.raw`(?:\s|/\*(?:[^*]|\*(?!/))*\*/|//[^\n]*\n)*`;
const CALLS = String.raw`import|require(?:\.resolve)?|import\.meta\.(?:resolve|glob)|(?:jest|vi)\.(?:\w*[mM]ock\w*|requireActual|importActual)(?:<[^\n]*?>)?`;
const BEFORE = String.raw`(?<![\w$])(?<!(?<!\.)\.)(?:(?:from|import|declare\s+module)${GAP}|(?:${CALLS}|module\.require)\s*\(${GAP}|(?<plain>new\s+URL\(\s*|<reference\s+path\s*=\s*))`;
const SPECIFIER = new RegExp(
  String.raw`${BEFORE}(?<quote>["'\x60])(?<text>(?:(?!\k<quote>)[^\n\\])+)(?=\k<quote>(?<url>\s*,\s*import\.meta\.url)?)`,
  "g",
);
const DOC_IMPORT = /@import\b[^@"']*$/;
/** How far back an `@import` tag is looked for. */
const DOC_IMPORT_REACH = 400;

export const holdsImports = (file: string): boolean => isSource(file) || /\.(vue|svelte|astro|mdx)$/.test(file);

/** Everything that looks like a specifier. It is quick, and wrong about look-alikes in strings and comments: see `withoutLookAlikes`. */
export function scanSpecifiers(source: string): Specifier[] {
  return [...source.matchAll(SPECIFIER)].flatMap((match) => {
    const { plain, quote, text, url } = match.groups as { plain?: string; quote: string; text: string; url?: string };
    if (plain?.startsWith("new") && url === undefined) return [];
    const end = match.index + match[0].length;
    const before = source.slice(Math.max(0, match.index - DOC_IMPORT_REACH), match.index);
    const isDocumentation =
      plain?.startsWith("<") ||
      (match[0].startsWith("import(") && /@\w+\s*\{[^\n]*$/.test(before)) ||
      DOC_IMPORT.test(before);
    return [{ start: end - text.length, end, text, quote, isPlainPath: plain !== undefined, isDocumentation }];
  });
}

/** Keeps the specifiers that are strings of the program, or that a comment's tag gives. A file that does not parse keeps them all. */
export function withoutLookAlikes<T extends Specifier>(file: string, source: string, specifiers: readonly T[]): T[] {
  if (specifiers.length === 0 || !isSource(file)) return [...specifiers];
  const { parseSync } = loadPackage<typeof Oxc>("oxc-parser");
  const { program, comments, errors } = parseSync(
    file,
    source.toWellFormed(),
    isJavaScript(file) ? { lang: "jsx" } : {},
  );
  if (errors.length > 0 && program.body.length === 0) return [...specifiers];
  const strings = new Set<number>();
  const pending: unknown[] = [program];
  while (pending.length > 0) {
    const value = pending.pop();
    if (typeof value !== "object" || value === null) continue;
    const { type, start } = value as { type?: string; start: number };
    if (type === "Literal" || type === "TemplateLiteral") strings.add(start + 1);
    for (const inner of Object.values(value)) pending.push(inner);
  }
  const commentStarts = comments.map(({ start }) => start);
  const isInComment = (offset: number): boolean =>
    offset < (comments[countAtMost(commentStarts, offset) - 1]?.end ?? 0);
  return specifiers.filter(
    ({ start, isDocumentation }) => strings.has(start) || (isDocumentation && isInComment(start)),
  );
}
