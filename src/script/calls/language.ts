import type { Project } from "ts-morph";
import { TxError } from "../../base/error.ts";
import { printable } from "../../base/wording.ts";
import type { Stage } from "../../stage/stage.ts";
import type { LanguageServer, ServerOptions } from "../../language/lsp/types.ts";
import { isSource } from "../../language/js/file-kinds.ts";
import { isPython } from "../../language/python/file-kinds.ts";
import type { SymbolOptions } from "../../language/symbol-name.ts";
import { type Reference, type RenameOptions, type RenameResult, symbolRequest } from "../../language/symbol-request.ts";
import { guarded } from "./guard.ts";
import { printingAsRows } from "./printing.ts";
import { SERVER_SIGNATURES } from "./signatures.ts";
import type { StagedProject } from "../../language/js/compiler/project.ts";

export type {
  ActionPlace,
  CodeAction,
  Diagnostic,
  FormatOptions,
  LanguageServer,
  ServerOptions,
} from "../../language/lsp/types.ts";
export type { Reference, RenameOptions, RenameResult, SymbolOptions };

/** Edits by meaning. Each call reads the staged tree, and stages all of its edits or none. */
export interface LanguageCalls {
  /**
   * Renames a symbol that `path` declares or uses, everywhere. `name` is written as for tx.find: "parse",
   * "Parser.parse" or "parse@12". A new name that is taken is refused with EXISTS. TypeScript and JavaScript need no
   * set-up; Python, Go, Rust, C and C++ need their server on PATH. What still holds the old name is listed.
   */
  renameSymbol(path: string, name: string, newName: string, options?: RenameOptions): Promise<RenameResult>;
  /** Every place in the project that names the symbol, its declaration included. */
  references(path: string, name: string, options?: SymbolOptions): Promise<Reference[]>;
  /**
   * Moves a file or a folder to the full path `to`, and mends TypeScript, JavaScript and Python imports of it and in it.
   * What still names the old path is listed.
   */
  moveModule(from: string, to: string): Promise<RenameResult>;
  /**
   * Moves top-level declarations of `path` to the file `to`, new or not, with the imports and private helpers that
   * they need. Their importers follow. A name that is taken in `to` is refused with EXISTS.
   */
  moveSymbol(path: string, names: string | readonly string[], to: string): Promise<RenameResult>;
  /**
   * A ts-morph Project that holds the tree's TypeScript and JavaScript. Its changes are staged when the script or
   * the scope ends, or by `project.save()`. Call it again to bring the project up to date with other edits.
   */
  project(): Promise<Project>;
  /** Starts a language server, such as "pyright-langserver --stdio", on the staged tree. No shell runs the command. */
  lsp(command: string | readonly string[], options?: ServerOptions): Promise<LanguageServer>;
}

const projects = new WeakMap<Stage, StagedProject>();

/** An open ts-morph project saves before the work, and catches up after it, so that neither works on old text. */
async function inStep<T>(stage: Stage, work: (stage: Stage) => T | Promise<T>): Promise<T> {
  projects.get(stage)?.save();
  const result = await work(stage);
  projects.get(stage)?.refresh();
  return result;
}

/** What renames in a file: the compiler for TypeScript and JavaScript, and else the language's known server. */
async function renamerFor(stage: Stage, input: string): Promise<Pick<LanguageServer, "renameSymbol" | "references">> {
  const { file } = stage.open(input);
  if (isSource(file)) {
    const { findReferences, renameSymbol } = await import("../../language/js/compiler/rename.ts");
    return {
      renameSymbol: async (path, name, newName, options) =>
        renameSymbol(stage, symbolRequest(stage, path, name, options), newName),
      references: async (path, name, options) => findReferences(stage, symbolRequest(stage, path, name, options)),
    };
  }
  const { StagedLanguageServer } = await import("../../language/lsp/server.ts");
  const { serverFor } = await import("../../language/lsp/known-servers.ts");
  return new StagedLanguageServer((work) => work(stage), serverFor(file));
}

type SymbolMover = (stage: Stage, path: string, names: readonly string[], to: string) => RenameResult;

/** What moves a file's symbols, by its language. */
async function symbolMoverFor(stage: Stage, input: string): Promise<SymbolMover> {
  const { file, path } = stage.open(input);
  if (isSource(file)) return (await import("../../language/js/compiler/move-symbol/move-symbol.ts")).moveSymbol;
  if (isPython(file)) return (await import("../../language/python/move-symbol/move-symbol.ts")).moveSymbol;
  throw new TxError(
    "SCRIPT",
    `tx.moveSymbol knows only TypeScript, JavaScript and Python, so it cannot mend the imports of ${printable(path)}`,
    "Take the text with tx.find(path, { symbol }), put it in place with tx.append, and mend the imports with tx.edit.",
  );
}

function namesToMove(names: unknown, to: unknown): string[] {
  const list: unknown[] = [names].flat();
  const areNames = list.length > 0 && list.every((name) => typeof name === "string" && name !== "");
  if (areNames && typeof to === "string") return list as string[];
  const hint = 'The order is tx.moveSymbol("src/a.ts", ["parse", "Options"], "src/b.ts").';
  throw new TxError("SCRIPT", "tx.moveSymbol needs a name or a list of names, and then the file to move to", hint);
}

export function languageCalls(stage: () => Stage): LanguageCalls {
  return {
    renameSymbol: async (path, name, newName, options) =>
      inStep(stage(), async (current) => (await renamerFor(current, path)).renameSymbol(path, name, newName, options)),

    references: async (path, name, options) =>
      inStep(stage(), async (current) =>
        printingAsRows(await (await renamerFor(current, path)).references(path, name, options)),
      ),

    moveModule: async (from, to) =>
      inStep(stage(), async (current) => {
        const { moveModule } = await import("../../language/js/compiler/move.ts");
        const mayHoldPython = isPython(from) || current.locateExisting(from, false).entry.kind === "directory";
        const python = mayHoldPython ? await import("../../language/python/move-module.ts") : undefined;
        return moveModule(current, from, to, python?.planModuleMove);
      }),

    moveSymbol: async (path, names, to) =>
      inStep(stage(), async (current) => {
        const listed = namesToMove(names, to);
        return (await symbolMoverFor(current, path))(current, path, listed, to);
      }),

    project: async () =>
      inStep(stage(), async (current) => {
        const { StagedProject } = await import("../../language/js/compiler/project.ts");
        const staged = projects.get(current) ?? new StagedProject(current);
        projects.set(current, staged);
        current.atEnd(() => staged.save());
        return staged.project;
      }),

    async lsp(command, options) {
      const current = stage();
      const { StagedLanguageServer } = await import("../../language/lsp/server.ts");
      const server = new StagedLanguageServer(async (work) => inStep(stage(), work), command, options);
      await server.start(current);
      return guarded<LanguageServer>("server", server, SERVER_SIGNATURES, stage);
    },
  };
}
