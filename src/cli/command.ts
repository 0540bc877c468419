import type { Problem } from "../base/error.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { Flags, Given } from "./flags.ts";

export interface Invocation {
  readonly flags: Given;
  readonly positionals: readonly string[];
  /** What came after `--`. */
  readonly rest: readonly string[];
  readonly json: boolean;
  /** Opened on first use, in the current folder. */
  readonly workspace: Workspace;
  /** Prints notes at once, and not again with the result. Under --json they wait for the result. */
  readonly sayNow: (notes: readonly string[]) => void;
  /** Reports an error as any other, and ends the process. */
  fail(error: unknown): never;
}

/** What a command gives back. The frame around it prints `result` under --json, and otherwise its notes and problems and `text`. */
export interface Outcome {
  result: { ok: boolean; notes?: readonly string[]; problems?: readonly Problem[] };
  /** `parts` are written as they are made, since a patch may be larger than memory. */
  text: string | Uint8Array | { parts: Iterable<Uint8Array> };
  exitCode?: number;
}

export interface Command {
  /** What follows the command's name, such as "ID". */
  usage: string;
  about: string;
  /** The fewest and the most positional arguments. */
  arity: readonly [number, number];
  /** Whether arguments after `--` are kept apart, to be passed on. */
  takesRest?: boolean;
  /** A value of -C that means the current folder. */
  noFolder?: string;
  flags: Flags;
  examples: readonly string[];
  /** The process ends when this settles. A command that has printed for itself gives only its exit code. */
  run(invocation: Invocation): Promise<Outcome | number>;
}
