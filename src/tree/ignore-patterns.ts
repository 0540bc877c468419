/** One line of an ignore file. Git matches bytes, so patterns and paths are held one character a byte. */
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
const CLASS_MEMBER = /\[:([^\]]*):\]|\\?(.)(?:-\\?(.))?/gs;
const NOTHING = "(?!)";

export function asBytes(text: string): string {
  return /^[\0-\x7f]*$/.test(text) ? text : Buffer.from(text).toString("latin1");
}

function literal(character: string): string {
  return /\w/.test(character) ? character : `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}`;
}

function bracket(token: string): string {
  const negated = token[1] === "!" || token[1] === "^";
  const body = token.slice(negated ? 2 : 1, -1);
  let members = "";
  for (const [, name, first, last] of body.matchAll(CLASS_MEMBER)) {
    if (name !== undefined && !Object.hasOwn(CLASSES, name)) return NOTHING;
    members +=
      name !== undefined
        ? CLASSES[name]
        : literal(first!) + (last !== undefined && last > first! ? `-${literal(last)}` : "");
  }
  return body === "" ? NOTHING : `(?!/)[${negated ? "^" : ""}${members}]`;
}

function oneCharacter(token: string): string {
  if (token === "[" || token === "\\") return NOTHING;
  if (token === "?") return "[^/]";
  return token[0] === "[" ? bracket(token) : literal(token.at(-1)!);
}

function toRegex(glob: string, anchored: boolean): RegExp {
  const tokens = glob.match(TOKEN) ?? [];
  const isStars = (token: string | undefined): boolean => token?.[0] === "*";
  const isSlash = (token: string | undefined): boolean => token === "/" || token === "\\/";
  // Git compares a literal beginning apart, so `**` straight after one counts as standing at the start.
  const firstSpecial = tokens.findIndex((token) => /^[*?[\\]/.test(token));
  let [source, groups] = ["", 0];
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
        source += `(?=([^/]*?${tokens
          .slice(at + 1, next)
          .map(oneCharacter)
          .join("")}))(?:\\${++groups})`;
        at = next - 1;
      }
    }
  }
  return new RegExp(`^${source}$`, "s");
}

/** The patterns of an ignore file, the one that wins first. */
export function parseIgnoreFile(text: string): IgnorePattern[] {
  return text
    .replace(/^\ufeff/, "")
    .split(/\r?\n|\r$/)
    .flatMap((raw): IgnorePattern[] => {
      const line = raw.endsWith(" ") ? raw.replace(/(\\.)| +$/gs, "$1") : raw;
      if (line === "" || line[0] === "#") return [];
      const [negated, foldersOnly] = [line[0] === "!", line.endsWith("/")];
      const glob = asBytes(line.slice(negated ? 1 : 0, foldersOnly ? -1 : undefined));
      const anchored = glob.includes("/");
      return [{ line, negated, foldersOnly, anchored, regex: toRegex(glob.replace(/^\//, ""), anchored) }];
    })
    .reverse();
}
