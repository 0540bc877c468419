import type { Span } from "../../../text/splice.ts";

/** The text between the quotes of something that names a module or a file. */
export interface Specifier extends Span {
  readonly text: string;
  /** A path from the file's folder even without "./", as in `/// <reference path>` and `new URL`. */
  readonly isPlainPath: boolean;
}

const CALLS = [
  String.raw`(?:module\.)?require|require\.resolve|import\.meta\.(?:resolve|glob)`,
  String.raw`(?:jest|vi)\.(?:\w*[mM]ock\w*|requireActual|importActual)`,
].join("|");
/** The dotted name of a function whose first argument is a specifier. */
export const TAKES_SPECIFIER = new RegExp(`^(?:${CALLS})$`);

const GAP = String.raw`(?:\s|/\*(?:[^*]|\*(?!/))*\*/|//[^\n]*\n)*`;
const LEAD = [
  String.raw`(?:from|import|declare\s+module)${GAP}`,
  String.raw`(?:import|${CALLS})(?:<[^\n]{0,200}?>)?\s*\(${GAP}`,
  String.raw`(?<plain>new\s+URL\(\s*(?=["'\x60][^\n"'\x60]*["'\x60]\s*,\s*import\.meta\.url)|reference\s+path\s*=\s*)`,
].join("|");
const QUOTED = String.raw`(?<quote>["'\x60])(?<text>(?:(?!\k<quote>)[^\n\\])+)\k<quote>`;
/** It consumes nothing, since one specifier can stand in the lead of another: `vi.mock<import("./a")>("./a")`. */
const LOOKS_LIKE_SPECIFIER = new RegExp(String.raw`\b(?<![^.]\.|\$)(?=(?<whole>(?:${LEAD})${QUOTED}))`, "g");

/**
 * All that looks like a specifier, look-alikes in strings and comments included. It chooses the files that are worth
 * parsing, and serves where no parser reads: in comments and markup. `readModules` has the last word.
 */
export function possibleSpecifiers(source: string): Specifier[] {
  return Array.from(source.matchAll(LOOKS_LIKE_SPECIFIER), ({ index, groups }) => {
    const { whole, plain, text } = groups as { whole: string; plain?: string; text: string };
    const end = index + whole.length - 1;
    return { start: end - text.length, end, text, isPlainPath: plain !== undefined };
  });
}

const scanned = new WeakMap<object, Specifier[]>();

/** The possible specifier that holds an offset. Each file is scanned once, however often it is asked about. */
export function specifierAt(file: { readonly text: string }, offset: number): Specifier | undefined {
  if (!scanned.has(file)) scanned.set(file, possibleSpecifiers(file.text));
  return scanned.get(file)!.find(({ start, end }) => start <= offset && offset < end);
}

/** Takes off a bundler's suffix, as in "./icon.svg?raw". */
export const withoutQuery = (specifier: string): string => specifier.replace(/(?<=.)\?[\w&=;,.:%-]*$/, "");
export const isRelative = (specifier: string): boolean => /^\.\.?(\/|$)/.test(specifier);
