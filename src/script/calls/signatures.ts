import { TxError } from "../../base/error.ts";
import { printable } from "../../base/wording.ts";
import type { LanguageServer } from "../../language/lsp/types.ts";
import type { Tx } from "../api.ts";

/** A call's arguments as the manual writes them, with its options last, in braces. A function chooses among forms. */
export type Signature = string | ((args: readonly unknown[]) => string);

const PLACE = "lines, within, encoding, nth";
export const EDIT_OPTIONS = `${PLACE}, all, count, optional, literal`;

export const TX_SIGNATURES: Record<Exclude<keyof Tx, "scope">, Signature> = {
  read: ([, second]) => (typeof second === "string" ? "path, encoding" : "path, { place, encoding }"),
  readBytes: "path",
  exists: "path",
  glob: "files",
  diff: "",
  write: "path, content, { mode, encoding, eol }",
  remove: "path",
  move: "from, to, { overwrite }",
  copy: "from, to, { overwrite }",
  symlink: "target, path",
  chmod: "path, mode",
  grep: "files, pattern",
  edit: ([, second]) => `path, ${Array.isArray(second) ? "edits" : "old, new"}, { ${EDIT_OPTIONS} }`,
  replaceAll: ([, second]) =>
    `files, ${Array.isArray(second) ? "pairs" : "old, new"}, { count, literal, optional, word, paths }`,
  insert: `path, text, { before, after, ${PLACE} }`,
  replace: `path, place, text, { ${PLACE} }`,
  delete: `path, place, { ${PLACE} }`,
  append: "path, text, { encoding }",
  find: `path, { symbol, from, to, ${PLACE} }`,
  splice: "path, splices, { encoding }",
  indent: "text, by",
  applyPatch: "patch, { format, overwrite, skipFailed }",
  get: "path, key",
  set: "path, key, value",
  unset: "path, key",
  outline: "path",
  nodeAt: "path, line, column",
  query: "path, source",
  check: "path",
  findCode: "files, pattern, { language }",
  rewrite: "files, pattern, replacement, { language }",
  renameSymbol: "path, name, newName, { line, column, text }",
  references: "path, name, { line, column }",
  moveModule: "from, to",
  moveSymbol: "path, names, to",
  project: "",
  lsp: "command, { timeout, settings, initializationOptions }",
  payload: "name",
};

export const SERVER_SIGNATURES: Record<keyof LanguageServer, Signature> = {
  renameSymbol: TX_SIGNATURES.renameSymbol,
  references: TX_SIGNATURES.references,
  codeActions: "path, { line, lines, start, end }",
  codeAction: "path, action, { line, lines, start, end }",
  format: "path, { tabSize, insertSpaces }",
  diagnostics: "path",
  close: "",
};

/** `Array.from(paths, tx.exists)` passes an index alone. It can be mistaken for a line only by a call that writes. */
const ONLY_READS = ["read", "readBytes", "exists", "glob", "outline", "check", "payload"].map((name) => `tx.${name}`);

const wordsOf = (list: string): string[] => list.match(/\w+/g) ?? [];
const isAbsent = (value: unknown): value is null | undefined => value === undefined || value === null;

/** A match, a definition, a node or a diagnostic. It may be passed on whole to a call that takes a { line }. */
function isFoundPlace(value: object): boolean {
  return "severity" in value || ("start" in value && ("text" in value || "endLine" in value));
}

/** A misspelt option would be ignored in silence, and the edit would differ from what was meant. */
export function checkOptions(
  call: string,
  options: unknown,
  known: string,
  hint = `Its options are { ${known} }.`,
): void {
  if (isAbsent(options)) return;
  if (Object.prototype.toString.call(options) !== "[object Object]")
    throw new TxError("SCRIPT", `${call} has no use for the argument ${printable(String(options))}`, hint);
  const names = wordsOf(known);
  if (names.includes("line") && isFoundPlace(options)) return;
  const stray = Object.keys(options).find((key) => !names.includes(key));
  if (stray !== undefined) throw new TxError("SCRIPT", `${call} has no option "${printable(stray)}"`, hint);
}

/** `paths.forEach(tx.remove)` passes each item with its key and its collection, and those two are not arguments. */
function withoutIteration(call: string, args: readonly unknown[], taken: number): readonly unknown[] {
  const [item, key, collection] = args;
  if (args.length === 2 && typeof key === "number" && ONLY_READS.includes(call)) return [item];
  if (args.length !== 3) return args;
  if (collection instanceof Map && collection.get(key) === item) return [item, key].slice(0, taken);
  const isFromList = Array.isArray(collection) && typeof key === "number" && collection[key] === item;
  return isFromList || (collection instanceof Set && key === item) ? [item].slice(0, taken) : args;
}

/** Refuses what the signature has no place for. It gives the arguments to pass on, and last the options, if any. */
export function checkArguments(call: string, signature: Signature, given: readonly unknown[]): unknown[] {
  const written = typeof signature === "string" ? signature : signature(given);
  const [positional = "", known = ""] = written.split("{");
  const taken = wordsOf(positional).length;
  const args = withoutIteration(call, given, taken);
  const hint = `Call ${call}(${written}).`;
  checkOptions(call, args[taken], known, hint);
  for (const stray of args.slice(taken + 1)) checkOptions(call, stray, "", hint);
  return [...Array.from({ length: taken }, (_, at) => args[at]), args[taken] ?? undefined];
}

export function checkText(call: string, text: unknown): string {
  if (typeof text === "string") return text;
  const message = `tx.${call} needs a string, and got ${text instanceof Promise ? "a promise" : typeof text}`;
  throw new TxError("SCRIPT", message, "Pass the text as a string; await it first if it is a promise.");
}
