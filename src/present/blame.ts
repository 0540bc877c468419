import { clip, printable, printableLines } from "../base/wording.ts";
import type { BlameLine, BlameResult } from "../workspace/history/blame.ts";
import { plain } from "./history.ts";

const SESSION_LENGTH = 12;
const MESSAGE_LENGTH = 40;
const NO_STEP = "--------";
const WITHOUT_STEP = { earlier: "(before the history)", outside: "(not by any step)" };

function messageOf({ by, message, broughtBackBy }: BlameLine): string {
  const words = by === "step" ? clip((message ?? "").trim().replace(/\s+/g, " "), MESSAGE_LENGTH) : WITHOUT_STEP[by];
  return broughtBackBy === null ? words : `${words} (brought back by ${broughtBackBy})`.trimStart();
}

/** Pads each cell to the widest. */
function column(cells: readonly string[]): string[] {
  const width = cells.reduce((widest, cell) => Math.max(widest, cell.length), 0);
  return cells.map((cell) => cell.padEnd(width));
}

/** One row for each line: its step, session and message, then its number and text. */
export function blameText({ lines }: BlameResult, styled = plain): string {
  const sessions = column(lines.map(({ session }) => printable(clip(session ?? "", SESSION_LENGTH))));
  const messages = column(lines.map((line) => printable(messageOf(line))));
  const digits = String(lines.at(-1)?.line).length;
  const rows = lines.map(({ step, line, text }, index) => {
    const cells = [styled("yellow", step ?? NO_STEP), sessions[index], messages[index], String(line).padStart(digits)];
    return `${cells.filter(Boolean).join("  ")}  ${printableLines(text)}\n`;
  });
  return rows.join("") || "no lines\n";
}
