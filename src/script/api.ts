import type { FileCalls } from "./calls/files.ts";
import type { KeyCalls } from "./calls/keys.ts";
import type { LanguageCalls } from "./calls/language.ts";
import type { PatchCalls } from "./calls/patch.ts";
import type { PatternCalls } from "./calls/pattern.ts";
import type { StructureCalls } from "./calls/structure.ts";
import type { TextCalls } from "./calls/text.ts";

export interface ScopeOptions {
  /** With "syntax", edits to neighbouring lines or the same one merge where they change different nodes. */
  merge?: "lines" | "syntax";
}

export interface ScopeCalls {
  /**
   * Runs `body` against the disk as it was, blind to other staged edits, then merges its edits in three ways.
   * It returns what the body returns: await it when the body is async. A body that throws stages nothing.
   */
  scope<T>(body: () => T, options?: ScopeOptions): T;
  /** Text that came beside the script and needs no escaping. */
  payload(name: string): string;
}

/** What a script edits with. Nothing reaches the disk until the result is applied. */
export type Tx = FileCalls &
  TextCalls &
  ScopeCalls &
  PatchCalls &
  StructureCalls &
  PatternCalls &
  KeyCalls &
  LanguageCalls;
