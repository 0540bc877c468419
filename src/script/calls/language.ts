import type { Project } from "ts-morph";
import { TxError } from "../../base/error.ts";
import type { Stage } from "../../stage/stage.ts";
import type { LanguageServer, ServerOptions } from "../../language/lsp/types.ts";
import { scriptKindOf } from "../../language/registry.ts";
import type { Reference, RenameResult, SymbolOptions } from "../../language/symbol-request.ts";
import type { StagedProject } from "../../language/js/compiler/project.ts";

export type {
  ActionPlace,
  CodeAction,
  Diagnostic,
  FormatOptions,
  LanguageServer,
  ServerOptions,
} from "../../language/lsp/types.ts";
export type { Reference, RenameResult, SymbolOptions };

/** Edits by meaning. Each call reads the staged tree, and stages all of its edits or none. */
export interface LanguageCalls {
  /**
   * Renames a symbol that `path` declares or uses, everywhere. `name` may be dotted, as in "Parser.parse". A new name that is
   * taken is refused with EXISTS. TypeScript and JavaScript need no set-up; Python, Go, Rust, C and C++ need their server on PATH.
   */
  renameSymbol(path: string, name: string, newName: string, options?: SymbolOptions): Promise<RenameResult>;
  /** Every place in the project that names the symbol, its declaration included. */
  references(path: string, name: string, options?: SymbolOptions): Promise<Reference[]>;
  /** Moves a file or a folder to the full new path `to`, and mends TypeScript and JavaScript imports of it and in it, each in its own style. */
  moveModule(from: string, to: string): Promise<RenameResult>;
  /**
   * A ts-morph Project that holds the tree's TypeScript and JavaScript. Its changes are staged when the script or the scope ends,
   * or by `project.save()`. Call it again to bring the project up to date with other edits.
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

async function knownServer(stage: Stage, path: string): Promise<LanguageServer> {
  const [{ StagedLanguageServer }, { serverFor }] = await Promise.all([
    import("../../language/lsp/server.ts"),
    import("../../language/lsp/known-servers.ts"),
  ]);
  return new StagedLanguageServer((work) => work(stage), serverFor(stage.open(path).file));
}

export function languageCalls(stage: () => Stage): LanguageCalls {
  const isTypeScript = (current: Stage, path: string): boolean =>
    ["javascript", "typescript"].includes(scriptKindOf(current.fileEntry(path).file) ?? "");
  return {
    renameSymbol: async (path, name, newName, options) =>
      inStep(stage(), async (current) => {
        if (typeof newName !== "string")
          throw new TxError(
            "SCRIPT",
            "tx.renameSymbol needs the new name",
            'The order is tx.renameSymbol("src/a.ts", "oldName", "newName").',
          );
        if (!isTypeScript(current, path))
          return (await knownServer(current, path)).renameSymbol(path, name, newName, options);
        return (await import("../../language/js/compiler/rename.ts")).renameSymbol(
          current,
          path,
          name,
          newName,
          options,
        );
      }),

    references: async (path, name, options) =>
      inStep(stage(), async (current) => {
        if (!isTypeScript(current, path)) return (await knownServer(current, path)).references(path, name, options);
        return (await import("../../language/js/compiler/rename.ts")).findReferences(current, path, name, options);
      }),

    moveModule: async (from, to) =>
      inStep(stage(), async (current) =>
        (await import("../../language/js/compiler/move.ts")).moveModule(current, from, to),
      ),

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
      return server;
    },
  };
}
