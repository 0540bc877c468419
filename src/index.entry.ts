/// <reference types="node" preserve="true" />
import { TxError } from "./base/error.ts";
import type { Tx } from "./script/api.ts";

export { type ErrorCode, type ErrorDetails, type ErrorObject, type Problem, TxError } from "./base/error.ts";
export type { Finding, FindingCode } from "./base/finding.ts";
export type { FileSummary } from "./change/file-diff.ts";
export { open, type TxWorkspace } from "./library.ts";
export type { Tx } from "./script/api.ts";
export type { BlameLine, BlameOptions, BlameResult } from "./workspace/history/blame.ts";
export type { BisectOptions, BisectResult } from "./workspace/commands/bisect.ts";
export type { ExecOptions } from "./workspace/commands/exec.ts";
export type { LastTry } from "./workspace/commands/last-try.ts";
export type { CommandOptions } from "./workspace/commands/run-in-copy.ts";
export type { TryResult } from "./workspace/commands/try.ts";
export type { LogEntry, LogResult, ShowResult, StatusResult } from "./workspace/history/inspect.ts";
export type { ApplyOptions, EditOptions, ViewOptions } from "./workspace/options.ts";
export type { EditResult } from "./workspace/result.ts";
export type { SnapResult } from "./workspace/history/snapshots.ts";

/** The running script's `tx`. A program of your own gets one from `open().edit((tx) => …)`. */
export const tx: Tx = new Proxy({} as Tx, {
  get(_, name) {
    const running = (globalThis as { tx?: Tx }).tx;
    // Tools that merely look at exports ask for other names, and must not be thrown at.
    if (running || typeof name === "symbol" || name === "then") return running?.[name as keyof Tx];
    return () => {
      throw new TxError(
        "USAGE",
        `tx.${name} works only in a script that txedit runs`,
        "Run this file with `txedit FILE`, or use open().edit((tx) => …).",
      );
    };
  },
});
