import { TxError } from "../../base/error.ts";
import { count, printable, shortList } from "../../base/wording.ts";
import type { Span } from "../../text/splice.ts";
import { nameParts, type Outlined, outlineSource } from "./outline.ts";
import { parseSource, type Source } from "./source.ts";
import type { Definition } from "./types.ts";

const LISTED_CANDIDATES = 10;
/** The share of letter pairs that two names must have in common to be called near. */
const NEAR_ENOUGH = 0.4;

/** Definitions whose dotted name ends with `name`. */
function named(outline: readonly Outlined[], name: string): Outlined[] {
  const dotted = nameParts(name).join(".");
  return outline.filter(
    ({ definition }) => definition.name === name || `.${definition.qualifiedName}`.endsWith(`.${dotted}`),
  );
}

function preferring(candidates: Outlined[], isPreferred: (candidate: Outlined) => boolean): Outlined[] {
  return candidates.some(isPreferred) ? candidates.filter(isPreferred) : candidates;
}

/** What a symbol means: a real definition before a prototype, and a whole dotted name before the tail of a longer one. */
function resolve(outline: readonly Outlined[], symbol: string): Definition[] {
  const [, name = symbol, digits] = /^(.+)@(\d+)$/s.exec(symbol) ?? [];
  let candidates = named(outline, name);
  if (digits !== undefined) {
    const line = Number(digits);
    const around = candidates.filter(({ definition }) => definition.startLine <= line && line <= definition.endLine);
    candidates = preferring(around, ({ definition }) => definition.line === line);
  }
  const dotted = nameParts(name).join(".");
  const real = preferring(
    candidates,
    ({ isSecondary, definition }) => !isSecondary && (definition.kind !== "constructor" || name !== definition.name),
  );
  return preferring(real, ({ definition }) => definition.qualifiedName === dotted).map(({ definition }) => definition);
}

function likeness(a: string, b: string): number {
  const pairsOf = (name: string): Set<string> =>
    new Set(Array.from({ length: name.length + 1 }, (_, at) => ` ${name.toLowerCase()} `.slice(at, at + 2)));
  const [first, second] = [pairsOf(a), pairsOf(b)];
  return (2 * [...first].filter((pair) => second.has(pair)).length) / (first.size + second.size);
}

function notFound(path: string, source: Source, symbol: string): TxError {
  const definitions = outlineSource(source).map(({ definition }) => definition);
  const wanted = nameParts(symbol.replace(/@\d+$/, "")).at(-1)!;
  const near = definitions
    .map((definition) => ({ definition, score: likeness(wanted, definition.name) }))
    .filter(({ score }) => score >= NEAR_ENOUGH)
    .sort((a, b) => b.score - a.score)
    .map(({ definition }) => definition);
  const list = (some: Definition[]): string =>
    shortList(some.map(({ qualifiedName, line }) => `${qualifiedName} (line ${line})`));
  const known =
    near.length > 0
      ? `; the nearest: ${list(near)}`
      : definitions.length > 0
        ? `; it has ${list(definitions)}`
        : ", nor any other";
  const caveat = source.root.hasError ? " Part of the file did not parse, which can hide a symbol." : "";
  return new TxError(
    "NOT_FOUND",
    `${path} has no symbol "${printable(symbol)}"${known}`,
    `Use a name that tx.outline(${JSON.stringify(path)}) lists, or find the place by its text with tx.find({ from, to }).${caveat}`,
  );
}

function ambiguous(path: string, outline: readonly Outlined[], symbol: string, candidates: Definition[]): TxError {
  const shown = candidates.slice(0, LISTED_CANDIDATES);
  const choices = shown.map(({ qualifiedName, line }) =>
    resolve(outline, qualifiedName).length === 1 ? qualifiedName : `${qualifiedName}@${line}`,
  );
  const rows = shown.map(({ line, signature }, at) => printable(`  "${choices[at]}"  line ${line}: ${signature}`));
  if (candidates.length > shown.length) rows.push(`  and ${candidates.length - shown.length} more`);
  return new TxError(
    "AMBIGUOUS",
    `${path} has ${count(candidates.length, "symbol")} named "${printable(symbol)}":\n${rows.join("\n")}`,
    `Name one as it is quoted there, such as "${printable(choices[0]!)}". NAME@LINE picks the one at that line.`,
  );
}

/** Where a definition stands, with its doc comment and decorators. `symbol` is "parse", "Parser.parse" or "parse@12". */
export function findSymbol(path: string, text: string, symbol: string): Span {
  if (typeof symbol !== "string" || symbol.trim() === "") {
    throw new TxError("SCRIPT", "a symbol must be a name", 'Give it as a string, such as "parse" or "Parser.parse".');
  }
  const source = parseSource(path, text);
  const outline = outlineSource(source);
  const candidates = resolve(outline, symbol);
  if (candidates.length > 1) throw ambiguous(path, outline, symbol, candidates);
  if (!candidates[0]) throw notFound(path, source, symbol);
  return { start: candidates[0].start, end: candidates[0].end };
}
