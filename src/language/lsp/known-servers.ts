import path from "node:path";
import { TxError } from "../../base/error.ts";
import { programsNamed } from "../../base/search-path.ts";
import { allLanguages, extensionOf, type Language, languageOf } from "../registry.ts";

type Server = NonNullable<Language["server"]>;

const allServers = (): Server[] => allLanguages().flatMap(({ server }) => server ?? []);

export function languageId(file: string): string {
  const language = languageOf(file);
  return language?.languageIds?.[extensionOf(file)] ?? language?.languageId ?? path.extname(file).slice(1);
}

/** Equal for the files that can refer to each other. */
export function familyOf(file: string): string {
  const language = languageOf(file);
  return language?.family ?? language?.id ?? path.extname(file);
}

/** The family whose server reads a file, as a source or as the project's settings. */
export function servedFamilyOf(file: string): string | undefined {
  const family = familyOf(file);
  const reads = ({ id, server }: Language): boolean =>
    server !== undefined && (id === family || (server.settings ?? []).includes(path.basename(file)));
  return allLanguages().find(reads)?.id;
}

function howToInstall({ commands, install }: Server): string {
  return `Install ${Object.keys(commands)[0]} (${install})`;
}

/** How to get the server of a family that has one. */
export function familyInstallHint(family: string): string {
  return howToInstall(allLanguages().find(({ id }) => id === family)!.server!);
}

/** How to get a program, where it is a known server. */
export function installHint(program: string): string | undefined {
  const server = allServers().find(({ commands }) =>
    Object.values(commands).some(([name]) => name === path.basename(program)),
  );
  return server && howToInstall(server);
}

/** The first known server for a file's language that is on PATH. None is ever downloaded. */
export function serverFor(file: string): string[] {
  const family = allLanguages().find(({ id }) => id === familyOf(file));
  const commands = Object.values(family?.server?.commands ?? {});
  const found = commands.find(([program]) => programsNamed(program!).length > 0);
  if (found) return found;
  const kind = path.extname(file) || path.basename(file);
  const own = 'start your own: `const server = await tx.lsp("COMMAND")`, which has renameSymbol and references';
  const program = commands[0]?.[0];
  if (!program)
    throw new TxError(
      "NOT_FOUND",
      `txedit knows no language server for ${kind} files`,
      `Use tx.replaceAll, or ${own}.`,
    );
  const message = `${kind} files need a language server, and ${program} is not on PATH`;
  throw new TxError("NOT_FOUND", message, `${installHint(program)}, or ${own}.`);
}

/** A command as words. A string is split as a shell would split it, but no shell runs. */
export function commandWords(command: string | readonly string[]): string[] {
  const words: unknown =
    typeof command === "string"
      ? command.match(/(?:"[^"]*"|'[^']*'|\S)+/g)?.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"))
      : command;
  const isWord = (word: unknown): word is string => typeof word === "string" && !word.includes("\0");
  if (!Array.isArray(words) || !words[0] || !words.every(isWord)) {
    const hint = 'For example tx.lsp("pyright-langserver --stdio") or tx.lsp(["clangd", "--log=error"]).';
    throw new TxError("SCRIPT", "tx.lsp needs the server's command", hint);
  }
  const known = allServers().find(({ commands }) => Object.hasOwn(commands, words[0]!));
  return words.length === 1 && known ? known.commands[words[0]]! : words;
}
