// Templates add no parentheses, so `$A * 2` may tear a sum apart.
// This finds where, and parses only when some place is in doubt.
import { addTo } from "../../base/collections.ts";
import { countAtMost } from "../../text/lines.ts";
import type { Span } from "../../text/splice.ts";
import { kindOf, type PatternLanguage, parseCode, spanOf, type SyntaxNode } from "./languages.ts";
import type { Passage, Unit } from "./passage.ts";

const NO_OPERAND = /(?:statement|declaration|definition|block|body|clause|item|comment)$/;
const BINDS_OPERANDS = /(?:expression|operator|_type)$|^(?:call|attribute|subscript|lambda|await|arrow_function)$/;
const STRING_OR_MARK = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[^\w$.\x80-\uffff]/g;
const OPENS_OPERAND = /(?:[([{,;]|\s=|\breturn)\s*$/;
const CLOSES_OPERAND = /^\s*(?:[)\]},;]|$)/;
const NEIGHBOURHOOD = 80;

/** False for a name, a literal, a call or anything in brackets, which no neighbour can split. */
function hasBareOperator(code: string): boolean {
  let depth = 0;
  for (const [token] of code.matchAll(STRING_OR_MARK)) {
    if ("([{".includes(token)) depth++;
    else if (")]}".includes(token)) depth--;
    else if (depth === 0 && token.length === 1) return true;
  }
  return false;
}

/** True when `code`, standing for `node`, could be split by an operator next to it. */
export function mayComeApart(code: string, node: SyntaxNode): boolean {
  return /[^\w$.]/.test(code) && hasBareOperator(code) && !NO_OPERAND.test(kindOf(node));
}

function isSetOff(text: string, { start, end }: Span): boolean {
  const after = text.slice(end, end + NEIGHBOURHOOD);
  return (
    (CLOSES_OPERAND.test(after) || /^[\r\n]\s*\w/.test(after)) &&
    OPENS_OPERAND.test(text.slice(Math.max(0, start - NEIGHBOURHOOD), start))
  );
}

/** The units that the passage, a whole file, does not read as one node. */
export function tornUnits(language: PatternLanguage, { text, units }: Passage): Unit[] {
  const exposed = units.filter((unit) => !isSetOff(text, unit));
  if (exposed.length === 0) return [];
  const torn = new Set<Unit>();
  const pending = new Map([[parseCode(language, text), exposed]]);
  for (const [node, inside] of pending) {
    const children = node.children();
    const spans = children.map(spanOf);
    const starts = spans.map(({ start }) => start);
    for (const unit of inside) {
      const first = countAtMost(starts, unit.start) - 1;
      const last = countAtMost(starts, unit.end - 1) - 1;
      if (first < 0) continue;
      const isCut = spans[first]!.start < unit.start || spans[last]!.end > unit.end;
      if (first === last) {
        if (isCut) addTo(pending, children[first]!, unit);
        continue;
      }
      // Python reads `a < b is None` as one flat chain.
      if (isCut ? BINDS_OPERANDS.test(kindOf(node)) : kindOf(node) === "comparison_operator") torn.add(unit);
    }
  }
  return exposed.filter((unit) => torn.has(unit));
}
