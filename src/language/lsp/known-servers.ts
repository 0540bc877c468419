import path from "node:path";
import { TxError } from "../../base/error.ts";
import { programsNamed } from "../../base/search-path.ts";

interface KnownLanguage {
  /** Extensions, each with the protocol's name for its language. The files of one entry can refer to each other. */
  extensions: Record<string, string>;
  /** The servers to try, in order. The key is also what tx.lsp takes as a short name. */
  servers: Record<string, string[]>;
  install: string;
}

const LANGUAGES: KnownLanguage[] = [
  {
    extensions: { ".py": "python", ".pyi": "python" },
    servers: { pyright: ["pyright-langserver", "--stdio"], basedpyright: ["basedpyright-langserver", "--stdio"] },
    install: "npm install -g pyright",
  },
  { extensions: { ".go": "go" }, servers: { gopls: ["gopls"] }, install: "go install golang.org/x/tools/gopls@latest" },
  {
    extensions: { ".rs": "rust" },
    servers: { "rust-analyzer": ["rust-analyzer"] },
    install: "rustup component add rust-analyzer rust-src",
  },
  {
    extensions: {
      ".c": "c",
      ".h": "c",
      ".cc": "cpp",
      ".cpp": "cpp",
      ".cxx": "cpp",
      ".hh": "cpp",
      ".hpp": "cpp",
      ".hxx": "cpp",
      ".m": "objective-c",
      ".mm": "objective-cpp",
    },
    servers: { clangd: ["clangd", "--log=error"] },
    install: "apt install clangd, or brew install llvm",
  },
  {
    extensions: {
      ".ts": "typescript",
      ".mts": "typescript",
      ".cts": "typescript",
      ".tsx": "typescriptreact",
      ".js": "javascript",
      ".mjs": "javascript",
      ".cjs": "javascript",
      ".jsx": "javascriptreact",
    },
    servers: {},
    install: "",
  },
];
const OTHER_LANGUAGE_IDS: Record<string, string> = {
  ".rb": "ruby",
  ".cs": "csharp",
  ".kt": "kotlin",
  ".sh": "shellscript",
  ".md": "markdown",
  ".yml": "yaml",
  ".ex": "elixir",
  ".hs": "haskell",
};

const languageOf = (file: string): KnownLanguage | undefined =>
  LANGUAGES.find(({ extensions }) => path.extname(file) in extensions);

export function languageId(file: string): string {
  const extension = path.extname(file);
  return languageOf(file)?.extensions[extension] ?? OTHER_LANGUAGE_IDS[extension] ?? extension.slice(1);
}

export function sharesLanguage(a: string, b: string): boolean {
  return path.extname(a) === path.extname(b) || (languageOf(a) !== undefined && languageOf(a) === languageOf(b));
}

/** How to get a program, where it is a known server. */
export function installHint(program: string): string | undefined {
  const language = LANGUAGES.find(({ servers }) =>
    Object.values(servers).some(([name]) => name === path.basename(program)),
  );
  return language && `Install ${Object.keys(language.servers)[0]} (${language.install})`;
}

/** The first known server for a file's language that is on PATH. None is ever downloaded. */
export function serverFor(file: string): string[] {
  const commands = Object.values(languageOf(file)?.servers ?? {});
  const found = commands.find(([program]) => programsNamed(program!).length > 0);
  if (found) return found;
  const kind = path.extname(file) || path.basename(file);
  const own = 'start your own: `const server = await tx.lsp("COMMAND")`, which has renameSymbol and references';
  if (!commands[0])
    throw new TxError(
      "NOT_FOUND",
      `txedit knows no language server for ${kind} files`,
      `Use tx.replaceAll, or ${own}.`,
    );
  throw new TxError(
    "NOT_FOUND",
    `${kind} files need a language server, and ${commands[0][0]} is not on PATH`,
    `${installHint(commands[0][0]!)}, or ${own}.`,
  );
}

/** A command as words. A string is split as a shell would split it, but no shell runs. */
export function commandWords(command: string | readonly string[]): string[] {
  const words: unknown =
    typeof command === "string"
      ? command.match(/(?:"[^"]*"|'[^']*'|\S)+/g)?.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"))
      : command;
  if (
    !Array.isArray(words) ||
    !words[0] ||
    !words.every((word): word is string => typeof word === "string" && !word.includes("\0"))
  ) {
    throw new TxError(
      "SCRIPT",
      "tx.lsp needs the server's command",
      'For example tx.lsp("pyright-langserver --stdio") or tx.lsp(["clangd", "--log=error"]).',
    );
  }
  const known = LANGUAGES.find(({ servers }) => Object.hasOwn(servers, words[0]!));
  return words.length === 1 && known ? known.servers[words[0]]! : words;
}
