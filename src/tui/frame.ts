import path from "node:path";
import { count } from "../base/wording.ts";
import type { FilePair } from "../change/changeset.ts";
import { listHunks } from "../change/file-hunks.ts";
import { fileView } from "../present/view/rows.ts";
import { KIND_NAMES, titleOf } from "../present/view/wording.ts";
import type { Forecast } from "../workspace/land/forecast.ts";
import { box, fit, indented, type Line, paragraph, type Piece } from "./cells.ts";
import { fileLine, fileViewLines, HUNK_CURSOR, stepLine, warningLines } from "./lines.ts";
import { clamp, type Session } from "./session.ts";

interface Size {
  width: number;
  height: number;
}

const SMALLEST: Size = { width: 30, height: 14 };
/** In a narrower terminal the panes are stacked. */
const TWO_COLUMNS_FROM = 100;
const SIDE_SHARE = 0.36;
const WIDEST_SIDE = 60;
const TIMELINE_SHARE = 0.6;
const STACKED_LIST_SHARE = 0.27;
const BORDER = 2;
const MESSAGE_LINES = 3;
const LINES_ABOVE_HUNK = 3;
const HELP: [keys: string, what: string][] = [
  ["↑ ↓ j k", "move in this pane; g G to its ends"],
  ["Tab ← →", "change pane"],
  ["n p", "next or previous file"],
  ["PgUp PgDn", "scroll the diff"],
  ["w", "show whole files"],
  ["] [", "next or previous hunk"],
  ["Space", "tick or untick a file or hunk of a plan"],
  ["a d", "apply or drop the plan"],
  ["u U", "undo the newest step, or redo"],
  ["v V H", "revert this step, file or hunk"],
  ["r", "restore the tree to this moment"],
  ["q", "quit"],
];
const HELP_KEY_WIDTH = 12;
const NO_STEPS = "No steps yet. Plans, landings and snapshots appear here as they are made.";

let lastDiff: { pair: FilePair; layout: string; lines: Line[] } | undefined;

/** The rows around the selected one. Only those are formatted, so a long list costs no more than a short one. */
function listRows<Item>(
  items: readonly Item[],
  selected: number,
  { width, height }: Size,
  isFocused: boolean,
  format: (item: Item, width: number) => Line,
): Line[] {
  const rows = height - BORDER;
  const first = clamp(selected - Math.floor(rows / 2), items.length - rows);
  return items.slice(first, first + rows).map((item, index): Line => {
    const line = format(item, width - BORDER - 1);
    if (first + index !== selected) return [[" "], ...line];
    return [
      ["▌", "blue"],
      ...line.map(([text, ...styles]): Piece => (isFocused ? [text, "blue", "inverse"] : [text, ...styles, "bold"])),
    ];
  });
}

const place = (index: number, total: number): string => (total === 0 ? "" : `${index + 1}/${total}`);

/** Takes the timeline's place while a write waits for a yes. */
function warningsPane(session: Session, forecast: Forecast, size: Size): Line[] {
  const lines = warningLines(forecast, size.width - 2 * BORDER);
  const overflow = lines.length - (size.height - BORDER);
  session.warningsScroll = clamp(session.warningsScroll, overflow);
  const hidden = overflow - session.warningsScroll;
  const options = {
    ...size,
    isFocused: session.pane === "timeline",
    corner: hidden > 0 ? count(hidden, "more line") : "",
  };
  return box([["Before you confirm", "bold"]], indented(lines.slice(session.warningsScroll)), options);
}

function timelinePane(session: Session, size: Size): Line[] {
  const { steps, stepIndex, writing, timeline } = session;
  if (writing) return warningsPane(session, writing.forecast, size);
  const isFocused = session.pane === "timeline";
  const rows =
    steps.length > 0
      ? listRows(steps, stepIndex, size, isFocused, stepLine)
      : indented(paragraph(NO_STEPS, size.width - 2 * BORDER, "dim"));
  const title: Line = [["Timeline", "bold"]];
  if (timeline.pending.length > 0) title.push([` · ${count(timeline.pending.length, "plan")} waiting`, "magenta"]);
  if (timeline.openTurns.length > 0) title.push([" · turn under way", "blue"]);
  return box(title, rows, { ...size, isFocused, corner: place(stepIndex, steps.length) });
}

function filesPane(session: Session, size: Size): Line[] {
  const { files, problems } = session.shown;
  const isFocused = session.pane === "files";
  const rows = listRows(files, session.fileIndex, size, isFocused, (file, width) => {
    const isFlawed = problems.some((each) => each.path === file.path);
    return fileLine(session.withCounts(file), width, session.isTicked(file), isFlawed);
  });
  const title: Line = [["Files", "bold"]];
  if (problems.length > 0) title.push([` · ${count(problems.length, "syntax problem")}`, "red"]);
  return box(title, rows, { ...size, isFocused, corner: place(session.fileIndex, files.length) });
}

function diffPane(session: Session, size: Size): Line[] {
  const { file, shown, showsWhole } = session;
  const isFocused = session.pane === "diff";
  const pair = file && shown.pairs.get(file.path);
  if (!pair) return box([["Diff", "bold"]], session.step ? [[[" No changes.", "dim"]]] : [], { ...size, isFocused });
  const untickedLines = session.untickedLines(file);
  const layout = `${size.width} ${showsWhole} ${session.hunk?.line} ${untickedLines.join()}`;
  if (lastDiff?.pair !== pair || lastDiff.layout !== layout) {
    lastDiff = { pair, layout, lines: [] };
    try {
      const problems = shown.problems.filter((problem) => problem.path === file.path);
      const unticked =
        untickedLines.length > 0 ? listHunks(pair).filter(({ line }) => untickedLines.includes(line)) : [];
      const marks = { selected: session.hunk, unticked };
      lastDiff.lines = fileViewLines(fileView(pair, showsWhole), problems, size.width - BORDER, marks);
    } catch (error) {
      session.report(error);
    }
  }
  const { lines } = lastDiff;
  const rows = size.height - BORDER;
  if (session.seeksHunk) session.scroll = lines.findIndex(([first]) => first === HUNK_CURSOR) - LINES_ABOVE_HUNK;
  session.seeksHunk = false;
  session.scroll = clamp(session.scroll, lines.length - rows);
  const end = session.scroll + rows;
  const title: Line = [[file.from === undefined ? "" : `${file.from} → `], [file.path, "bold"]];
  const corner = lines.length > rows ? `${session.scroll + 1}-${end}/${lines.length}` : "";
  return box(title, lines.slice(session.scroll, end), { ...size, isFocused, corner });
}

function hints({ question, writing, step, hunk, canConfirm, offersPolicies }: Session): [key: string, what: string][] {
  const keys: [string, string][] = [];
  if (!question) {
    if (step?.kind === "plan") keys.push(["a", "apply"], ["Space", "tick"], ["d", "drop"]);
    if (step?.undoId) keys.push(["v", "revert"]);
    if (step?.undoId && hunk) keys.push(["H", "revert hunk"]);
    else if (step && step.kind !== "snapshot") keys.push(["]", "hunk"]);
    if (step && step.kind !== "plan") keys.push(["r", "restore"]);
    return [...keys, ["u", "undo"], ["U", "redo"], ["Tab", "pane"], ["?", "keys"], ["q", "quit"]];
  }
  if (canConfirm) keys.push(["y", writing ? `yes, write ${count(writing.forecast.writes, "file")}` : "yes"]);
  keys.push(["Esc", "cancel"]);
  if (writing) keys.push(["Tab", "pane"]);
  if (offersPolicies) keys.push(["s", "skip conflicts"], ["m", "markers"], ["o", "overwrite"]);
  if (writing?.forecast.needsForce && !writing.force) keys.push(["f", "allow the syntax problems"]);
  return keys;
}

function messageLines({ question, message }: Session, width: number): Line[] {
  if (message) return paragraph(message.text, width, message.isError ? "red" : "green");
  return question ? paragraph(question.title, width, "yellow", "bold") : [];
}

function footer(session: Session, width: number): Line[] {
  const keys = hints(session).flatMap(([key, what]): Line => [
    [key, "bold"],
    [` ${what}  `, "dim"],
  ]);
  return indented([...messageLines(session, width - BORDER).slice(0, MESSAGE_LINES), keys]);
}

function body(session: Session, { width, height }: Size): Line[] {
  if (session.showsHelp) {
    const rows = HELP.map(([keys, what]): Line => [[` ${keys}`.padEnd(HELP_KEY_WIDTH), "bold"], [what]]);
    return box([["Keys", "bold"]], rows, { width, height, isFocused: true });
  }
  if (width < TWO_COLUMNS_FROM) {
    const list = Math.max(BORDER + 1, Math.round(height * STACKED_LIST_SHARE));
    const files = Math.min(list, BORDER + Math.max(1, session.shown.files.length));
    return [
      ...timelinePane(session, { width, height: list }),
      ...filesPane(session, { width, height: files }),
      ...diffPane(session, { width, height: height - list - files }),
    ];
  }
  const side = Math.min(WIDEST_SIDE, Math.round(width * SIDE_SHARE));
  const top = Math.round(height * TIMELINE_SHARE);
  const diff = diffPane(session, { width: width - side, height });
  const steps = timelinePane(session, { width: side, height: top });
  const files = filesPane(session, { width: side, height: height - top });
  return [...steps, ...files].map((line, row) => [...line, ...diff[row]!]);
}

/** The whole screen. It also keeps the diff's scroll within what there is to show. */
export function frame(session: Session, { width, height }: Size): Line[] {
  if (width < SMALLEST.width || height < SMALLEST.height) {
    const lines = paragraph("The terminal is too small.", width);
    return Array.from({ length: height }, (_, row) => fit(lines[row] ?? [], width));
  }
  const { step, timeline, question } = session;
  const about: Line = step && !question ? [[`  ${KIND_NAMES[step.kind]} ${step.id}  `, "dim"], [titleOf(step)]] : [];
  const bottom = footer(session, width);
  const top: Line = [[" txedit ", "blue", "inverse", "bold"], [` ${path.basename(timeline.root)}`, "bold"], ...about];
  const middle = body(session, { width, height: height - 1 - bottom.length });
  return [top, ...middle, ...bottom].map((line) => fit(line, width));
}
