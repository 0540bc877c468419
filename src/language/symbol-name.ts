// How a symbol is named, and which one a name means: the same for an outline, a compiler and a language server.
import { TxError } from "../base/error.ts";
import { clip, count, printable, shellWord, shortList } from "../base/wording.ts";
import { likeness } from "../text/likeness.ts";
import { LineIndex } from "../text/lines.ts";
import type { Span } from "../text/splice.ts";

export interface SymbolOptions {
  /** A line on which the symbol is declared or used, where the name alone could mean several. */
  line?: number;
  /** Any column of the name, where even the line has several. */
  column?: number;
}

/** A symbol as the user named it, in one file. */
export interface SymbolName extends SymbolOptions {
  source: { readonly path: string; readonly text: string };
  /** Without its @LINE, such as "Parser::parse". */
  written: string;
  /** Such as "Parser.parse". */
  dotted: string;
  /** Such as "parse". */
  name: string;
}

/** A name in the file that could be the one meant. */
export interface Candidate extends Span {
  /** The dotted name, where the place declares the symbol. */
  declares?: string | undefined;
  /** The whole definition, where that is known. */
  extent?: Span;
  /** A prototype, an impl block or an extension: a name means it only when it means nothing else. */
  isSecondary?: boolean;
}

export const SIGNATURE_LENGTH = 120;
const LISTED_CANDIDATES = 10;
/** The likeness from which two names are called near. */
const NEAR_ENOUGH = 0.4;

/** "Parser<T>::parse", "Parser#parse", "Parser.prototype.parse" and "(*Parser).parse" all give ["Parser", "parse"]. */
export function nameParts(written: string): string[] {
  if (/^(["'`]).*\1$/s.test(written)) return [written.slice(1, -1)];
  const [, path = written, special = ""] = /^(.*?)(\boperator\b.*|\[Symbol\..*)$/s.exec(written) ?? [];
  const bare = path.replace(/(?<=\w)(<.*>|\[.+\])/gs, "").replace(/^[(&*\s]+(?=\w)('\w+ )?(mut |dyn )?|\)(?=\.)/g, "");
  const words = [...bare.split(/[.:\\]|(?<=\w)#/), special].map((word) => word.trim()).filter(Boolean);
  const parts = words.filter((word, at) => word !== "prototype" || at === words.length - 1);
  return parts.length > 0 ? parts : [written];
}

/** `symbol` is a name as `nameParts` reads it, and may end in @LINE or @LINE:COLUMN. */
export function parseSymbol(source: SymbolName["source"], symbol: string): SymbolName {
  if (typeof symbol !== "string" || symbol.trim() === "")
    throw new TxError("SCRIPT", "a symbol must be a name", 'Give it as a string, such as "parse" or "Parser.parse".');
  const [, written = symbol, ...digits] = /^(.+)@(\d+)(?::(\d+))?$/s.exec(symbol) ?? [];
  const [line, column] = digits.filter(Boolean).map(Number);
  const parts = nameParts(written);
  return { source, written, dotted: parts.join("."), name: parts.at(-1)!, line, column };
}

/** True for "a.b.c" and its tail "b.c". */
export function hasTail(dotted: string, tail: string): boolean {
  return dotted === tail || dotted.endsWith(`.${tail}`);
}

/** The name as written counts too, since that of a test or a CSS rule can hold any character. */
export function isDeclaredAs({ written, dotted }: SymbolName, { declares = "" }: Candidate): boolean {
  return hasTail(declares, dotted) || hasTail(declares, written);
}

function preferring<T>(candidates: T[], isPreferred: (candidate: T) => boolean): T[] {
  return candidates.some(isPreferred) ? candidates.filter(isPreferred) : candidates;
}

/** The names at the wanted line and column, or else the definitions around the line. */
function atPosition<T extends Candidate>({ source, line, column }: SymbolName, candidates: T[]): T[] {
  if (line === undefined) return candidates;
  const lines = new LineIndex(source.text);
  const lineOf = (offset: number): number => lines.position(offset).line;
  const onLine = candidates.filter(({ start }) => lineOf(start) === line);
  if (column !== undefined) {
    const offset = lines.start(line) + column - 1;
    return onLine.filter(({ start, end }) => start <= offset && offset < end);
  }
  if (onLine.length > 0) return onLine;
  return candidates.filter(({ extent }) => extent && lineOf(extent.start) <= line && line <= lineOf(extent.end - 1));
}

/** A declaration beats a use, a real one beats a prototype, and a whole name beats the tail of a longer one. */
export function bestCandidates<T extends Candidate>(wanted: SymbolName, candidates: T[]): T[] {
  const declared = preferring(atPosition(wanted, candidates), (candidate) => isDeclaredAs(wanted, candidate));
  const real = preferring(declared, ({ isSecondary }) => !isSecondary);
  return preferring(real, ({ declares }) => declares === wanted.dotted || declares === wanted.written);
}

function quotedName({ written, line, column }: SymbolName): string {
  const position = [line, column].filter((number) => number !== undefined).join(":");
  return `"${printable(written)}${position && `@${position}`}"`;
}

/** `known` are the symbols that the file does have, and `otherwise` is the caller's own way out. */
export function symbolNotFound(wanted: SymbolName, known: readonly Candidate[], otherwise: string): TxError {
  const { path, text } = wanted.source;
  const lines = new LineIndex(text);
  const scored = known.map(({ start, declares = wanted.name }) => ({
    shown: `${declares} (line ${lines.position(start).line})`,
    score: likeness(wanted.name, declares.split(".").at(-1)!),
  }));
  const near = scored.filter(({ score }) => score >= NEAR_ENOUGH).sort((a, b) => b.score - a.score);
  let others = "";
  if (near.length > 0) others = `; the nearest: ${shortList(near.map(({ shown }) => shown))}`;
  else if (known.length > 0) others = `; it has ${shortList(scored.map(({ shown }) => shown))}`;
  const hint = `Use a name that \`txedit outline ${shellWord(path)}\` lists, or ${otherwise}`;
  return new TxError("NOT_FOUND", `${path} has no symbol ${quotedName(wanted)}${others}`, hint);
}

/** The shortest name that means this candidate and none of its rivals. */
function nameFor(wanted: SymbolName, candidate: Candidate, rivals: Candidate[], lines: LineIndex): string {
  const { line, column } = lines.position(candidate.start);
  const named = parseSymbol(wanted.source, candidate.declares ?? wanted.written);
  const namesakes = rivals.filter((rival) => !candidate.declares || isDeclaredAs(named, rival));
  // Where a line was given, rivals on other lines are not among these.
  const choices = wanted.line === undefined ? [named, { ...named, line }] : [{ ...named, line }];
  const unique = choices.find((choice) => bestCandidates(choice, namesakes).length === 1);
  return quotedName(unique ?? { ...named, line, column });
}

/** `symbols` holds one candidate for each symbol that the name could mean. */
export function assertUnambiguous(wanted: SymbolName, symbols: Candidate[]): void {
  if (symbols.length <= 1) return;
  const lines = new LineIndex(wanted.source.text);
  const shown = symbols.slice(0, LISTED_CANDIDATES);
  const choices = shown.map((candidate) => nameFor(wanted, candidate, symbols, lines));
  const rows = shown.map(({ start }, at) => {
    const { line } = lines.position(start);
    return `  ${choices[at]}  line ${line}: ${printable(clip(lines.text(line).trim(), SIGNATURE_LENGTH))}`;
  });
  if (symbols.length > shown.length) rows.push(`  and ${symbols.length - shown.length} more`);
  throw new TxError(
    "AMBIGUOUS",
    `${wanted.source.path} has ${count(symbols.length, "symbol")} named ${quotedName(wanted)}:\n${rows.join("\n")}`,
    `Name one as it is quoted there, such as ${choices[0]}. NAME@LINE picks the one at that line.`,
  );
}
