import { diffArrays } from "diff";
import { LineIndex } from "../../text/lines.ts";
import type { Finding, Verdict } from "./verdict.ts";

/** Past this many changed lines, all between the first and the last change counts as one hunk. */
const MAX_DIFFED_LINES = 1000;
/** As much of a line as is needed to know it again. */
const COMPARED_LENGTH = 200;

/** Where a line stands in both texts: an unchanged line by its old number, a changed one by its hunk. */
type Place = number | `hunk ${number}`;

function linesOf(index: LineIndex): string[] {
  return Array.from({ length: index.count }, (_, at) => index.text(at + 1).trim());
}

function align(old: string[], fresh: string[]): { old: Place[]; fresh: Place[] } {
  const shorter = Math.min(old.length, fresh.length);
  let head = 0;
  while (head < shorter && old[head] === fresh[head]) head++;
  let tail = 0;
  while (tail < shorter - head && old.at(-tail - 1) === fresh.at(-tail - 1)) tail++;
  const [removed, added] = [old.slice(head, old.length - tail), fresh.slice(head, fresh.length - tail)];
  const middle = diffArrays(removed, added, { maxEditLength: MAX_DIFFED_LINES }) ?? [
    { count: removed.length, removed: true },
    { count: added.length, added: true },
  ];
  const runs: { count: number; added?: boolean; removed?: boolean }[] = [{ count: head }, ...middle, { count: tail }];
  const places = { old: [] as Place[], fresh: [] as Place[] };
  let unchanged = 0;
  for (const run of runs) {
    for (let step = 0; step < run.count; step++) {
      if (run.added || run.removed) (run.added ? places.fresh : places.old).push(`hunk ${unchanged}`);
      else places.fresh.push((unchanged = places.old.push(places.old.length + 1)));
    }
  }
  return places;
}

interface Placed {
  finding: Finding;
  kind: string;
  place: Place | "end";
  lineText: string;
}

function place(findings: Finding[], text: string, index: LineIndex, places: Place[]): Placed[] {
  const end = text.trimEnd().length;
  return findings.map((finding) => {
    const { line } = index.position(finding.start);
    const kind = finding.kind ?? finding.message.replace(/\d+/g, "");
    return {
      finding,
      kind,
      place: finding.start >= end ? "end" : places[line - 1]!,
      lineText: index.text(line).trim().slice(0, COMPARED_LENGTH),
    };
  });
}

/** Each old finding accounts for one new one: first at its own place, then on an equal line that has moved. */
function unaccounted(old: Placed[], fresh: Placed[]): Placed[] {
  const keys: ((placed: Placed) => string)[] = [
    ({ place: where, finding }) => `${where} ${finding.message}`,
    ({ place: where, kind }) => `${where} ${kind}`,
    ({ lineText, kind }) => `${lineText} ${kind}`,
  ];
  for (const keyOf of keys) {
    const waiting = new Map<string, Placed[]>();
    for (const placed of old) {
      if (!waiting.has(keyOf(placed))) waiting.set(keyOf(placed), []);
      waiting.get(keyOf(placed))!.push(placed);
    }
    fresh = fresh.filter((placed) => !waiting.get(keyOf(placed))?.pop());
    old = [...waiting.values()].flat();
  }
  return fresh;
}

export interface Judged {
  readonly text: string;
  readonly verdict: Verdict;
}

/** The findings of `after` that `before` does not explain. */
export function introducedFindings(before: Judged, after: Judged): Finding[] {
  const [oldIndex, freshIndex] = [new LineIndex(before.text), new LineIndex(after.text)];
  const places = align(linesOf(oldIndex), linesOf(freshIndex));
  const { findings, horizon } = before.verdict;
  const old = place(findings, before.text, oldIndex, places.old);
  const fresh = unaccounted(old, place(after.verdict.findings, after.text, freshIndex, places.fresh));
  // On a line that did not change, a problem is old if the parser could not see that line before.
  const wasHidden = (line: number): boolean => {
    const [start, end] = [oldIndex.start(line), oldIndex.start(line + 1)];
    if (horizon !== undefined && end > horizon) return true;
    return findings.some((finding) => finding.start < start && finding.end > start);
  };
  return fresh
    .filter(({ place: where }) =>
      where === "end" ? horizon === undefined : typeof where !== "number" || !wasHidden(where),
    )
    .map(({ finding }) => finding);
}
