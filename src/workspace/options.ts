import type { ConflictPolicy } from "../land/prepare.ts";
import type { Selection } from "./selection.ts";

export interface ViewOptions extends Selection {
  /** Lines of context in the diff; 3 by default. */
  context?: number;
  /** Bytes of diff before it is shortened; 0 for all. */
  maxOutput?: number;
  /** In place of the diff, say in about 1,000 bytes where each change went. */
  brief?: boolean;
  /** The input that made the change, which a brief report does not say back. */
  sent?: string;
  /** Name the importers that the change breaks. On by default for undo and restore. */
  impact?: boolean;
}

export interface LandOptions extends ViewOptions {
  message?: string;
  /** The agent session that this step belongs to. */
  session?: string;
  /** Land despite syntax problems. It passes nothing else. */
  force?: boolean;
  /** Find the type errors that the change introduces, and refuse to land them. */
  typecheck?: boolean;
  /** What to do where the disk has changed in a way that cannot be merged; "refuse" by default. */
  onConflict?: ConflictPolicy;
  /** A shell command to run after landing. If it fails, the landing is reverted. */
  verify?: string;
  /** A shell command to run first, on a private copy. Unless it passes, nothing lands. */
  check?: string;
  /** Seconds for each command; 0 for no limit. By default the setting, and for `verify` no limit. */
  timeout?: number;
  signal?: AbortSignal;
  /** Given the notes of an undo, a redo or a restore just before it writes. The result holds them too. */
  beforeWriting?: (notes: string[]) => void;
}

export interface ApplyOptions extends LandOptions {
  /** Forecast the result as a plan, and write nothing. */
  dryRun?: boolean;
}

export interface UndoOptions extends ApplyOptions {
  /** Take back what others changed during the turn too. */
  all?: boolean;
}

export interface EditOptions extends LandOptions {
  /** Land the result now. By default it is stored as a plan. */
  apply?: boolean;
  /** The id of a plan to start from. The result holds both, and that plan stops waiting. */
  on?: string;
  /** Pipe changed files through the formatter that the settings name. */
  format?: boolean;
  payloads?: Readonly<Record<string, string>>;
  /** Whether an edit in a scope follows a delete with one similar add; true by default. */
  renameDetection?: boolean;
}
