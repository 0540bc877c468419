import { disk } from "../base/disk.ts";
import { packageFile } from "../base/packages.ts";
import type { LEXICONS } from "./gate/lexicons.ts";

/** What grammars/ID/grammar.json says. The build gathers all of them in dist/grammars/index.json. */
export interface Language {
  /** The folder's name. */
  readonly id: string;
  /** For messages. */
  readonly name: string;
  /** In lower case, each with its dot. */
  readonly extensions: readonly string[];
  /** Whole names, in any case, which count before the extension. */
  readonly fileNames?: readonly string[];
  /** The programs in a #! line, without their version. */
  readonly interpreters?: readonly string[];
  /** JavaScript, TypeScript, or a component that holds some. */
  readonly script?: "javascript" | "typescript" | "component";
  /** Prose or data. It may quote code, but nobody expects a code pattern to search it. */
  readonly holdsNoCode?: boolean;
  /** The gate's parser. By default it is the grammar, if there is one. */
  readonly checker?: "oxc" | "component" | "python" | "json" | "json-lines" | "yaml" | "toml" | "xml";
  /** Template tags are usual in it, and the gate checks the text around them. */
  readonly takesTemplateTags?: boolean;
  /** highlight.js's name for the language. The build bundles those that are named. */
  readonly highlighter?: string;
  /** The language server protocol's name for the language. By default it is the extension. */
  readonly languageId?: string;
  /** The extensions that have another `languageId`. */
  readonly languageIds?: Readonly<Record<string, string>>;
  /** The id of a language whose files this one's can refer to, and whose server it uses. */
  readonly family?: string;
  /** The servers to try in order, by the short names that tx.lsp takes, and how to install the first. */
  readonly server?: {
    readonly commands: Readonly<Record<string, string[]>>;
    readonly install: string;
    /** The names of the files, other than sources, that decide what the server finds. */
    readonly settings?: readonly string[];
  };
  /** A regular expression for a valid name, where the server would rename to any text. */
  readonly identifier?: string;
  /** The node types in which a line's indentation is data. */
  readonly strings?: readonly string[];
  /** Code in which a method parses without its class, with … where the method goes. */
  readonly memberSetting?: string;
  /** What must come before any code, in a language whose files start as plain text. */
  readonly openingTag?: string;
  readonly patterns?: PatternFacts;
  /** Set by the build where grammar.json names a `parser`. The language then has the keys of `Grammar` too. */
  readonly hasGrammar?: boolean;
}

/**
 * A language with a tree-sitter parser, which gives it an outline and queries. Only the build reads two more keys:
 * `parser`, the { package, file } of the .wasm file, and `outline`, the query files if not just outline.scm.
 */
export interface Grammar extends Language {
  /** How the gate tells what is wrong for certain. Without it, every complaint of the grammar counts as certain. */
  readonly lexicon?: keyof typeof LEXICONS;
  readonly ownParser?: OwnParser;
  /** The node types around, before and after a definition that belong to it. */
  readonly wrappers?: readonly string[];
  readonly leading?: readonly string[];
  readonly trailing?: readonly string[];
  /** A regular expression for more nodes before a definition that belong to it, where their type does not tell. */
  readonly leadingText?: string;
  /** Names are not split at dots. */
  readonly plainNames?: boolean;
}

/** A program that comes with the language, and parses a text without running any of it or reading the project. */
export interface OwnParser {
  /** It exits with 0 if the text is valid. It reads standard input, or the file that `{NAME}` stands for. */
  readonly command: readonly [string, ...string[]];
  /** A regular expression for a syntax error in its output, with the groups `line` and `message`. */
  readonly error: string;
  /** Code in the newest syntax of the language. Only a parser that takes it is believed when it refuses a text. */
  readonly newest: string;
}

/**
 * How code patterns are read. A setting is code to parse a pattern in, with … where the pattern goes. Only the build
 * reads two more keys: `package`, which holds ast-grep's parser, and `like`, the id of a language with the other facts.
 */
export interface PatternFacts {
  /** ast-grep's name for a parser that it holds itself. */
  readonly builtIn?: string;
  /** More extensions, which count before those of any language. */
  readonly alsoFor?: readonly string[];
  /** A regular expression for text that keeps a file in this language, against another's `alsoFor`. */
  readonly telltale?: string;
  /** The letter that stands in for `$` while a pattern is parsed. */
  readonly sigil: string;
  /** A pattern means what it means in any of these. Alone, `free($A)` is a type in C. */
  readonly settings: readonly string[];
  /** More settings, by a regular expression for the pattern: to the parser, `key: $V` alone is a label. */
  readonly lookalikes?: Readonly<Record<string, string>>;
  /** The settings to try in turn for a pattern that fits no other, such as a method or a `case`. */
  readonly fragments: readonly string[];
  /** The node type in which the parser leaves a macro's text unparsed. */
  readonly macroText?: string;
  /** An ast-grep rule for what a call may have in place of its list of arguments, as Python's `f(x for x in xs)` has. */
  readonly bareArgument?: { kind: string; inside: { kind: string; field: string } };
  /** The library's entry point, if it is not tree_sitter_ID. */
  readonly symbol?: string;
  /** A regular expression for the language's own names that are spelled like a pattern's variables. */
  readonly ownVariables?: string;
  /** The node types that hold a run of statements, besides those that many grammars share. */
  readonly blocks?: readonly string[];
  /** What keeps code together as one operand, if not parentheses. Empty where nothing does. */
  readonly group?: string;
  /** How several statements become one body: in braces, with or without a last semicolon, or on indented lines. */
  readonly body?: "braces" | "braces-and-semicolon" | "indented";
  /** A regular expression for the start of an expression that, first in a statement, would end that statement. */
  readonly opensStatement?: string;
  /** The statement that does nothing, where a block or a body cannot be empty. */
  readonly emptyStatement?: string;
}

/** As much of a file as may hold its #! line. */
export const SHEBANG_LENGTH = 256;

let index: readonly Language[] | undefined;
const byExtension = new Map<string, Language>();
const byFileName = new Map<string, Language>();

export function grammarFile(name: string): string {
  return packageFile("dist", "grammars", name);
}

export function allLanguages(): readonly Language[] {
  if (index) return index;
  index = JSON.parse(disk.readFileSync(grammarFile("index.json"), "utf8")) as Language[];
  for (const language of index) {
    for (const extension of language.extensions) byExtension.set(extension, language);
    for (const name of language.fileNames ?? []) byFileName.set(name.toLowerCase(), language);
  }
  return index;
}

function fileNameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** Lower case, with its dot; empty for "Makefile" and ".bashrc". */
export function extensionOf(path: string): string {
  return /(?<=[^/])\.[^./]+$/.exec(path)?.[0].toLowerCase() ?? "";
}

/** "#!/usr/bin/env -S python3.12 -u" gives "python". */
function interpreterOf(head: string): string | undefined {
  const words = /^#!(?!\[)(.*)/.exec(head)?.[1]!.trim().split(/\s+/).map(fileNameOf) ?? [];
  const program = words.find((word) => word !== "env" && !word.startsWith("-") && !word.includes("="));
  return program === "uv" ? "python" : program?.replace(/[\d.]+$/, "");
}

/** A file's language, by its name or else by the #! line in `head`, the start of its text. */
export function languageOf(path: string, head = ""): Language | undefined {
  const languages = allLanguages();
  const extension = extensionOf(path);
  const interpreter = interpreterOf(head.slice(0, SHEBANG_LENGTH));
  // ".ts" is also the extension of Qt's XML translations, and ".sh" is used for scripts of every shell.
  if (extension === ".ts" && head.startsWith("<?xml")) return undefined;
  if (interpreter !== undefined && ["", ".sh"].includes(extension))
    return languages.find(({ interpreters }) => interpreters?.includes(interpreter));
  const name = fileNameOf(path).toLowerCase();
  // A name such as ".babelrc" is all extension.
  return byFileName.get(name) ?? byExtension.get(extension || name);
}

/** Whether a file is JavaScript, TypeScript or a component. As for their compilers, "A.TS" is none of these. */
export function scriptKindOf(path: string): Language["script"] {
  return path.endsWith(extensionOf(path)) ? languageOf(path)?.script : undefined;
}
