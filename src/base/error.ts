export type ErrorCode =
  | "NO_MATCH"
  | "AMBIGUOUS"
  | "NOT_FOUND"
  | "EXISTS"
  | "COLLISION"
  | "CONFLICT"
  | "SYNTAX"
  | "TYPES"
  | "BAD_PATCH"
  | "ENCODING"
  | "OUTSIDE_ROOT"
  | "ESCAPE"
  | "LIMIT"
  | "TIMEOUT"
  | "SCRIPT"
  | "UNKNOWN_ID"
  | "CORRUPT"
  | "IO"
  | "VERIFY"
  | "COMMAND"
  | "USAGE";

export const EXIT = {
  done: 0,
  failed: 1,
  usage: 2,
  rollbackUnfinished: 3,
  timeout: 124,
  interrupted: 130,
  readerHungUp: 141,
} as const;

const EXIT_FOR_CODE: Partial<Record<ErrorCode, number>> = { USAGE: EXIT.usage, TIMEOUT: EXIT.timeout };

/** A syntax or type error in a file. Lines and columns count from 1. */
export interface Problem {
  path: string;
  line: number;
  column: number;
  message: string;
}

export interface ErrorDetails {
  /** A plan that holds the refused result, to review or to land. */
  id?: string;
  /** Where a failed script from standard input was saved. */
  script?: string;
  /** The script's own line, with a caret. */
  frame?: string;
  problems?: Problem[];
  /** The paths in conflict. */
  paths?: string[];
  notes?: string[];
  /** What the script or the verifying command printed. */
  output?: string;
  exitCode?: number;
}

export interface ErrorObject extends ErrorDetails {
  code: ErrorCode;
  message: string;
  hint: string;
}

/** The one error type: the message names the cause, the hint names the next step. */
export class TxError extends Error {
  override readonly name = "TxError";
  readonly code: ErrorCode;
  readonly hint: string;
  readonly details: ErrorDetails;

  constructor(code: ErrorCode, message: string, hint: string, details: ErrorDetails = {}) {
    super(message);
    this.code = code;
    this.hint = hint;
    this.details = details;
  }

  static fromJSON({ code, message, hint, ...details }: ErrorObject): TxError {
    return new TxError(code, message, hint, details);
  }

  /** Keeps the error behind this one, for code that needs the system's own error code. */
  causedBy(cause: unknown): this {
    return Object.defineProperty(this, "cause", { value: cause, configurable: true });
  }

  get exitCode(): number {
    return this.details.exitCode ?? EXIT_FOR_CODE[this.code] ?? EXIT.failed;
  }

  toJSON(): ErrorObject {
    return { code: this.code, message: this.message, hint: this.hint, ...this.details };
  }
}

/** The `code` of a system error, such as ENOENT. */
export function errorCode(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null | undefined)?.code;
  return typeof code === "string" ? code : undefined;
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

const SYSTEM_HINTS: Record<string, string> = {
  ENOSPC: "Free some disk space, then run the command again.",
  EDQUOT: "Free some of your disk quota, then run the command again.",
  EACCES: "Give this user permission to that path, then run the command again.",
  EPERM: "Give this user permission to that path, then run the command again.",
  EROFS: "The file system is read-only: run the command where it can be written.",
  ENAMETOOLONG: "Use a shorter name.",
  EBUSY: "Close the program that holds the file, then run the command again.",
};

/** Whatever was thrown, as the one error type. */
export function asTxError(error: unknown): TxError {
  if (error instanceof TxError) return error;
  const hint = SYSTEM_HINTS[errorCode(error) ?? ""] ?? "Run `txedit doctor`, then run the command again.";
  return new TxError("IO", errorMessage(error), hint).causedBy(error);
}

/** The same error, with more details. */
export function withDetails(
  error: unknown,
  { notes = [], output = "" }: { notes?: readonly string[]; output?: string },
): TxError {
  const { code, message, hint, details } = asTxError(error);
  const allNotes = [...new Set([...notes, ...(details.notes ?? [])])];
  const allOutput = output + (details.output ?? "");
  return new TxError(code, message, hint, {
    ...details,
    notes: allNotes.length > 0 ? allNotes : undefined,
    output: allOutput || undefined,
  });
}
