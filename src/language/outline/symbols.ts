import type { Span } from "../../text/splice.ts";
import {
  assertUnambiguous,
  bestCandidates,
  isDeclaredAs,
  parseSymbol,
  type SymbolName,
  symbolNotFound,
} from "../symbol-name.ts";
import { type Outlined, outlineSource } from "./outline.ts";
import { parseSource } from "./source.ts";

/** The definitions of an outline that a name means best. */
export function definitionsNamed(wanted: SymbolName, outline: readonly Outlined[]): Outlined[] {
  const named = outline.filter((outlined) => isDeclaredAs(wanted, outlined));
  // A constructor has the name of its class, which that name alone means.
  const givesWay = ({ extent }: Outlined): boolean => extent.kind === "constructor" && extent.name === wanted.written;
  const candidates = named.map((outlined) => (givesWay(outlined) ? { ...outlined, isSecondary: true } : outlined));
  return bestCandidates(wanted, candidates);
}

/** Where a definition stands, with its doc comment and decorators, and the line of its name. */
export function findSymbol(path: string, text: string, symbol: string): Span & { line: number } {
  const wanted = parseSymbol({ path, text }, symbol);
  const source = parseSource(path, text);
  const outline = outlineSource(source);
  const found = definitionsNamed(wanted, outline);
  assertUnambiguous(wanted, found);
  if (found[0]) return { start: found[0].extent.start, end: found[0].extent.end, line: found[0].extent.line };
  const caveat = source.root.hasError ? " Part of the file did not parse, which can hide a symbol." : "";
  throw symbolNotFound(wanted, outline, `name the place by its text.${caveat}`);
}
