import { introduced, type Likeness, type LineProblem, type Place, type Version } from "../../change/introduced.ts";
import { LineIndex } from "../../text/lines.ts";
import type { Complaint, Verdict } from "./verdict.ts";

/** An old problem is looked for at its own place first, and then on an equal line that has moved. */
const LIKENESSES: Likeness[] = [
  ["place", "message"],
  ["place", "kind"],
  ["lineText", "kind"],
];

interface Judged {
  readonly text: string;
  readonly verdict: Verdict;
}

function byLine({ text, verdict }: Judged): Version<Complaint & LineProblem> {
  const lines = new LineIndex(text);
  const end = text.trimEnd().length;
  const problems = verdict.complaints.map((complaint) => ({
    ...complaint,
    line: lines.position(complaint.start).line,
    kind: complaint.kind ?? complaint.message.replace(/\d+/g, ""),
    isAtEnd: complaint.start >= end,
  }));
  return { text, problems };
}

/** The complaints of `after` that `before` does not explain. */
export function introducedComplaints(before: Judged, after: Judged): Complaint[] {
  const { complaints, horizon = Infinity } = before.verdict;
  const oldLines = new LineIndex(before.text);
  // On a line that did not change, a problem is old if the parser could not see that line before.
  const wasHidden = ({ place, kind }: { place: Place; kind?: string }): boolean => {
    if (typeof place !== "number") return place === "end" && horizon !== Infinity;
    const start = oldLines.start(place);
    const covers = (old: Complaint): boolean => old.kind === kind && old.start < start && old.end > start;
    return oldLines.start(place + 1) > horizon || complaints.some(covers);
  };
  return introduced(byLine(before), byLine(after), LIKENESSES).filter((found) => !wasHidden(found));
}
