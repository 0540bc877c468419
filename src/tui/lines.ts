import type { Problem } from "../base/error.ts";
import { count } from "../base/wording.ts";
import type { Token } from "../present/view/highlight.ts";
import type { FileView, LineRow } from "../present/view/rows.ts";
import { age, notableState, STATUS_LETTERS, symbolLists, titleOf } from "../present/view/wording.ts";
import type { Forecast } from "../workspace/land/forecast.ts";
import type { ComparedFile } from "../workspace/history/comparison.ts";
import type { LogEntry } from "../workspace/history/inspect.ts";
import { fit, type Line, paragraph, type Piece, type Style, widthOf, wrap } from "./cells.ts";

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
const TAB = "    ";

function counts({ added, removed }: { added?: number; removed?: number }): Line {
  return [[added ? ` +${added}` : "", "green"], [removed ? ` -${removed}` : "", "red"], [" "]];
}

export function stepLine(entry: LogEntry, width: number): Line {
  const state = notableState(entry);
  const kind = entry.kind === "snapshot" ? "snap" : entry.kind;
  return fit(
    [
      [`${entry.parent ? "·" : ""}${kind}`.padEnd(KIND_WIDTH), KIND_STYLES[entry.kind]],
      [titleOf(entry), state === "undone" && "dim"],
    ],
    width,
    [state ? [` ${state} `, "yellow"] : [` ${age(entry.time).replace(/ ago|just /, "")} `, "dim"]],
  );
}

export function fileLine(
  file: ComparedFile,
  width: number,
  { isTicked, isFlawed }: { isTicked?: boolean; isFlawed: boolean },
): Line {
  const lead: Line = [
    [isTicked === undefined ? "" : file.done ? "    " : isTicked ? "[x] " : "[ ] "],
    [`${STATUS_LETTERS[file.status]} `, STATUS_STYLES[file.status]],
  ];
  const right: Line = file.done ? [[isTicked === undefined ? " reverted " : " landed ", "dim"]] : counts(file);
  const start = file.path.lastIndexOf("/") + 1;
  const name: Piece = [file.path.slice(start), isFlawed && "red"];
  const room = width - widthOf([...lead, name, ...right]);
  const folder: Line = [[file.path.slice(0, start), "dim"]];
  return fit(
    [
      ...lead,
      ...(widthOf(folder) <= room ? folder : room > 1 ? [...fit(folder, room - 1), ["/", "dim"] as const] : []),
      name,
    ],
    width,
    right,
  );
}

function codeLines({ sign, spans, remark, ...numbers }: LineRow, digits: number, width: number): Line[] {
  const tone = SIGN_STYLES[sign];
  const gutter = [numbers.old, numbers.new].map((line) => String(line ?? "").padStart(digits)).join(" ");
  const code = spans.map(({ text, token, changed }): Piece => [
    text.replaceAll("\t", TAB),
    tone ?? (token && TOKEN_STYLES[token]),
    changed && "inverse",
  ]);
  if (remark) code.push([`  (${remark})`, "dim"]);
  const margin = (isFirst: boolean): Line => [
    [` ${isFirst ? gutter : " ".repeat(gutter.length)} `, "dim"],
    [isFirst ? `${sign} ` : "  ", tone, "bold"],
  ];
  return wrap(code, width - widthOf(margin(true))).map((line, index) => [...margin(index === 0), ...line]);
}

export function diffLines({ rows, facts, symbols }: FileView, problems: readonly Problem[], width: number): Line[] {
  const digits = String(
    rows.reduce((most, row) => ("gap" in row ? most : Math.max(most, row.old ?? 0, row.new ?? 0)), 0),
  ).length;
  const indented = (lines: Line[]): Line[] => lines.map((line) => [[" "], ...line]);
  const about = indented([
    ...problems.flatMap(({ line, column, message }) =>
      paragraph(`${line}:${column} ${message}`, width - 2, "red", "bold"),
    ),
    ...facts.flatMap((fact) => paragraph(fact, width - 2, "dim")),
    ...symbolLists(symbols).flatMap(({ label, names }) =>
      wrap(
        [[label, "dim"], ...names.map(({ sign, name }): Piece => [`  ${sign}${name}`, SIGN_STYLES[sign]])],
        width - 2,
      ),
    ),
  ]);
  return [
    ...about,
    ...(about.length > 0 ? [[]] : []),
    ...rows.flatMap((row): Line[] =>
      "gap" in row
        ? [[[` ${"┄".repeat(2 * digits + 1)}   ${count(row.gap, "unchanged line")}`, "dim"]]]
        : codeLines(row, digits, width),
    ),
  ];
}

/** What to know before confirming, the gravest first. */
export function outlookLines({ conflicts, broken, problems, notes, writes }: Forecast, width: number): Line[] {
  const found = [
    ...conflicts.flatMap(({ path, reason, mergeable }) =>
      paragraph(
        `${mergeable ? "check the merge" : "conflict"}: ${path}: ${reason}`,
        width,
        mergeable ? "yellow" : "red",
      ),
    ),
    ...problems.flatMap(({ path, line, message }) => paragraph(`syntax: ${path}:${line}: ${message}`, width, "red")),
    ...broken.flatMap(({ importer, line, symbol, path }) =>
      paragraph(
        `would break: ${importer}:${line} imports ${symbol === "*" ? "" : `${symbol} from `}${path}`,
        width,
        "yellow",
      ),
    ),
  ];
  if (found.length === 0)
    found.push(
      ...(writes > 0
        ? paragraph("No conflicts, syntax problems or broken JS/TS imports found.", width, "green")
        : paragraph("Nothing to write.", width)),
    );
  return [...found, ...notes.flatMap((note) => paragraph(note, width, "dim"))];
}
