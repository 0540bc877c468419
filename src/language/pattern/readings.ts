// How a pattern parses. ast-grep takes any text as a pattern and then finds nothing, so patterns are judged here first.
import { TxError } from "../../base/error.ts";
import { clip, printable } from "../../base/wording.ts";
import type { Span } from "../../text/splice.ts";
import { isComment, kindOf, type PatternLanguage, parseCode, spanOf, type SyntaxNode } from "./languages.ts";

/** A pattern's syntax tree, as far as it is needed to tell which part of a matched node the pattern speaks of. */
export interface Shape {
  readonly kind: string;
  readonly isNamed: boolean;
  readonly variable?: "one" | "many";
  readonly children: readonly Shape[];
}

/** One way to parse a pattern. */
export interface Reading {
  readonly pattern: { context: string; selector: string };
  readonly shape: Shape;
  /** False when the parser had to pass over a variable or supply a semicolon. */
  readonly isExact: boolean;
}

const QUOTED_CHARACTERS = 120;

export function quoted(code: string): string {
  return `\`${printable(clip(code, QUOTED_CHARACTERS))}\``;
}

export function withSigil(language: PatternLanguage, code: string): string {
  return code.replace(/\$\$\$|\$+(?=[A-Z_])/g, (dollars) => language.patterns.sigil.repeat(dollars.length));
}

function descendants(root: SyntaxNode): SyntaxNode[] {
  return [root, ...root.children().flatMap(descendants)];
}

function variableIn(text: string): Shape["variable"] {
  if (/^\$\$\$[A-Z_\d]*$/.test(text)) return "many";
  return /^\$\$?[A-Z_][A-Z_\d]*$/.test(text) ? "one" : undefined;
}

function shapeOf(node: SyntaxNode, code: string, limit: number): Shape {
  const { start, end } = spanOf(node);
  const text = code.slice(start, end).trim();
  const variable = variableIn(text);
  const isSpeltOut = (child: SyntaxNode): boolean =>
    child.text().trim() !== "" && spanOf(child).start < limit && !isComment(child);
  const children = variable ? [] : node.children().filter(isSpeltOut);
  return {
    kind: kindOf(node),
    isNamed: node.isNamed(),
    variable,
    children: children.map((child) => shapeOf(child, code, limit)),
  };
}

/** `isFragment` lets the node take in a semicolon that the setting supplies. */
function readIn(
  language: PatternLanguage,
  setting: string,
  pattern: string,
  isFragment: boolean,
): Reading | "several" | undefined {
  const [before = "", after = ""] = setting.split("…");
  const context = before + pattern + after;
  const root = parseCode(language, withSigil(language, context));
  const nodes = descendants(root).map((node) => ({ node, ...spanOf(node) }));
  const flaws = nodes.filter(({ node, start, end }) => kindOf(node) === "ERROR" || (start === end && node.isLeaf()));
  const isHarmless = ({ node, start, end }: Span & { node: SyntaxNode }): boolean =>
    start === end ? kindOf(node) === ";" : /^(?:\$+[A-Z_\d]*[\s,;]*)+$/.test(context.slice(start, end));
  if (!flaws.every(isHarmless)) return undefined;
  const limit = before.length + pattern.length;
  const tail = isFragment ? /^;?\s*$/ : /^\s*$/;
  const covering = nodes.filter(
    ({ start, end }) => start === before.length && end >= limit && tail.test(context.slice(limit, end)),
  );
  const node = covering.findLast((candidate) => candidate.node.isNamed() && kindOf(candidate.node) !== "ERROR")?.node;
  if (!node) return undefined;
  if (node.id() === root.id() || kindOf(node) === "statement_list") return flaws.length === 0 ? "several" : undefined;
  const selector = kindOf(node);
  // ast-grep takes the first node of the kind, which must not belong to the setting.
  if (nodes.find((other) => kindOf(other.node) === selector)!.node.id() !== node.id()) return undefined;
  return { pattern: { context, selector }, shape: shapeOf(node, context, limit), isExact: flaws.length === 0 };
}

/** Every way in which `pattern` is one node of the language. */
export function readingsOf(language: PatternLanguage, pattern: string): Reading[] {
  const lookalikes = Object.entries(language.patterns.lookalikes ?? {})
    .filter(([spelling]) => new RegExp(spelling).test(pattern))
    .map(([, setting]) => setting);
  const attempts = [...language.patterns.settings, ...lookalikes].map((setting) =>
    readIn(language, setting, pattern, false),
  );
  let readings = attempts.filter((reading) => typeof reading === "object");
  if (readings.length === 0 && attempts.includes("several")) {
    throw new TxError(
      "SCRIPT",
      `the pattern ${quoted(pattern)} is several ${language.id} statements, and a pattern must be one node`,
      'Match one statement and name its neighbour, as in { pattern: "b()", follows: { pattern: "a()" } }, or match the block around them.',
    );
  }
  if (!readings.some(({ isExact }) => isExact)) {
    const fragments = language.patterns.fragments
      .map((setting) => readIn(language, setting, pattern, true))
      .filter((reading) => typeof reading === "object");
    const exact = fragments.find(({ isExact }) => isExact);
    readings = exact ? [exact, ...readings] : [...readings, ...fragments.slice(0, 1)];
  }
  if (readings.length > 0)
    return readings.filter(
      ({ shape }, index) => readings.findIndex((other) => other.shape.kind === shape.kind) === index,
    );
  throw new TxError(
    "SCRIPT",
    `the pattern ${quoted(pattern)} does not parse as ${language.id}`,
    "Write a whole expression, statement or definition with its brackets closed; $NAME stands for one node and $$$NAME for any number. " +
      "For a smaller part, use { pattern: { context, selector } }.",
  );
}

/** The child of `node` that the last child of `shape` matched. */
function lastMatched(shape: Shape, children: readonly SyntaxNode[]): SyntaxNode | undefined {
  const last = shape.children.at(-1)!;
  if (shape.children.some(({ variable }) => variable === "many"))
    return last.variable ? undefined : children.findLast((child) => kindOf(child) === last.kind);
  let at = -1;
  for (const wanted of shape.children) {
    at = children.findIndex(
      (child, index) =>
        index > at && (wanted.variable ? child.isNamed() && !isComment(child) : kindOf(child) === wanted.kind),
    );
    if (at < 0) return undefined;
  }
  return children[at];
}

function matchedEnd(shape: Shape, node: SyntaxNode): number {
  const last = shape.children.at(-1);
  const child = last && !/^[)\]}]$/.test(last.kind) ? lastMatched(shape, node.children()) : undefined;
  return child ? matchedEnd(last!, child) : spanOf(node).end;
}

/**
 * The part of a matched node that the pattern speaks of. `if ($A) $B` also matches an `if` with an `else`, and
 * `function $F() {}` an async function: a rewrite must leave the `else` and the `async` where they are.
 */
export function matchedSpan(shape: Shape, node: SyntaxNode): Span {
  const first = shape.children[0];
  const opening =
    first && !first.isNamed
      ? node.children().find((child) => child.isNamed() || kindOf(child) === first.kind)
      : undefined;
  return { start: spanOf(opening && !opening.isNamed() ? opening : node).start, end: matchedEnd(shape, node) };
}
