// The problems that no new syntax can explain.
import { LineIndex } from "../../text/lines.ts";
import { bareCodeOf } from "./bare-code.ts";
import type { Lexicon } from "./lexicons.ts";
import { findUnpaired } from "./pairs.ts";
import { findMissingSeparators } from "./separators.ts";
import { type Complaint, complaintAt, MAX_COMPLAINTS, quoted } from "./verdict.ts";

export const CONFLICT_MARKER = /^(?:<{7}|>{7})(?: |\r?$)/m;

/** A marker inside a string or a comment is only text. */
function findMarker(lexicon: Lexicon, text: string): Complaint[] {
  // To the shell, "<<<<<<< ours" would open a heredoc, so each marker gives way to a sign that opens nothing.
  const markers = new RegExp(CONFLICT_MARKER, "gm");
  if (!CONFLICT_MARKER.test(text)) return [];
  const signed = text.replace(markers, (marker) => "\0".repeat(marker.length));
  const start = bareCodeOf(lexicon, signed).code.indexOf("\0");
  return start < 0 ? [] : [complaintAt(start, "a merge conflict marker")];
}

function findImpossible(
  { impossible }: Lexicon,
  text: string,
  code: string,
  doubts: readonly Complaint[],
): Complaint[] {
  if (!impossible) return [];
  const lines = new LineIndex(text);
  const found: Complaint[] = [];
  for (const { 0: tokens, index } of code.matchAll(new RegExp(impossible, `${impossible.flags}g`))) {
    const from = lines.start(lines.position(index).line);
    const to = lines.start(lines.position(index + tokens.length).line + 1);
    if (!doubts.some(({ start, end }) => start <= to && end >= from)) continue;
    const message = `something is missing in or after "${quoted(text.slice(index, index + tokens.length))}"`;
    if (found.push({ ...complaintAt(index, message), kind: "impossible" }) === MAX_COMPLAINTS) break;
  }
  return found;
}

/**
 * `doubts` are the complaints of a parser that may be too old. With `parse`, which gives its complaints about another
 * text, missing separators are found too.
 */
export function findCertain(
  lexicon: Lexicon,
  text: string,
  doubts: readonly Complaint[],
  parse?: (text: string) => Complaint[],
): Complaint[] {
  const marker = findMarker(lexicon, text);
  if (marker.length > 0 || doubts.length === 0) return marker;
  const { code, unclosed } = bareCodeOf(lexicon, text);
  // After a lost quote, strings and code have changed places.
  if (unclosed.length > 0) return unclosed.slice(0, MAX_COMPLAINTS);
  const found = [...findUnpaired(text, code, lexicon.pairs), ...findImpossible(lexicon, text, code, doubts)];
  if (found.length > 0 || !parse) return found.sort((a, b) => a.start - b.start);
  return findMissingSeparators(lexicon, { text, code }, doubts, parse);
}
