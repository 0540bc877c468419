// Adds the parentheses, braces or semicolon that let each unit of a rewritten file play its role, or refuses.
import { TxError } from "../../base/error.ts";
import { shortList } from "../../base/wording.ts";
import { endingNear } from "../../text/lines.ts";
import type { Span } from "../../text/splice.ts";
import { Reparsed } from "./fit.ts";
import { isComment, kindOf, parseFragment, type PatternLanguage, spanOf } from "./languages.ts";
import { indentAt, lineStart, type Passage, type Unit } from "./passage.ts";

export interface Insertion {
  readonly at: number;
  readonly text: string;
}

/** Text to put around a unit and inside it. `lead` goes before it, and is no part of it. */
interface Repair {
  readonly lead?: string;
  readonly open: Insertion;
  readonly inside?: readonly Insertion[];
  readonly close: Insertion;
}

/** A unit and the repairs that have been tried on it. */
interface Trial {
  readonly unit: Unit;
  repair: Repair;
  untried?: Repair[];
  isGivenUp?: boolean;
  /** Where it stands in the repaired text. */
  readonly span: Span;
}

interface Draft {
  readonly language: PatternLanguage;
  readonly passage: Passage;
  readonly lineBreak: "\n" | "\r";
}

/** Inner units are mended first, since that often mends the outer. Past this many parses all are mended at once. */
const CAREFUL_ROUNDS = 8;
const USUAL_STEP = "    ";
const SPACE_AND_COMMENTS = /(?:\s|\/\*[^]*?\*\/|(?:\/\/|--).*)*/y;

const wrapped = ({ start, end }: Span, before: string, after: string): Repair => ({
  open: { at: start, text: before },
  close: { at: end, text: after },
});

/** A statement's unit with the semicolon that its pattern left in the file. */
function withSemicolon({ language, passage: { text } }: Draft, { start, end, role }: Unit): Span {
  // Elsewhere a semicolon stands between statements, and is no part of a body.
  const endsStatement = language.script !== undefined || language.patterns.body === "braces-and-semicolon";
  const mayOwnOne = start < end && (role === "statements" || (role === "body" && endsStatement));
  return { start, end: mayOwnOne && text[end] === ";" && text[end + 1] !== ";" ? end + 1 : end };
}

function grouped(draft: Draft, unit: Unit): Repair[] {
  const { language, passage } = draft;
  const [before, after] = (language.patterns.group ?? "(…)").split("…");
  if (after === undefined) return [];
  const code = passage.text.slice(unit.start, unit.end);
  const end = code.endsWith(";") ? unit.end - 1 : unit.end;
  const close = { at: withSemicolon(draft, unit).end, text: "" };
  return [{ open: { at: unit.start, text: before! }, inside: [{ at: end, text: after }], close }];
}

/** A block gives no value, so an arrow function's last expression needs a `return`. */
function returning({ language, passage }: Draft, unit: Unit): Insertion[] {
  if (unit.role !== "result" || !language.script) return [];
  const { root } = parseFragment(language, passage.text.slice(unit.start, unit.end));
  const last = root.children().findLast((node) => !isComment(node));
  return last && kindOf(last) === "expression_statement"
    ? [{ at: unit.start + spanOf(last).start, text: "return " }]
    : [];
}

/** The unit's lines on lines of their own, one step deeper than the line that it starts on. */
function indented({ passage, lineBreak }: Draft, span: Span, before: string): Repair & { margin: string } {
  const { text } = passage;
  const step = /^[ \t]+(?=[^\s*])/m.exec(text)?.[0] ?? USUAL_STEP;
  const margin = endingNear(text, span.start, lineBreak) + indentAt(text, lineStart(text, span.start));
  const inside = [...text.slice(span.start, span.end).matchAll(/(?:\r\n?|\n)(?![\r\n])/g)]
    .map(({ index, 0: ending }) => span.start + index + ending.length)
    .filter((at) => !passage.startsInString(at))
    .map((at) => ({ at: at + indentAt(text, at).length, text: step }));
  return { ...wrapped(span, before + margin + step, ""), inside, margin };
}

function braced(draft: Draft, unit: Unit): Repair[] {
  const { text } = draft.passage;
  const span = withSemicolon(draft, unit);
  const code = text.slice(span.start, span.end);
  const semicolon = draft.language.patterns.body === "braces-and-semicolon" && !/[;}]$/.test(code) ? ";" : "";
  const returns = returning(draft, unit);
  const inline = { ...wrapped(span, "{ ", `${semicolon} }`), inside: returns };
  if (!/[\r\n]/.test(code)) return [inline];
  const headEnd = text.slice(0, span.start).trimEnd().length;
  if (headEnd < lineStart(text, span.start)) {
    const margin = endingNear(text, headEnd, draft.lineBreak) + indentAt(text, lineStart(text, headEnd));
    return [{ ...wrapped({ start: headEnd, end: span.end }, " {", `${semicolon}${margin}}`), inside: returns }, inline];
  }
  const { open, inside = [], margin } = indented(draft, span, "{");
  return [{ open, inside: [...inside, ...returns], close: { at: span.end, text: `${semicolon}${margin}}` } }];
}

/** Python's `if a: b` becomes a block. The space after the colon stays where it is, at the start of the indentation. */
function asSuite(draft: Draft, unit: Unit): Repair[] {
  const { text } = draft.passage;
  const head = text.slice(lineStart(text, unit.start), unit.start);
  const gap = /:( *)$/.exec(head)?.[1];
  if (gap === undefined) return [];
  const { open, ...rest } = indented(draft, unit, "");
  if (!open.text.endsWith(gap)) return [{ open, ...rest }];
  return [{ ...rest, open: { at: unit.start - gap.length, text: open.text.slice(0, open.text.length - gap.length) } }];
}

function asStatements(draft: Draft, unit: Unit): Repair[] {
  const { text } = draft.passage;
  if (draft.language.patterns.body === "indented") return asSuite(draft, unit);
  if (unit.start === unit.end) {
    SPACE_AND_COMMENTS.lastIndex = unit.start;
    const next = unit.start + SPACE_AND_COMMENTS.exec(text)![0].length;
    return [{ ...wrapped({ start: next, end: next }, "", ""), lead: ";" }];
  }
  const span = withSemicolon(draft, unit);
  const plain = [
    wrapped(span, "", ""),
    wrapped(span, "", ";"),
    ...(text[unit.start] === "{" ? grouped(draft, unit) : []),
  ];
  return plain.flatMap((repair) => [repair, { ...repair, lead: ";" }]).slice(1);
}

/** What to try, the smallest change first. */
function candidates(draft: Draft, unit: Unit): Repair[] {
  const groups = grouped(draft, unit);
  const hasBraces = draft.language.patterns.body?.startsWith("braces");
  const blocks = hasBraces ? braced(draft, unit) : [];
  switch (unit.role) {
    case "statements":
      return asStatements(draft, unit);
    case "body":
      return !hasBraces || draft.passage.text[unit.start] === "{" ? [...groups, ...blocks] : blocks;
    case "result":
      return [...groups, ...blocks];
    case "first operand":
      return [...groups, ...[wrapped(unit, "", ""), ...groups].map((repair) => ({ ...repair, lead: ";" }))];
    case "operand":
      return groups;
  }
}

/** The insertions in the order of the text. It also works out where each unit then stands. */
function layOut(trials: readonly Trial[]): Insertion[] {
  // At one offset, what ends comes first, inner units before outer ones. What begins comes after, outer ones first.
  const events = trials.flatMap(({ repair: { lead = "", open, inside = [], close }, span }, index) => {
    const opening = index + 1;
    const isEmpty = open.at === close.at;
    return [
      { at: open.at, text: lead, order: opening, span, edge: undefined },
      { ...open, order: opening, span, edge: "start" },
      ...inside.map((one) => ({ ...one, order: one.at === open.at ? opening : -opening, span, edge: undefined })),
      { ...close, order: isEmpty ? opening : -opening, span, edge: "end" },
    ];
  });
  events.sort((a, b) => a.at - b.at || a.order - b.order);
  let shift = 0;
  for (const { at, text, span, edge } of events) {
    if (edge === "start") span.start = at + shift;
    shift += text.length;
    if (edge === "end") span.end = at + shift;
  }
  return events.filter(({ text }) => text !== "").map(({ at, text }) => ({ at, text }));
}

function withInsertions(text: string, insertions: readonly Insertion[]): string {
  const pieces = insertions.map(({ at, text: added }, index) => text.slice(insertions[index - 1]?.at ?? 0, at) + added);
  return pieces.join("") + text.slice(insertions.at(-1)?.at ?? 0);
}

function untouched(draft: Draft, unit: Unit): Repair {
  return wrapped(withSemicolon(draft, unit), "", "");
}

/** Outer units before inner ones. A match that is all of a capture, or follows another removal, is one unit. */
function trialsOf(draft: Draft): Trial[] {
  const sorted = draft.passage.units.toReversed().sort((a, b) => a.start - b.start || b.end - a.end);
  const isRepeat = (unit: Unit, before: Unit | undefined): boolean =>
    before?.start === unit.start &&
    before.end === unit.end &&
    before.role === unit.role &&
    before.isMatch === unit.isMatch;
  return sorted
    .filter((unit, index) => !isRepeat(unit, sorted[index - 1]))
    .map((unit) => ({ unit, repair: untouched(draft, unit), span: { start: 0, end: 0 } }));
}

/** The misfits that hold no other. */
function innermost(misfits: readonly Trial[]): Trial[] {
  return misfits.filter(({ unit }, index) => (misfits[index + 1]?.unit.start ?? Infinity) >= unit.end);
}

function tryNext(draft: Draft, trial: Trial): void {
  const next = (trial.untried ??= candidates(draft, trial.unit)).shift();
  trial.isGivenUp = next === undefined;
  trial.repair = next ?? untouched(draft, trial.unit);
}

function refusal(units: readonly Unit[]): TxError {
  return new TxError(
    "SCRIPT",
    `the replacement would change how the code around it reads at ${shortList([...new Set(units.map(({ where }) => where()))])}`,
    "Only one expression or statement fits there. Match the whole statement, or use a function that returns null for that match.",
  );
}

/** What to insert into `passage`, a whole file. `doubts` are the units that do not parse, or that were taken apart. */
export function repairsFor(
  language: PatternLanguage,
  passage: Passage,
  lineBreak: "\n" | "\r",
): { insertions: Insertion[]; doubts: Unit[] } {
  const draft = { language, passage, lineBreak };
  const trials = trialsOf(draft);
  let leftBefore = Infinity;
  for (let round = 0; ; round++) {
    const insertions = layOut(trials);
    const tree = new Reparsed(language, withInsertions(passage.text, insertions));
    const misfits = trials.filter(({ unit, span, isGivenUp }) => !isGivenUp && tree.fitOf(unit, span) !== "fits");
    for (const trial of round < CAREFUL_ROUNDS ? innermost(misfits) : misfits) tryNext(draft, trial);
    if (misfits.length > 0) continue;
    const left = trials.filter(({ unit, span, isGivenUp }) => isGivenUp && tree.fitOf(unit, span) !== "fits");
    // A unit may have used up its repairs while a neighbour still spoiled the parse.
    if (left.length > 0 && left.length < leftBefore && insertions.length > 0) {
      leftBefore = left.length;
      for (const trial of left) Object.assign(trial, { isGivenUp: false, untried: undefined });
      continue;
    }
    // Code that does not parse is left to the syntax gate, which shows the error itself.
    const misread = left.filter(({ unit, span }) => unit.isMatch && tree.fitOf(unit, span) === "misread");
    if (misread.length > 0) throw refusal(misread.map(({ unit }) => unit));
    return { insertions, doubts: left.map(({ unit }) => unit) };
  }
}
