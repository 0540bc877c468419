import { introduced, type Likeness, type LineProblem, type Place, type Version } from "../../change/introduced.ts";
import { LineIndex } from "../../text/lines.ts";
import type { Finding, Verdict } from "./verdict.ts";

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

function byLine({ text, verdict }: Judged): Version<Finding & LineProblem> {
  const lines = new LineIndex(text);
  const end = text.trimEnd().length;
  const problems = verdict.findings.map((finding) => ({
    ...finding,
    line: lines.position(finding.start).line,
    kind: finding.kind ?? finding.message.replace(/\d+/g, ""),
    isAtEnd: finding.start >= end,
  }));
  return { text, problems };
}

/** The findings of `after` that `before` does not explain. */
export function introducedFindings(before: Judged, after: Judged): Finding[] {
  const { findings, horizon = Infinity } = before.verdict;
  const oldLines = new LineIndex(before.text);
  // On a line that did not change, a problem is old if the parser could not see that line before.
  const wasHidden = (place: Place): boolean => {
    if (typeof place !== "number") return place === "end" && horizon !== Infinity;
    const start = oldLines.start(place);
    return oldLines.start(place + 1) > horizon || findings.some((old) => old.start < start && old.end > start);
  };
  return introduced(byLine(before), byLine(after), LIKENESSES).filter(({ place }) => !wasHidden(place));
}
