import type * as AstGrep from "@ast-grep/napi";
import { errorMessage, TxError } from "../../base/error.ts";
import { loadPackage, packageFile } from "../../base/packages.ts";
import { lineBreakOf } from "../../text/lines.ts";
import type { Span } from "../../text/splice.ts";
import type { CodeLanguage } from "./types.ts";

export type SyntaxNode = AstGrep.SgNode;

/** Code to parse a pattern in, with … where the pattern goes. */
type Setting = `${string}…${string}`;

export interface Language {
  readonly name: CodeLanguage;
  /** ast-grep's name for a language that it holds itself. The others are libraries in dist/pattern-languages. */
  readonly builtIn?: string;
  readonly extensions: readonly string[];
  /** The letter that stands in for `$` while a pattern is parsed. */
  readonly sigil: string;
  /** A pattern means what it means in any of these. Alone, `os.Create($A)` is a conversion in Go and `free($A)` a type in C. */
  readonly settings: readonly Setting[];
  /** More settings, for patterns spelled a certain way: `key: $V` is a label to the parser and a property to its writer. */
  readonly lookalikes?: readonly (readonly [RegExp, Setting])[];
  /** Tried in turn for a pattern that fits none of `settings`, such as a method or a `case`. */
  readonly fragments: readonly Setting[];
  /** The nodes in which a line's indentation is data. */
  readonly strings: readonly string[];
}

const KEYED = /^[\w$"']+\s*:(?!=)/;
const SCRIPT = {
  sigil: "$",
  settings: ["…", "[…]"],
  lookalikes: [
    [KEYED, "x = { … }"],
    [/^[\w$-]+=[{"$]/, "<a … />"],
    [/^[\w$.]+<.*>$/, "let x: …"],
  ],
  fragments: [
    "try {} …",
    "x = { … }",
    "class C { … }",
    "switch (x) { … }",
    "<a … />",
    "class C { … m() {} }",
    "let x: …",
    "interface I { … }",
  ],
  strings: ["string", "template_string", "string_fragment"],
} as const;
const C_FAMILY = {
  sigil: "µ",
  settings: ["…\n", "void f() { … }", "int x = …;"],
  fragments: ["void f() { …; }", "struct S { … };", "void f() { switch (x) { … } }", "void f(…);"],
} as const;

export const LANGUAGES: readonly Language[] = [
  { name: "javascript", builtIn: "JavaScript", extensions: ["js", "jsx", "mjs", "cjs"], ...SCRIPT },
  { name: "typescript", builtIn: "TypeScript", extensions: ["ts", "mts", "cts"], ...SCRIPT },
  { name: "tsx", builtIn: "Tsx", extensions: ["tsx"], ...SCRIPT },
  {
    name: "css",
    builtIn: "Css",
    extensions: ["css"],
    sigil: "_",
    settings: ["…"],
    fragments: ["a { …; }", "a { … }", "a { b: …; }"],
    strings: ["string_value"],
  },
  {
    name: "python",
    extensions: ["py", "pyi"],
    sigil: "µ",
    settings: ["…"],
    strings: ["string", "string_content"],
    lookalikes: [
      [KEYED, "{…}"],
      [/^[\w$]+=[^\s=]/, "f(…)"],
    ],
    fragments: ["{…}", "…\ndef f(): pass", "try: pass\n…", "if x: pass\n…"],
  },
  {
    name: "go",
    extensions: ["go"],
    sigil: "µ",
    settings: ["…\n", "func f() { …\n}", "var x = …\n"],
    strings: ["raw_string_literal"],
    lookalikes: [[KEYED, "var x = T{…}\n"]],
    fragments: ["var x …\n", "type T struct { …\n}", "func f() { switch x { …\n} }", "type T interface { …\n}"],
  },
  {
    name: "rust",
    extensions: ["rs"],
    sigil: "µ",
    settings: ["…", "fn f() { … }"],
    strings: ["string_literal", "raw_string_literal"],
    fragments: ["fn f() { …; }", "type T = …;", "fn f() { match x { … } }", "struct S { … }", "…;"],
  },
  {
    name: "java",
    extensions: ["java"],
    sigil: "$",
    settings: ["…", "class C { Object x = …; }", "class C { … }"],
    strings: ["string_literal"],
    fragments: ["…;", "… class C {}", "try {} …", "switch (x) { … }", "… x;"],
  },
  { name: "c", extensions: ["c", "h"], ...C_FAMILY, strings: ["string_literal"] },
  {
    name: "cpp",
    extensions: ["cc", "cpp", "cxx", "c++", "hh", "hpp", "hxx", "cu", "ino"],
    ...C_FAMILY,
    strings: ["string_literal", "raw_string_literal"],
  },
];

const LOOKS_LIKE_CPP = /^\s*(?:(?:class|namespace)\s+\w+[^;\n]*$|template\s*<|using\s+namespace\b)|\bstd::/m;
/** Takes U+DC80..DCFF, the bytes of an unknown encoding, to the letters from U+0100. */
const RAW_BYTE_TO_LETTER = 0xdc80 - 0x100;
let librariesLoaded = false;

export function languageNamed(name: string): Language {
  const language = LANGUAGES.find((known) => known.name === name || known.extensions.includes(name));
  if (language) return language;
  throw new TxError(
    "SCRIPT",
    `code patterns have no language ${JSON.stringify(name)}`,
    `Use one of: ${LANGUAGES.map((known) => known.name).join(", ")}.`,
  );
}

export function languageOf(path: string, text = ""): Language | undefined {
  const extension = /\.([^./]+)$/.exec(path)?.[1]?.toLowerCase() ?? "";
  return extension === "h" && LOOKS_LIKE_CPP.test(text)
    ? languageNamed("cpp")
    : LANGUAGES.find(({ extensions }) => extensions.includes(extension));
}

/** ast-grep heeds only the first registration in a process, so all libraries load together. */
function loadLibraries(astGrep: typeof AstGrep): void {
  const platform = `${process.platform}-${process.arch}`;
  try {
    astGrep.registerDynamicLanguage(
      Object.fromEntries(
        LANGUAGES.filter(({ builtIn }) => !builtIn).map(({ name, extensions, sigil }) => [
          name,
          {
            libraryPath: packageFile("dist", "pattern-languages", platform, `${name}.so`),
            languageSymbol: `tree_sitter_${name}`,
            extensions: [...extensions],
            expandoChar: sigil,
          },
        ]),
      ),
    );
  } catch (error) {
    throw new TxError(
      "IO",
      `the parsers for code patterns do not load on ${platform}: ${errorMessage(error)}`,
      "Use tx.query with tx.splice, or tx.replaceAll, for these files. JavaScript and TypeScript patterns still work.",
    );
  }
  librariesLoaded = true;
}

/** Offsets in the tree index `text`: what the parser cannot take is swapped for text of the same length. */
export function parseCode(language: Language, text: string): SyntaxNode {
  const astGrep = loadPackage<typeof AstGrep>("@ast-grep/napi");
  if (!language.builtIn && !librariesLoaded) loadLibraries(astGrep);
  let source = lineBreakOf(text) === "\r" ? text.replaceAll("\r", "\n") : text;
  if (!source.isWellFormed())
    source = source.replace(/[\udc80-\udcff]/gu, (byte) =>
      String.fromCharCode(byte.charCodeAt(0) - RAW_BYTE_TO_LETTER),
    );
  return astGrep.parse(language.builtIn ?? language.name, source).root();
}

export function spanOf(node: SyntaxNode): Span {
  const { start, end } = node.range();
  return { start: start.index, end: end.index };
}

export const kindOf = (node: SyntaxNode): string => String(node.kind());
export const isComment = (node: SyntaxNode): boolean => kindOf(node).endsWith("comment");

export function stringSpans(language: Language, node: SyntaxNode): Span[] {
  return node.findAll({ rule: { any: language.strings.map((kind) => ({ kind })) } }).map(spanOf);
}
