import { type Complaint, complaintAt } from "./verdict.ts";

/** Each matches a bracket, or a stretch in which brackets mean nothing. */
const TOKENS = {
  c: /\/\*[^]*?\*\/|\/\/(?:\\\r?\n|.)*|^[ \t]*#(?:\/\*[^]*?\*\/|"(?:\\.|[^"\\\n])*"|\\\r?\n|.)*|R"([^\s()\\]{0,16})\([^]*?\)\1"|\b\d[\w']*|"(?:\\\r?\n|\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\/\*|[()[\]{}]/gm,
  // Kotlin and Swift, whose strings can hold code that holds strings.
  interpolated:
    /\/\*[^]*?\*\/|\/\/.*|(#+)"[^]*?"\1|"""[^]*?"{3,}|"(?:\$\{(?:[^{}\n]|\{[^}\n]*\})*\}|\\\([^)\n]*\)|\\[^(]|\$(?!\{)|[^"\\$\n])*"|'(?:\\.[^'\n]*|[^'\n])'|`.*?`|\/\*|[()[\]{}]/g,
  css: /\/\*[^]*?\*\/|\\.|url\((?:\\.|[^"'()\\])*\)|"(?:\\\r?\n|\\.|[^"\\\n])*"|'(?:\\\r?\n|\\.|[^'\\\n])*'|\/\*|[()[\]{}]/g,
};
const CLOSERS: Record<string, string> = { "(": ")", "[": "]", "{": "}" };

/** One #if: which of its branches is read, and whether that is the current one. */
interface Conditional {
  isRead: boolean;
  wasRead: boolean;
}

/** Branches often open the same bracket each, so only the first that is not `#if 0` is read. */
function follow(conditionals: Conditional[], directive: string): void {
  const [, word, condition] = /^\s*#\s*(if|el|endif)\w*\s*(0\b)?/.exec(directive) ?? [];
  if (word === "if") conditionals.push({ isRead: false, wasRead: false });
  else if (word === "endif") conditionals.pop();
  const current = conditionals.at(-1);
  if (!current || (word !== "if" && word !== "el")) return;
  current.isRead = !current.wasRead && condition === undefined;
  current.wasRead ||= current.isRead;
}

/** The first bracket without its partner. Macros and new syntax confuse a grammar, but they leave brackets in pairs. */
export function unpairedBracket(text: string, dialect: keyof typeof TOKENS): Complaint | undefined {
  const open: number[] = [];
  const conditionals: Conditional[] = [];
  const unpaired = (offset: number, message: string): Complaint => ({
    ...complaintAt(offset, message),
    kind: "bracket",
  });
  const neverClosed = (offset: number): Complaint => unpaired(offset, `"${text[offset]}" is never closed`);
  for (const { 0: token, index } of text.matchAll(TOKENS[dialect])) {
    if (token === "/*") return unpaired(index, "this comment is never closed");
    if (token.length > 1) follow(conditionals, token);
    if (token.length > 1 || conditionals.some(({ isRead }) => !isRead)) continue;
    if (token in CLOSERS) open.push(index);
    else if (")]}".includes(token)) {
      const opener = open.pop();
      if (opener === undefined || (token !== "}" && text[opener] === "{"))
        return unpaired(index, `"${token}" closes nothing`);
      if (CLOSERS[text[opener]!] !== token) return neverClosed(opener);
    }
  }
  return open.length > 0 ? neverClosed(open.at(-1)!) : undefined;
}
