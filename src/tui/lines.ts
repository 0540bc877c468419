import type { Problem } from "../base/error.ts";
import { count } from "../base/wording.ts";
import type { LineEdit } from "../change/line-diff.ts";
import { STATUS_LETTERS } from "../change/file-summary.ts";
import type { Token } from "../present/view/highlight.ts";
import type { FileView, LineRow } from "../present/view/rows.ts";
import { age, notableState, symbolLists, titleOf } from "../present/view/wording.ts";
import type { Forecast } from "../workspace/land/forecast.ts";
import type { ComparedFile } from "../workspace/history/comparison.ts";
import type { LogEntry } from "../workspace/history/inspect.ts";
import { fit, indented, type Line, paragraph, type Piece, type Style, widthOf, wrap } from "./cells.ts";

const KIND_STYLES: Record<LogEntry["kind"], Style> = {
  plan: "magenta",
  apply: "green",
  undo: "yellow",
  redo: "yellow",
  restore: "yellow",
  snapshot: "dim",
  turn: "blue",
};
const STATUS_STYLES: Record<ComparedFile["status"], Style> = {
  added: "green",
  modified: "yellow",
  deleted: "red",
  moved: "cyan",
};
/** Red and green are kept for the lines that change. */
const TOKEN_STYLES: Record<Token, Style> = {
  keyword: "magenta",
  string: "yellow",
  number: "cyan",
  comment: "dim",
  name: "blue",
  type: "cyan",
};
const SIGN_STYLES = { " ": undefined, "-": "red", "+": "green" } as const;
const KIND_WIDTH = "restore ".length;
export const HUNK_CURSOR: Piece = ["▌", "blue"];
const TAB = "    ";

function counts({ added, removed }: { added?: number; removed?: number }): Line {
  return [[added ? ` +${added}` : "", "green"], [removed ? ` -${removed}` : "", "red"], [" "]];
}

export function stepLine(entry: LogEntry, width: number): Line {
  const state = notableState(entry);
  const kind = entry.kind === "snapshot" ? "snap" : entry.kind;
  const label: Piece = [`${entry.parent ? "·" : ""}${kind}`.padEnd(KIND_WIDTH), KIND_STYLES[entry.kind]];
  const right: Piece = state ? [` ${state} `, "yellow"] : [` ${age(entry.time).replace(/ ago|just /, "")} `, "dim"];
  return fit([label, [titleOf(entry), state === "undone" && "dim"]], width, [right]);
}

/** As much of a file's folder as there is room for. */
function folderPart(folder: string, room: number): Line {
  const whole: Line = [[folder, "dim"]];
  if (widthOf(whole) <= room) return whole;
  return room > 1 ? [...fit(whole, room - 1), ["/", "dim"]] : [];
}

/** `isTicked` is undefined for a file that is not a plan's. */
export function fileLine(file: ComparedFile, width: number, isTicked: boolean | undefined, isFlawed: boolean): Line {
  const isOfPlan = isTicked !== undefined;
  const tick = isTicked ? "[x] " : "[ ] ";
  const lead: Line = [[`${STATUS_LETTERS[file.status]} `, STATUS_STYLES[file.status]]];
  if (isOfPlan) lead.unshift([file.done ? " ".repeat(tick.length) : tick]);
  const right: Line = file.done ? [[isOfPlan ? " landed " : " reverted ", "dim"]] : counts(file);
  const start = file.path.lastIndexOf("/") + 1;
  const name: Piece = [file.path.slice(start), isFlawed && "red"];
  const room = width - widthOf([...lead, name, ...right]);
  return fit([...lead, ...folderPart(file.path.slice(0, start), room), name], width, right);
}

/** The hunks of a file that are drawn apart from the others. */
export interface HunkMarks {
  selected?: LineEdit;
  unticked: readonly LineEdit[];
}

function isIn({ sign, old, new: fresh }: LineRow, { oldStart, oldCount, newStart, newCount }: LineEdit): boolean {
  if (sign === "-") return old! > oldStart && old! <= oldStart + oldCount;
  return sign === "+" && fresh! > newStart && fresh! <= newStart + newCount;
}

function codeLines(row: LineRow, digits: number, width: number, { selected, unticked }: HunkMarks): Line[] {
  const { sign, spans, remark, ...numbers } = row;
  const isLeftOut = unticked.some((hunk) => isIn(row, hunk));
  const tone = isLeftOut ? "dim" : SIGN_STYLES[sign];
  const gutter = [numbers.old, numbers.new].map((line) => String(line ?? "").padStart(digits)).join(" ");
  const code = spans.map(({ text, token, changed }): Piece => [
    text.replaceAll("\t", TAB),
    tone ?? (token && TOKEN_STYLES[token]),
    changed && "inverse",
  ]);
  if (remark) code.push([`  (${remark})`, "dim"]);
  if (isLeftOut) code.push(["  (left out)", "dim"]);
  const margin = (isFirst: boolean): Line => [
    selected && isIn(row, selected) ? HUNK_CURSOR : [" "],
    [`${isFirst ? gutter : " ".repeat(gutter.length)} `, "dim"],
    [isFirst ? `${sign} ` : "  ", tone, "bold"],
  ];
  return wrap(code, width - widthOf(margin(true))).map((line, index) => [...margin(index === 0), ...line]);
}

/** What stands above a file's diff: its problems, its facts, and the symbols that come and go. */
function headingLines({ facts, symbols }: FileView, problems: readonly Problem[], width: number): Line[] {
  const symbolLines = symbolLists(symbols).flatMap(({ label, names }) => {
    const signed = names.map(({ sign, name }): Piece => [`  ${sign}${name}`, SIGN_STYLES[sign]]);
    return wrap([[label, "dim"], ...signed], width);
  });
  return [
    ...problems.flatMap(({ line, column, message }) => paragraph(`${line}:${column} ${message}`, width, "red", "bold")),
    ...facts.flatMap((fact) => paragraph(fact, width, "dim")),
    ...symbolLines,
  ];
}

export function fileViewLines(view: FileView, problems: readonly Problem[], width: number, marks: HunkMarks): Line[] {
  const highest = view.rows.reduce(
    (most, row) => ("gap" in row ? most : Math.max(most, row.old ?? 0, row.new ?? 0)),
    0,
  );
  const digits = String(highest).length;
  const gapLine = (gap: number): Line => [[` ${"┄".repeat(2 * digits + 1)}   ${count(gap, "unchanged line")}`, "dim"]];
  const code = view.rows.flatMap((row) => ("gap" in row ? [gapLine(row.gap)] : codeLines(row, digits, width, marks)));
  const heading = indented(headingLines(view, problems, width - 2));
  return heading.length > 0 ? [...heading, [], ...code] : code;
}

/** What to know before confirming, the gravest first. */
export function warningLines({ conflicts, broken, problems, notes, writes, isClean }: Forecast, width: number): Line[] {
  const found: Line[] = [];
  const say = (text: string, ...styles: Style[]): void => void found.push(...paragraph(text, width, ...styles));
  for (const { path, reason, mergeable } of conflicts) {
    if (mergeable) say(`check the merge: ${path}: ${reason}`, "yellow");
    else say(`conflict: ${path}: ${reason}`, "red");
  }
  for (const { path, line, message } of problems) say(`syntax: ${path}:${line}: ${message}`, "red");
  for (const { importer, line, symbol, path } of broken)
    say(`would break: ${importer}:${line} imports ${symbol === "*" ? path : `${symbol} from ${path}`}`, "yellow");
  if (found.length === 0 && writes === 0) say("Nothing to write.");
  else if (isClean) say("No conflicts, syntax problems or broken JS/TS imports found.", "green");
  return [...found, ...notes.flatMap((note) => paragraph(note, width, "dim"))];
}
