// Each row is a block's header and, where it has `command`, a command. It does its work through the script's call.
import type Vm from "node:vm";
import { errorCode, type ErrorCode, errorMessage, TxError } from "../base/error.ts";
import { loadPackage } from "../base/packages.ts";
import { setKeyFromText } from "../language/data/keys.ts";
import type { Tx } from "../script/api.ts";
import type { Place } from "../script/calls/places.ts";
import type { Stage } from "../stage/stage.ts";

/** One action to do, as a block or a command line gave it. */
export interface Request {
  readonly files: readonly string[];
  readonly operands: readonly string[];
  readonly flags: ReadonlySet<string>;
  readonly body: string;
  readonly place?: Place;
}

export interface Action {
  /** What follows the action's name, for help and errors. */
  readonly usage: string;
  /** The fewest and the most operands. */
  readonly arity: readonly [number, number];
  readonly flags?: Record<string, { short?: string; help: string }>;
  /** It takes any number of paths and globs, and the current folder by default. */
  readonly takesFiles?: true;
  /** Its operands are a place. */
  readonly place?: "before" | "after" | "lines";
  readonly body?: "required" | "optional";
  /** In place of the call's own hints, which speak of a script's options. */
  readonly hints?: Partial<Record<ErrorCode, string>>;
  run(tx: Tx, request: Request & { path: string }, stage: Stage): unknown;
}

const HINTS: Action["hints"] = {
  ENCODING: "If it is text, declare its encoding in .editorconfig, as in `[*.txt]` and `charset = latin1`.",
};

const AT_A_PLACE = {
  usage: "PLACE",
  arity: [1, 2],
  hints: { AMBIGUOUS: "Name the place by its line number, by a longer text, or by the symbol's full name." },
} as const;

/** Without the flag u, a class would hold the two halves of an emoji, and \p{L} would be plain letters. */
const NEEDS_UNICODE = /[\ud800-\udbff]|(?<!\\)(?:\\\\)*\\[pPu]\{/;

function regExpOf(source: string): RegExp {
  try {
    return new RegExp(source, NEEDS_UNICODE.test(source) ? "gmu" : "gm");
  } catch (error) {
    throw new TxError("USAGE", errorMessage(error), "-E takes a JavaScript RegExp. Without it the text is literal.");
  }
}

/** A RegExp can backtrack for years, and nothing else here would stop it. */
function withinSeconds(seconds: number, work: () => unknown): unknown {
  if (seconds === 0) return work();
  try {
    return loadPackage<typeof Vm>("node:vm").runInNewContext(
      "work()",
      { work },
      { timeout: Math.ceil(seconds * 1000) },
    );
  } catch (error) {
    if (errorCode(error) !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    const hint = "Nothing was written. Take nested repeats such as (a+)+ out of it.";
    throw new TxError("TIMEOUT", `the RegExp was still searching after ${seconds} s`, hint);
  }
}

/** sed's spellings would land as plain text. */
function checkTemplate(pattern: RegExp, template: string, stage: Stage): void {
  const group = /(?<!\\)\\([1-9])/.exec(template)?.[1];
  const groups = new RegExp(`${pattern.source}|`).exec("")!.length - 1;
  if (Number(group) <= groups && !template.includes("$"))
    throw new TxError(
      "USAGE",
      `NEW holds \\${group}, which would be written as it is`,
      `Write $${group} for that group.`,
    );
  if (/\\[nt]/.test(template))
    stage.note("NEW's backslashes were written as they are; for a newline, quote it as $'a\\nb'");
}

function sub(tx: Tx, { files, operands: [old, fresh], flags }: Request, stage: Stage): unknown {
  const options = { word: flags.has("word"), paths: flags.has("paths") };
  if (!flags.has("regexp")) return tx.replaceAll(files, old!, fresh!, options);
  const pattern = regExpOf(old!);
  checkTemplate(pattern, fresh!, stage);
  return withinSeconds(stage.project.settings.timeout, () => tx.replaceAll(files, pattern, fresh!, options));
}

export const ACTIONS = {
  write: { usage: "", arity: [0, 0], body: "optional", run: (tx, { path, body }) => tx.write(path, body) },
  append: { usage: "", arity: [0, 0], body: "required", run: (tx, { path, body }) => tx.append(path, body) },
  remove: { usage: "", arity: [0, 0], run: (tx, { path }) => tx.remove(path) },
  before: {
    ...AT_A_PLACE,
    place: "before",
    body: "required",
    run: (tx, { path, body, place }) => tx.insert(path, body, { before: place! }),
  },
  after: {
    ...AT_A_PLACE,
    place: "after",
    body: "required",
    run: (tx, { path, body, place }) => tx.insert(path, body, { after: place! }),
  },
  replace: {
    ...AT_A_PLACE,
    place: "lines",
    body: "required",
    run: (tx, { path, body, place }) => tx.replace(path, place!, body),
  },
  delete: { ...AT_A_PLACE, place: "lines", run: (tx, { path, place }) => tx.delete(path, place!) },
  edit: {
    usage: "OLD NEW",
    arity: [2, 2],
    hints: { AMBIGUOUS: "Add neighbouring text to make it unique, or `replace` the line. `sub` takes every match." },
    run: (tx, { path, operands: [old, fresh] }) => tx.edit(path, old!, fresh!),
  },
  sub: {
    usage: "[-E] [-w] [--paths] OLD NEW",
    arity: [2, 2],
    takesFiles: true,
    flags: {
      regexp: { short: "E", help: "OLD is a JavaScript RegExp with the flags gm, and NEW may hold $1" },
      word: { short: "w", help: "match whole words only" },
      paths: { help: "rename files and folders too" },
    },
    hints: {
      NO_MATCH: "Check the text and the files; ignored files are skipped. OLD is literal, or with -E a RegExp.",
    },
    run: sub,
  },
  rewrite: {
    usage: "PATTERN TEMPLATE",
    arity: [2, 2],
    takesFiles: true,
    run: (tx, { files, operands: [pattern, template] }) => tx.rewrite(files, pattern!, template!),
  },
  rename: {
    usage: "[--text] NAME NEW",
    arity: [2, 2],
    flags: { text: { help: "rename in comments, strings and docs too" } },
    run: (tx, { path, operands: [name, fresh], flags }) =>
      tx.renameSymbol(path, name!, fresh!, { text: flags.has("text") }),
  },
  move: {
    usage: "TO [NAME…]",
    arity: [1, Infinity],
    run: (tx, { path, operands: [to, ...names] }) =>
      names.length === 0 ? tx.moveModule(path, to!) : tx.moveSymbol(path, names, to!),
  },
  set: {
    usage: "KEY VALUE",
    arity: [2, 2],
    run: (_tx, { path, operands: [key, value] }, stage) => setKeyFromText(stage, path, key!, value!),
  },
  unset: { usage: "KEY", arity: [1, 1], run: (tx, { path, operands: [key] }) => tx.unset(path, key!) },
} satisfies Record<string, Action>;

export type ActionName = keyof typeof ACTIONS;

export async function perform(name: ActionName, request: Request, tx: Tx, stage: Stage): Promise<void> {
  const action: Action = ACTIONS[name];
  const files = request.files.length > 0 ? request.files : ["."];
  try {
    await action.run(tx, { ...request, files, path: files[0]! }, stage);
  } catch (error) {
    const hint = error instanceof TxError ? { ...HINTS, ...action.hints }[error.code] : undefined;
    if (!(error instanceof TxError) || hint === undefined) throw error;
    throw new TxError(error.code, error.message, hint, error.details);
  }
}
