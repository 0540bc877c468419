// Macros and new syntax confuse a grammar, but they leave brackets and blocks in pairs.
import { LineIndex } from "../../text/lines.ts";
import type { Pair } from "./lexicons.ts";
import { type Complaint, complaintAt, MAX_COMPLAINTS } from "./verdict.ts";

interface Token {
  readonly text: string;
  readonly start: number;
  /** Which of the pairs it belongs to. */
  readonly pair: number;
  readonly opens: boolean;
}

/** How many open brackets a closing one may skip to reach its partner. */
const MAX_SKIPPED = 3;

function* tokensOf(code: string, pairs: readonly Pair[]): Generator<Token> {
  if (pairs.length === 0) return;
  const groups = pairs.flat().map(({ source }) => `(${source})`);
  for (const match of code.matchAll(new RegExp(groups.join("|"), "gm"))) {
    const group = match.indexOf(match[0], 1) - 1;
    yield { text: match[0], start: match.index, pair: Math.floor(group / 2), opens: group % 2 === 0 };
  }
}

function unpaired({ text, start, opens }: Token, hint = ""): Complaint {
  const message = `"${text}" ${opens ? "is never closed" : "closes nothing"}${hint}`;
  return { ...complaintAt(start, message), kind: "unpaired" };
}

/**
 * A block that lacks its end takes that of the block around it, so it is the outermost that stays open. The real one
 * is likely the first whose end is indented as the block around it is.
 */
function hintFor(text: string, code: string, opener: Token, pairs: readonly Pair[]): string {
  const lines = new LineIndex(text);
  const lineOf = ({ start }: Token): number => lines.position(start).line;
  const indentOf = (token: Token): number => lines.text(lineOf(token)).search(/\S/);
  const open: Token[] = [];
  for (const token of tokensOf(code, pairs)) {
    if (token.start < opener.start) continue;
    if (token.opens) {
      open.push(token);
      continue;
    }
    const inner = open.pop();
    const outer = open.at(-1);
    if (!inner || !outer || code.slice(lines.start(lineOf(token)), token.start).search(/\S/) >= 0) continue;
    if (indentOf(token) < indentOf(inner) && indentOf(token) === indentOf(outer))
      return ` (by the indentation, it is the "${inner.text}" on line ${lineOf(inner)} that lacks its end)`;
  }
  return "";
}

/** The brackets and block words without a partner, in `code`, which is the text without its comments and strings. */
export function findUnpaired(text: string, code: string, pairs: readonly Pair[]): Complaint[] {
  const complaints: Complaint[] = [];
  const open: Token[] = [];
  for (const token of tokensOf(code, pairs)) {
    if (complaints.length >= MAX_COMPLAINTS) break;
    if (token.opens) {
      open.push(token);
      continue;
    }
    const reachable = open.slice(-1 - MAX_SKIPPED).reverse();
    const skipped = reachable.findIndex(({ pair }) => pair === token.pair);
    // A stray ")" or "]" is likelier than a block that is left open inside one.
    const isStray = skipped < 0 || (skipped > 0 && ")]".includes(token.text) && !"([".includes(reachable[0]!.text));
    if (isStray) complaints.push(unpaired(token));
    else for (const left of open.splice(-1 - skipped).slice(1)) complaints.push(unpaired(left));
  }
  const innermost = open.at(-1);
  if (innermost && complaints.length === 0) return [unpaired(innermost, hintFor(text, code, innermost, pairs))];
  return complaints;
}
