import { groupBy } from "../base/collections.ts";
import { TxError } from "../base/error.ts";
import { describeSpans, type GrepMatch } from "../stage/search-files.ts";
import type { Stage, TextFile } from "../stage/stage.ts";
import { LineIndex } from "../text/lines.ts";
import type { Span } from "../text/splice.ts";
import { type Outlined, outlineSource } from "./outline/outline.ts";
import { parseSource } from "./outline/source.ts";
import { definitionsNamed } from "./outline/symbols.ts";
import { languageOf } from "./registry.ts";
import {
  bestCandidates,
  type Candidate,
  hasTail,
  isDeclaredAs,
  parseSymbol,
  type SymbolName,
  symbolNotFound,
  type SymbolOptions,
} from "./symbol-name.ts";

/** One place where a symbol is named, its declaration included. */
export type Reference = GrepMatch;

export interface RenameResult {
  /** The files that changed. */
  files: string[];
  /** How many places changed. */
  count: number;
}

/** A match may be passed whole for its line, and its own `text` asks for nothing. */
export type RenameOptions =
  | SymbolOptions
  | (SymbolOptions & {
      /** Rename the word in comments, strings and docs too. */
      text?: boolean;
    });

/** The symbol that a compiler or a language server is asked about. */
export type SymbolRequest = SymbolName & { source: TextFile; takesText: boolean };
export type Place = Span & { file: string };

/** A compiler or a server can also read a file that has no outline, or is too large for one. */
function outlineIfAny({ path, text }: TextFile): readonly Outlined[] {
  try {
    return languageOf(path, text)?.hasGrammar ? outlineSource(parseSource(path, text)) : [];
  } catch (error) {
    if (error instanceof TxError) return [];
    throw error;
  }
}

/** As for tx.find, any line of a definition stands for it, except a line of its body that holds the name itself. */
function lineMeant(request: SymbolRequest): number | undefined {
  const { source, name, line } = request;
  if (line === undefined) return undefined;
  const [around, rival] = definitionsNamed(request, outlineIfAny(source));
  if (!around || rival) return line;
  const holdsName = wordOffsets(new LineIndex(source.text).text(line), name).length > 0;
  return line > around.extent.line && holdsName ? line : around.extent.line;
}

function asksForText(options: RenameOptions): boolean {
  const text: unknown = "text" in options && !("start" in options) ? options.text : undefined;
  if (text === undefined || typeof text === "boolean") return text === true;
  const hint = "Pass { text: true } to rename the word in comments, strings and docs too.";
  throw new TxError("SCRIPT", `text cannot be ${JSON.stringify(text)}`, hint);
}

export function symbolRequest(stage: Stage, path: string, symbol: string, options: RenameOptions = {}): SymbolRequest {
  const source = stage.open(path);
  const request = { ...parseSymbol(source, symbol), source, takesText: asksForText(options) };
  // "Parser." must not rename Parser.
  if (/^\.|\.\.|[.:#]$/.test(request.written) || /\s/.test(request.name)) {
    const hint = 'Give the file, then a name such as "load" or "Parser.parse".';
    throw new TxError("SCRIPT", `${JSON.stringify(symbol)} is not a symbol's name`, hint);
  }
  const { line, column } = options;
  if (line === undefined && column === undefined) return { ...request, line: lineMeant(request) };
  const isPosition = [line, column ?? 1].every((value) => Number.isInteger(value) && value! >= 1);
  if (isPosition && request.line === undefined) return { ...request, line, column };
  const hint = "Pass { line } or { line, column }, counted from 1, or else end the name in @LINE.";
  throw new TxError("SCRIPT", `${JSON.stringify(options)} is not a position for ${symbol}`, hint);
}

/** Of the places where the file holds the name, those that the request means best. There is one at least. */
export function placesMeant<T extends Candidate>(request: SymbolRequest, places: T[]): T[] {
  const { source, written, dotted, name, line } = request;
  const fitting = places.filter((place) => {
    if (dotted === name || isDeclaredAs(request, place)) return true;
    const isSpeltSo = source.text.endsWith(dotted, place.end) || source.text.endsWith(written, place.end);
    return isSpeltSo || (line !== undefined && hasTail(dotted, place.declares ?? name));
  });
  const best = bestCandidates(request, fitting);
  if (best.length > 0) return best;
  const known = places.length > 0 ? places : outlineIfAny(source);
  throw symbolNotFound(request, known, "name a file that declares or uses the symbol.");
}

export function assertNewName({ name }: SymbolRequest, newName: string, isValid: () => boolean, hint: string): void {
  if (typeof newName !== "string") {
    const order = 'The order is tx.renameSymbol("src/a.ts", "oldName", "newName").';
    throw new TxError("SCRIPT", "tx.renameSymbol needs the new name", order);
  }
  if (!isValid()) throw new TxError("SCRIPT", `${JSON.stringify(newName)} cannot replace ${name} as a name`, hint);
}

export function nameTaken(name: string, newName: string, cause: string): TxError {
  const hint = `Choose another name, or rename the other ${newName} first.`;
  return new TxError("EXISTS", `cannot rename ${name} to ${newName}: ${cause}`, hint);
}

const isWordCharacter = (text: string): boolean => /[\p{ID_Continue}$]/u.test(text);

/** The offsets at which `word` stands whole. */
export function wordOffsets(text: string, word: string): number[] {
  const offsets: number[] = [];
  for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1)) {
    const joinsLeft = isWordCharacter(word[0]!) && isWordCharacter(text[at - 1] ?? "");
    if (!joinsLeft && !isWordCharacter(text[at + word.length] ?? "")) offsets.push(at);
  }
  return offsets;
}

export const placeKey = ({ file, start }: { file: string; start: number }): string => `${start}:${file}`;

/** Each place once, sorted by path and offset. */
export function toReferences(stage: Stage, places: readonly Place[]): Reference[] {
  const distinct = [...new Map(places.map((place) => [placeKey(place), place])).values()];
  const byFile = groupBy(
    distinct.sort((a, b) => a.start - b.start),
    ({ file }) => file,
  );
  return [...byFile.keys()].sort().flatMap((file) => describeSpans(stage, stage.open(file), byFile.get(file)!));
}

/** "src/a.ts:12", for a message. */
export function placeOf(stage: Stage, file: string, offset: number): string {
  const opened = stage.open(file);
  return `${opened.path}:${new LineIndex(opened.text).position(offset).line}`;
}

/** `counts` has the number of changes in each file, by its located path. */
export function resultOf(stage: Stage, counts: ReadonlyMap<string, number>): RenameResult {
  return {
    files: [...counts.keys()].sort().map((file) => stage.scriptPath(file)),
    count: [...counts.values()].reduce((sum, count) => sum + count, 0),
  };
}
