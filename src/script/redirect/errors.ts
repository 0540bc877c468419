import { getSystemErrorMap } from "node:util";
import { errorCode, TxError } from "../../base/error.ts";

/** Makes the error that one system call gives for an errno name, such as "ENOENT". */
export type Fail = (code: string) => Error;

let systemErrors: Map<string, { errno: number; text: string }> | undefined;

function describeCode(code: string): { errno: number; text: string } {
  systemErrors ??= new Map(Array.from(getSystemErrorMap(), ([errno, [name, text]]) => [name, { errno, text }]));
  return systemErrors.get(code) ?? systemErrors.get("UNKNOWN")!;
}

export function failure(syscall: string, path?: string, dest?: string): Fail {
  return (code) => {
    const { errno, text } = describeCode(code);
    const paths = (path === undefined ? "" : ` '${path}'`) + (dest === undefined ? "" : ` -> '${dest}'`);
    const error = new Error(`${code}: ${text}, ${syscall}${paths}`);
    const named = Object.entries({ errno, code, syscall, path, dest }).filter(([, value]) => value !== undefined);
    return Object.assign(error, Object.fromEntries(named));
  };
}

/** Runs work that may look at the disk, and words a system error as the caller's own call would. */
export function failingAs<T>(fail: Fail, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw typeof (error as NodeJS.ErrnoException).errno === "number" ? fail(errorCode(error)!) : error;
  }
}

/** The errors that rm and cp raise themselves, each with its title and its errno name. */
const REFUSALS = {
  ERR_FS_EISDIR: ["Path is a directory", "EISDIR"],
  ERR_FS_CP_EEXIST: ["Target already exists", "EEXIST"],
  ERR_FS_CP_EINVAL: ["Invalid src or dest", "EINVAL"],
  ERR_FS_CP_DIR_TO_NON_DIR: ["Cannot overwrite non-directory with directory", "EISDIR"],
  ERR_FS_CP_NON_DIR_TO_DIR: ["Cannot overwrite directory with non-directory", "ENOTDIR"],
} as const;

export type Refusal = keyof typeof REFUSALS;

export function refusal(code: Refusal, syscall: string, message: string, path: string): Error {
  const [title, errnoName] = REFUSALS[code];
  const errno = Math.abs(describeCode(errnoName).errno);
  const error = new Error(`${title}: ${syscall} returned ${errnoName} (${message}) ${path}`);
  const info = { syscall, code: errnoName, message, path, errno };
  return Object.assign(error, { name: "SystemError", code, info, errno, syscall, path });
}

function received(value: unknown): string {
  if (value === null || value === undefined) return String(value);
  return typeof value === "object"
    ? `an instance of ${value.constructor?.name ?? "Object"}`
    : `type ${typeof value} (${String(value)})`;
}

function withCode(code: string, error: Error): Error {
  return Object.assign(error, { code });
}

export function invalidType(name: string, expected: string, value: unknown): Error {
  const message = `The "${name}" argument must be ${expected}. Received ${received(value)}`;
  return withCode("ERR_INVALID_ARG_TYPE", new TypeError(message));
}

export function invalidValue(name: string, value: unknown, reason = "is invalid"): Error {
  const message = `The argument '${name}' ${reason}. Received '${String(value)}'`;
  return withCode("ERR_INVALID_ARG_VALUE", new TypeError(message));
}

export function outOfRange(name: string, range: string, value: unknown): Error {
  const message = `The value of "${name}" is out of range. It must be ${range}. Received ${String(value)}`;
  return withCode("ERR_OUT_OF_RANGE", new RangeError(message));
}

/** Node throws these at once, even from a call that takes a callback. */
export function isArgumentError(error: unknown): boolean {
  return /^ERR_(INVALID_|OUT_OF_RANGE)/.test(errorCode(error) ?? "");
}

export function assertNotAborted(signal: AbortSignal | undefined): void {
  if (!signal?.aborted) return;
  const error = new Error("The operation was aborted", { cause: signal.reason });
  throw Object.assign(error, { name: "AbortError", code: "ABORT_ERR" });
}

export function cannotStage(what: string, hint: string): TxError {
  return new TxError("ESCAPE", `${what}, which txedit cannot stage or undo`, hint);
}
