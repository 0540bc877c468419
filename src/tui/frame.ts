import path from "node:path";
import { count } from "../base/wording.ts";
import type { FilePair } from "../change/changeset.ts";
import { fileView } from "../present/view/rows.ts";
import { KIND_NAMES, titleOf } from "../present/view/wording.ts";
import { box, fit, type Line, paragraph, type Piece } from "./cells.ts";
import { diffLines, fileLine, outlookLines, stepLine } from "./lines.ts";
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
const HELP: [keys: string, what: string][] = [
  ["↑ ↓ j k", "move in this pane; g G to its ends"],
  ["Tab ← →", "change pane"],
  ["n p", "next or previous file"],
  ["PgUp PgDn", "scroll the diff"],
  ["w", "show whole files"],
  ["Space", "tick or untick a file of a plan"],
  ["a d", "apply or drop the plan"],
  ["u U", "undo the newest step, or redo"],
  ["v V", "revert this step, or this file of it"],
  ["r", "restore the tree to this moment"],
  ["q", "quit"],
];
const HELP_KEY_WIDTH = 12;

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
const padded = (lines: Line[]): Line[] => lines.map((line) => [[" "], ...line]);

function timelinePane(session: Session, size: Size): Line[] {
  const { steps, stepIndex, question, timeline } = session;
  const isFocused = session.pane === "timeline";
  const textWidth = size.width - 2 * BORDER;
  if (question && "forecast" in question) {
    const lines = outlookLines(question.forecast, textWidth);
    const overflow = lines.length - (size.height - BORDER);
    const first = (session.outlookScroll = clamp(session.outlookScroll, overflow));
    const hidden = overflow - first;
    return box([["Before you confirm", "bold"]], padded(lines.slice(first)), {
      ...size,
      isFocused,
      corner: hidden > 0 ? count(hidden, "more line") : "",
    });
  }
  const rows =
    steps.length > 0
      ? listRows(steps, stepIndex, size, isFocused, stepLine)
      : padded(
          paragraph("No steps yet. Plans, landings and snapshots appear here as they are made.", textWidth, "dim"),
        );
  const waiting = timeline.pending.length > 0 ? ` · ${count(timeline.pending.length, "plan")} waiting` : "";
  return box(
    [
      ["Timeline", "bold"],
      [waiting, "magenta"],
      [timeline.openTurns.length > 0 ? " · turn under way" : "", "blue"],
    ],
    rows,
    { ...size, isFocused, corner: place(stepIndex, steps.length) },
  );
}

function filesPane(session: Session, size: Size): Line[] {
  const {
    shown: { files, problems },
    fileIndex,
  } = session;
  const isFocused = session.pane === "files";
  const rows = listRows(files, fileIndex, size, isFocused, (file, width) =>
    fileLine(session.withCounts(file), width, {
      isTicked: session.isTicked(file),
      isFlawed: problems.some((each) => each.path === file.path),
    }),
  );
  return box(
    [
      ["Files", "bold"],
      [problems.length > 0 ? ` · ${count(problems.length, "syntax problem")}` : "", "red"],
    ],
    rows,
    { ...size, isFocused, corner: place(fileIndex, files.length) },
  );
}

function diffPane(session: Session, size: Size): Line[] {
  const { file, shown, showsWhole } = session;
  const isFocused = session.pane === "diff";
  const pair = file && shown.pairs.get(file.path);
  if (!pair) return box([["Diff", "bold"]], session.step ? [[[" No changes.", "dim"]]] : [], { ...size, isFocused });
  const layout = `${size.width} ${showsWhole}`;
  if (lastDiff?.pair !== pair || lastDiff.layout !== layout) {
    lastDiff = { pair, layout, lines: [] };
    try {
      lastDiff.lines = diffLines(
        fileView(pair, showsWhole),
        shown.problems.filter((problem) => problem.path === file.path),
        size.width - BORDER,
      );
    } catch (error) {
      session.report(error);
    }
  }
  const { lines } = lastDiff;
  const rows = size.height - BORDER;
  const first = (session.scroll = clamp(session.scroll, lines.length - rows));
  return box(
    [[file.from === undefined ? "" : `${file.from} → `], [file.path, "bold"]],
    lines.slice(first, first + rows),
    { ...size, isFocused, corner: lines.length > rows ? `${first + 1}-${first + rows}/${lines.length}` : "" },
  );
}

function hints({ question, step, canConfirm }: Session): [key: string, what: string][] {
  const when = (condition: unknown, ...keys: [string, string][]): [string, string][] => (condition ? keys : []);
  if (!question) {
    return [
      ...when(step?.kind === "plan", ["a", "apply"], ["Space", "tick"], ["d", "drop"]),
      ...when(step?.undoId, ["v", "revert"]),
      ...when(step && step.kind !== "plan", ["r", "restore"]),
      ["u", "undo"],
      ["U", "redo"],
      ["Tab", "pane"],
      ["?", "keys"],
      ["q", "quit"],
    ];
  }
  const writing = "forecast" in question ? question : undefined;
  return [
    ...when(canConfirm, ["y", writing ? `yes, write ${count(writing.forecast.writes, "file")}` : "yes"]),
    ["Esc", "cancel"],
    ...when(writing, ["Tab", "pane"]),
    ...when(
      writing?.forecast.conflicts.length || writing?.action.onConflict,
      ["s", "skip conflicts"],
      ["m", "markers"],
      ["o", "overwrite"],
    ),
    ...when(writing?.forecast.needsForce && !writing.force, ["f", "allow the syntax problems"]),
  ];
}

function footer(session: Session, width: number): Line[] {
  const { question, message } = session;
  const said = message
    ? paragraph(message.text, width - BORDER, message.isError ? "red" : "green")
    : question
      ? paragraph(question.title, width - BORDER, "yellow", "bold")
      : [];
  return padded([
    ...said.slice(0, MESSAGE_LINES),
    hints(session).flatMap(([key, what]): Line => [
      [key, "bold"],
      [` ${what}  `, "dim"],
    ]),
  ]);
}

function body(session: Session, { width, height }: Size): Line[] {
  if (session.showsHelp)
    return box(
      [["Keys", "bold"]],
      HELP.map(([keys, what]) => [[` ${keys}`.padEnd(HELP_KEY_WIDTH), "bold"], [what]]),
      { width, height, isFocused: true },
    );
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
  return [
    ...timelinePane(session, { width: side, height: top }),
    ...filesPane(session, { width: side, height: height - top }),
  ].map((line, row) => [...line, ...diff[row]!]);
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
  return [top, ...body(session, { width, height: height - 1 - bottom.length }), ...bottom].map((line) =>
    fit(line, width),
  );
}
