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
    return Object.assign(
      error,
      { errno, code, syscall },
      path !== undefined && { path },
      dest !== undefined && { dest },
    );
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

/** The kind of error that rm and cp raise themselves, such as ERR_FS_EISDIR. */
export function refusal(
  code: string,
  title: string,
  info: { syscall: string; code: string; message: string; path: string },
): Error {
  const errno = Math.abs(describeCode(info.code).errno);
  const error = new Error(`${title}: ${info.syscall} returned ${info.code} (${info.message}) ${info.path}`);
  return Object.assign(error, {
    name: "SystemError",
    code,
    info: { ...info, errno },
    errno,
    syscall: info.syscall,
    path: info.path,
  });
}

function received(value: unknown): string {
  if (value === null || value === undefined) return String(value);
  return typeof value === "object"
    ? `an instance of ${value.constructor?.name ?? "Object"}`
    : `type ${typeof value} (${String(value)})`;
}

export function invalidType(name: string, expected: string, value: unknown): Error {
  return Object.assign(new TypeError(`The "${name}" argument must be ${expected}. Received ${received(value)}`), {
    code: "ERR_INVALID_ARG_TYPE",
  });
}

export function invalidValue(name: string, value: unknown, reason = "is invalid"): Error {
  return Object.assign(new TypeError(`The argument '${name}' ${reason}. Received '${String(value)}'`), {
    code: "ERR_INVALID_ARG_VALUE",
  });
}

export function outOfRange(name: string, range: string, value: unknown): Error {
  return Object.assign(
    new RangeError(`The value of "${name}" is out of range. It must be ${range}. Received ${String(value)}`),
    { code: "ERR_OUT_OF_RANGE" },
  );
}

/** Node throws these at once, even from a call that takes a callback. */
export function isArgumentError(error: unknown): boolean {
  return /^ERR_(INVALID_|OUT_OF_RANGE)/.test(errorCode(error) ?? "");
}

export function assertNotAborted(signal: AbortSignal | undefined): void {
  if (signal?.aborted)
    throw Object.assign(new Error("The operation was aborted", { cause: signal.reason }), {
      name: "AbortError",
      code: "ABORT_ERR",
    });
}

export function cannotStage(what: string, hint: string): TxError {
  return new TxError("ESCAPE", `${what}, which txedit cannot stage or undo`, hint);
}
