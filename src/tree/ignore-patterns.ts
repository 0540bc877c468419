import { asRawText } from "../text/raw-bytes.ts";

/** One line of an ignore file. Git matches bytes, so patterns and paths are held as raw text, one character a byte. */
export interface IgnorePattern {
  readonly line: string;
  readonly negated: boolean;
  readonly foldersOnly: boolean;
  /** True when it is held against the whole path below its file, not against the last name. */
  readonly anchored: boolean;
  readonly regex: RegExp;
}

const CLASSES: Record<string, string> = {
  alnum: "0-9A-Za-z",
  alpha: "A-Za-z",
  blank: " \\t",
  cntrl: "\\0-\\x1f\\x7f",
  digit: "0-9",
  graph: "!-~",
  lower: "a-z",
  print: " -~",
  punct: "!-/:-@\\[-`{-~",
  space: " \\t\\n\\r",
  upper: "A-Z",
  xdigit: "0-9A-Fa-f",
};
const TOKEN = /\*+|\\.?|\[[!^]?\]?(?:\[:[^\]]*:\]|\\.|[^\]\\])*\]|./gs;
const CLASS_MEMBER = /\[:([^\]]*):\]|\\?(.)(?:-\\?(.))?/gsu;
const NOTHING = "(?!)";

function literal(character: string): string {
  return /\w/.test(character) ? character : `\\u{${character.codePointAt(0)!.toString(16)}}`;
}

function bracket(token: string): string {
  const negated = token[1] === "!" || token[1] === "^";
  const body = token.slice(negated ? 2 : 1, -1);
  let members = "";
  for (const [, name, first, last] of body.matchAll(CLASS_MEMBER)) {
    if (name === undefined) members += literal(first!);
    else if (Object.hasOwn(CLASSES, name)) members += CLASSES[name];
    else return NOTHING;
    if (last !== undefined && last > first!) members += `-${literal(last)}`;
  }
  return body === "" ? NOTHING : `(?!/)[${negated ? "^" : ""}${members}]`;
}

/** The regular expression for `?`, a [set], or a character that may be escaped. */
export function oneCharacter(token: string): string {
  if (token === "[" || token === "\\") return NOTHING;
  if (token === "?") return "[^/]";
  return token[0] === "[" ? bracket(token) : literal(token.replace(/^\\/, ""));
}

function toRegex(glob: string, anchored: boolean, ignoreCase: boolean): RegExp {
  const tokens = asRawText(glob).match(TOKEN) ?? [];
  const isStars = (token: string | undefined): boolean => token?.[0] === "*";
  const isSlash = (token: string | undefined): boolean => token === "/" || token === "\\/";
  // Git compares a literal beginning apart, so `**` straight after one counts as standing at the start.
  const firstSpecial = tokens.findIndex((token) => /^[*?[\\]/.test(token));
  let source = "";
  let groups = 0;
  for (let at = 0; at < tokens.length; at++) {
    const token = tokens[at]!;
    const crossesFolders = anchored && token.startsWith("**") && (at === firstSpecial || isSlash(tokens[at - 1]));
    if (!isStars(token)) source += oneCharacter(token);
    else if (crossesFolders && tokens[at + 1] === "/") {
      if (!source.endsWith("(?:.*/)?")) source += "(?:.*/)?";
      at++;
    } else if (crossesFolders && (at === tokens.length - 1 || isSlash(tokens[at + 1]))) source += ".*";
    else {
      const next = tokens.findIndex((later, index) => index > at && (isStars(later) || isSlash(later)));
      // Between two stars of one name the first fit is as good as any, and never trying another keeps the match linear.
      if (!isStars(tokens[next])) source += "[^/]*";
      else {
        const between = tokens.slice(at + 1, next).map(oneCharacter);
        source += `(?=([^/]*?${between.join("")}))(?:\\${++groups})`;
        at = next - 1;
      }
    }
  }
  return new RegExp(`^${source}$`, ignoreCase ? "siu" : "su");
}

/** Holds a glob of git's dialect against a whole path. */
export function gitGlob(glob: string, ignoreCase = false): (path: string) => boolean {
  const regex = toRegex(glob, true, ignoreCase);
  return (path) => regex.test(asRawText(path));
}

/** The patterns of an ignore file, the one that wins first. */
export function parseIgnoreFile(text: string, ignoreCase = false): IgnorePattern[] {
  return text
    .replace(/^\ufeff/, "")
    .split(/\r?\n|\r$/)
    .flatMap((raw): IgnorePattern[] => {
      const line = raw.endsWith(" ") ? raw.replace(/(\\.)| +$/gs, "$1") : raw;
      if (line === "" || line[0] === "#") return [];
      const negated = line[0] === "!";
      const foldersOnly = line.endsWith("/");
      const glob = line.slice(negated ? 1 : 0, foldersOnly ? -1 : undefined);
      const anchored = glob.includes("/");
      return [{ line, negated, foldersOnly, anchored, regex: toRegex(glob.replace(/^\//, ""), anchored, ignoreCase) }];
    })
    .reverse();
}
