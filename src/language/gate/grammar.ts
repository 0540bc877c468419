import type { Node } from "web-tree-sitter";
import type { Grammar } from "../registry.ts";
import { MAX_PARSED_LENGTH, spanIn, withTree } from "../tree-sitter.ts";
import { CONFLICT_MARKER, findCertain } from "./certain.ts";
import { LEXICONS } from "./lexicons.ts";
import { ask, isUpToDate } from "./own-parser.ts";
import {
  asDoubt,
  type Checker,
  CLEAN,
  type Complaint,
  horizonOf,
  MAX_COMPLAINTS,
  oneByOne,
  quoted,
  type Subject,
  type Verdict,
} from "./verdict.ts";

/** An error node with more children is a whole file of loose tokens, and is not searched. */
const MAX_ERROR_CHILDREN = 20_000;
/** A language's own parser starts once for each file. After this long, the rest of a batch is judged without it. */
const OWN_PARSER_SECONDS = 5;

function complaintAbout(node: Node, code: string): string {
  if (node.isMissing) return `missing ${node.isNamed ? node.type.replaceAll("_", " ") : JSON.stringify(node.type)}`;
  const head = quoted(code);
  if (!node.isError) return `a separator or closing token is missing${head && ` in "${head}"`}`;
  const lineCount = code.trimEnd().split("\n").length;
  if (lineCount === 1) return `unexpected "${head}"`;
  const lastLine = node.startPosition.row + lineCount;
  return `cannot parse from "${head}" to line ${lastLine}: look for an unclosed bracket, string or block`;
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

/** A grammar lags behind its language, so its own complaints only raise a doubt, and something else must settle it. */
function judge(grammar: Grammar, { path, text }: Subject, mayAsk: boolean): Verdict {
  const parse = (source: string): Complaint[] => withTree(grammar, path, source, (root) => findErrors(root, source));
  const complaints = parse(text);
  if (complaints.length === 0 && !CONFLICT_MARKER.test(text)) return CLEAN;
  const horizon = horizonOf(complaints);
  if (!grammar.lexicon) return { complaints, horizon };

  const answer = mayAsk && grammar.ownParser ? ask(grammar.ownParser, text) : undefined;
  if (answer?.accepts) return CLEAN;
  const doubts = complaints.map(asDoubt);
  const certain = findCertain(LEXICONS[grammar.lexicon], text, complaints, parse);
  if (certain.length > 0) return { complaints: [...certain, ...doubts], horizon };
  if (!answer?.complaint || !isUpToDate(grammar.ownParser!)) return { complaints: doubts, horizon };
  return { complaints: [answer.complaint, ...doubts], horizon: answer.complaint.start };
}

export function grammarChecker(grammar: Grammar): Checker {
  const check: Checker["check"] = (subjects) => {
    const deadline = Date.now() + OWN_PARSER_SECONDS * 1000;
    return oneByOne((subject) => judge(grammar, subject, Date.now() < deadline))(subjects);
  };
  return { maxLength: MAX_PARSED_LENGTH, check };
}
