import { TxError } from "../base/error.ts";
import type { ConflictPolicy } from "../land/prepare.ts";
import type { ApplyOptions, ViewOptions } from "../workspace/options.ts";

export interface Flag {
  short?: string;
  /** What the flag takes, as help shows it. Without this it is a switch. */
  value?: string;
  help: string;
}

export type Flags = Record<string, Flag>;

export const COMMON_FLAGS: Flags = {
  json: { help: "print one JSON object, for failures too" },
  directory: { short: "C", value: "DIR", help: "change to DIR first" },
  help: { short: "h", help: "show this help" },
};

export const VIEW_FLAGS: Flags = {
  include: { value: "GLOB", help: "only these paths; may be repeated" },
  exclude: { value: "GLOB", help: "not these paths; may be repeated" },
  hunk: { value: "PATH:LINE", help: "only the hunk at this line of the diff's new side; may be repeated" },
  "exclude-hunk": { value: "PATH:LINE", help: "not the hunk at this line; may be repeated" },
  stat: { help: "print the file summary, not the diff" },
  unified: { short: "U", value: "N", help: "lines of context (3)" },
  output: { short: "o", value: "FILE", help: "write the whole patch to FILE, and print the summary" },
  "max-output": { value: "BYTES", help: "shorten a longer diff (20000; 0 for all)" },
  impact: { help: "name the JS/TS importers that the change breaks" },
};

export const MESSAGE_FLAG: Flags = { message: { short: "m", value: "TEXT", help: "a message for the log" } };
export const SESSION_FLAG: Flags = { session: { value: "ID", help: "the agent session (default: $TXEDIT_SESSION)" } };
export const TIMEOUT_FLAG: Flags = {
  timeout: { value: "SECONDS", help: "stop a script or a command after this long (300; 0 for never)" },
};

export const LAND_FLAGS: Flags = {
  ...MESSAGE_FLAG,
  "dry-run": { help: "print the plan, and write nothing" },
  brief: { help: "say where each change went, in place of the diff" },
  force: { help: "land despite syntax problems" },
  typecheck: { help: "find the type errors that the change introduces; a landing refuses them" },
  "on-conflict": { value: "MODE", help: "refuse (default), merge, skip, markers or overwrite" },
  check: { value: "CMD", help: "run CMD on a private copy first, and land only if it passes" },
  verify: { value: "CMD", help: "run CMD after landing, and revert if it fails" },
  ...TIMEOUT_FLAG,
  ...SESSION_FLAG,
  ...VIEW_FLAGS,
};

export const EDIT_FLAGS: Flags = {
  apply: { help: "land the result now" },
  yes: { short: "y", help: "--apply --brief" },
  on: { value: "ID", help: "start from that plan; the new plan holds both" },
  format: { help: "pipe changed files through the formatter in txedit.json" },
  ...LAND_FLAGS,
};

export const SCRIPT_FLAGS: Flags = {
  eval: { short: "e", value: "CODE", help: "the script itself" },
  payload: { value: "NAME=FILE", help: "text for tx.payload(NAME); may be repeated" },
  "allow-exec": { help: "let the script start child processes and workers, whose writes are not staged" },
  "no-rename-detection": { help: "edits in scopes follow only recorded moves" },
};

/** The flags of one command line. */
export class Given {
  readonly #values: ReadonlyMap<string, readonly string[]>;

  constructor(values: ReadonlyMap<string, readonly string[]>) {
    this.#values = values;
  }

  has(name: string): boolean {
    return this.#values.has(name);
  }

  all(name: string): readonly string[] {
    return this.#values.get(name) ?? [];
  }

  /** The last value given. */
  text(name: string): string | undefined {
    return this.all(name).at(-1);
  }

  number(name: string, { whole = true } = {}): number | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    if ((whole ? /^\d+$/ : /^\d*\.?\d+$/).test(text)) return Number(text);
    throw new TxError("USAGE", `--${name} cannot be "${text}"`, `Give a ${whole ? "whole " : ""}number, 0 or more.`);
  }

  get viewOptions(): ViewOptions {
    return {
      include: this.all("include"),
      exclude: this.all("exclude"),
      hunks: this.all("hunk"),
      excludeHunks: this.all("exclude-hunk"),
      context: this.number("unified"),
      maxOutput: this.number("max-output"),
      impact: this.has("impact") || undefined,
    };
  }

  get landOptions(): ApplyOptions {
    return {
      ...this.viewOptions,
      message: this.text("message"),
      session: this.text("session") ?? (process.env.TXEDIT_SESSION || undefined),
      check: this.text("check"),
      verify: this.text("verify"),
      timeout: this.number("timeout", { whole: false }),
      dryRun: this.has("dry-run"),
      brief: this.has("brief") || this.has("yes"),
      force: this.has("force"),
      typecheck: this.has("typecheck"),
      onConflict: this.text("on-conflict") as ConflictPolicy | undefined,
    };
  }
}
