import type { ErrorObject } from "../base/error.ts";
import type { EditResult } from "../workspace/result.ts";
import type { RunOptions } from "../workspace/edit/run-script.ts";

/** The child reads one request from standard input, and writes its reports here, one line each. */
export const REPORT_DESCRIPTOR = 3;

export interface ScriptRequest {
  source: string;
  options: Omit<RunOptions, "signal" | "onOutput" | "onTimeout" | "onStaged">;
}

export type ScriptAnswer = EditResult | { ok: false; error: ErrorObject };

/** "landing" says that the script has ended and SIGTERM now stops the process cleanly. */
export type ScriptReport = "landing" | ScriptAnswer;
