import type { Problem } from "../../base/error.ts";
import type { SymbolOptions } from "../symbol-name.ts";
import type { Reference, RenameOptions, RenameResult } from "../symbol-request.ts";

export interface ServerOptions {
  /** Seconds to wait for each answer, and for indexing to end. The default is 60. */
  timeout?: number;
  /** The server's own settings, such as `{ python: { analysis: { typeCheckingMode: "strict" } } }`. */
  settings?: Record<string, unknown>;
  initializationOptions?: unknown;
}

/** Where to look for actions: a line, several, or offsets such as tx.find gives. The default is the whole file. */
export interface ActionPlace {
  line?: number;
  lines?: [from: number, to: number];
  start?: number;
  end?: number;
}

export interface CodeAction {
  title: string;
  /** Such as "quickfix" or "source.organizeImports". */
  kind?: string;
}

export interface FormatOptions {
  tabSize?: number;
  insertSpaces?: boolean;
}

export interface Diagnostic extends Problem {
  severity: "error" | "warning" | "information" | "hint";
  code?: string | number;
}

/** A language server that sees the staged tree. Each call stages all of its edits, or none. */
export interface LanguageServer {
  renameSymbol(path: string, name: string, newName: string, options?: RenameOptions): Promise<RenameResult>;
  references(path: string, name: string, options?: SymbolOptions): Promise<Reference[]>;
  /** The actions on offer. Nothing is staged. */
  codeActions(path: string, place?: ActionPlace): Promise<CodeAction[]>;
  /** Stages the one action that has this kind or title, or whose title holds this text or matches this pattern. */
  codeAction(path: string, action: string | RegExp, place?: ActionPlace): Promise<RenameResult>;
  format(path: string, options?: FormatOptions): Promise<RenameResult>;
  diagnostics(path: string): Promise<Diagnostic[]>;
  /** Stops the server now. It stops by itself when the script ends, and a later call starts it again. */
  close(): void;
}
