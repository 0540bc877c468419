import type { Node } from "web-tree-sitter";
import { clip } from "../../base/wording.ts";
import { LineIndex } from "../../text/lines.ts";
import {
  type Checker,
  CLEAN,
  type Complaint,
  horizonOf,
  MAX_COMPLAINTS,
  oneByOne,
  type Subject,
  type Verdict,
} from "./verdict.ts";
import type { Grammar } from "../registry.ts";
import { runParser } from "../../base/programs.ts";
import { programsNamed } from "../../base/search-path.ts";
import { MAX_PARSED_LENGTH, spanIn, withTree } from "../tree-sitter.ts";
import { unpairedBracket } from "./brackets.ts";

const QUOTED_LENGTH = 40;
/** An error node with more children is a whole file of loose tokens, and is not searched. */
const MAX_ERROR_CHILDREN = 20_000;
/** How much of a line is searched for a blind spot, on each side of a complaint. */
const NEARBY_LENGTH = 200;
const LINES_AROUND = 3;
const LINES_LOST = 10;

function complaintAbout(node: Node, code: string): string {
  if (node.isMissing) return `missing ${node.isNamed ? node.type.replaceAll("_", " ") : JSON.stringify(node.type)}`;
  const head = code.slice(0, QUOTED_LENGTH + 1).trim();
  const quoted = clip(head.split(/\r?\n/, 1)[0]!, QUOTED_LENGTH);
  if (!node.isError) return `a separator or closing token is missing${quoted && ` in "${quoted}"`}`;
  const lineCount = code.trimEnd().split("\n").length;
  if (lineCount === 1) return `unexpected "${quoted}"`;
  const lastLine = node.startPosition.row + lineCount;
  return `cannot parse from "${quoted}" to line ${lastLine}: look for an unclosed bracket, string or block`;
}

function toComplaint(node: Node, text: string): Complaint {
  const span = spanIn(text, node);
  return { ...span, message: complaintAbout(node, text.slice(span.start, span.end)), kind: "grammar" };
}

/** Not recursive: trees can be deeper than the stack. */
function findErrors(root: Node, text: string): Complaint[] {
  const complaints: Complaint[] = [];
  const waiting = root.hasError ? [root] : [];
  for (let node = waiting.pop(); node && complaints.length < MAX_COMPLAINTS; node = waiting.pop()) {
    const children = node.isError && node.childCount > MAX_ERROR_CHILDREN ? [] : node.children;
    const faulty = children.filter((child): child is Node => child !== null && (child.hasError || child.isMissing));
    // A missing token that the grammar hides shows only as an error without a faulty child.
    if (node.isError || faulty.length === 0) complaints.push(toComplaint(node, text));
    for (const child of faulty.toReversed())
      if (!node.isError || child.startIndex > node.startIndex) waiting.push(child);
  }
  return complaints;
}

function isMissingAtLineEnd({ start, end }: Complaint, text: string): boolean {
  return start === end && /^[ \t]*\r?\n/.test(text.slice(end, end + NEARBY_LENGTH));
}

/** Marks the complaints that stand on or next to a line of a kind that the grammar cannot read. */
function markDoubtful(complaints: Complaint[], text: string, { blindSpots = [], brackets }: Grammar): void {
  const patterns = blindSpots.map((source) => new RegExp(source));
  const lines = new LineIndex(text);
  const isBlind = (line: number, offset: number): boolean => {
    const from = Math.max(lines.start(line), Math.min(offset, lines.start(line + 1)) - NEARBY_LENGTH);
    const code = text.slice(from, Math.min(lines.start(line + 1), from + 2 * NEARBY_LENGTH)).trimEnd();
    return !/^\s*(\/[/*]|\* )/.test(code) && patterns.some((pattern) => pattern.test(code));
  };
  let lastDoubtfulLine = -Infinity;
  for (const complaint of complaints) {
    const first = lines.position(complaint.start).line;
    const last = lines.position(complaint.end).line;
    // The statement may have begun on the lines above.
    let line = first;
    while (line > Math.max(1, first - LINES_AROUND) && !/[;{}]\s*$/.test(lines.text(line - 1).slice(-NEARBY_LENGTH)))
      line--;
    complaint.isDoubtful = patterns.some((pattern) => pattern.test(complaint.message));
    // An unclosed bracket makes one complaint of all that follows.
    // Unless brackets are paired apart, only its head can excuse it.
    const reach = brackets ? last : Math.min(last, first + LINES_AROUND);
    for (; line <= reach && !complaint.isDoubtful; line++) complaint.isDoubtful = isBlind(line, complaint.start);
    // Just after the parser has lost its way, only a token missing at the end of a line is to be believed.
    complaint.isDoubtful ||= !isMissingAtLineEnd(complaint, text) && first - lastDoubtfulLine <= LINES_LOST;
    if (complaint.isDoubtful) lastDoubtfulLine = last;
  }
}

/** True or false from the language's own parser, and undefined where that is not installed. */
function isConfirmed([name, ...args]: readonly [string, ...string[]], text: string): boolean | undefined {
  const [program] = programsNamed(name);
  const status = program === undefined ? null : runParser(program, args, text).status;
  return status === null ? undefined : status !== 0;
}

function judge(grammar: Grammar, { path, text, earlier }: Subject): Verdict {
  const complaints = withTree(grammar, path, text, (root) => findErrors(root, text));
  if (complaints.length === 0 || (grammar.confirm && isConfirmed(grammar.confirm, text) === false)) return CLEAN;
  const horizon = horizonOf(complaints);
  if (grammar.blindSpots) markDoubtful(complaints, text, grammar);
  // A new file has no old text to show which complaints are the grammar's own fault.
  if (grammar.brackets && complaints.some(({ isDoubtful }) => isDoubtful) && earlier && !earlier()) {
    for (const complaint of complaints) complaint.isDoubtful ||= !isMissingAtLineEnd(complaint, text);
  }
  const bracket = grammar.brackets && unpairedBracket(text, grammar.brackets);
  return {
    complaints: bracket
      ? [bracket, ...complaints.filter(({ message }) => !/^missing "[)\]}]"/.test(message))]
      : complaints,
    horizon,
  };
}

export function grammarChecker(grammar: Grammar): Checker {
  return { maxLength: MAX_PARSED_LENGTH, check: oneByOne((subject) => judge(grammar, subject)) };
}
