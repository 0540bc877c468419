import { TxError } from "../base/error.ts";
import { count, shortList } from "../base/wording.ts";
import { noMatch } from "../stage/misses.ts";
import type { Stage, TextFile } from "../stage/stage.ts";
import { indentationOf, isBlank } from "../text/likeness.ts";
import { LineIndex } from "../text/lines.ts";
import type { Unplaced } from "./place/anchoring.ts";
import { wantedLines } from "./place/candidates.ts";
import { type Hunk, newLines, type PatchFormat, quoted, withoutCr } from "./model.ts";
import type { Refusal } from "./place/rewrite.ts";

export interface Failure {
  /** One line, for when there are too many to explain. */
  readonly summary: string;
  /** Looking for the nearest text takes time, so it waits until the failure is shown. */
  readonly explain: () => TxError;
}

const EXPLAINED = 5;
const LISTED = 30;
const LINES_NAMED = 8;
const PLACES_DESCRIBED = 4;
const LINES_LOOKED_BACK = 200;

const DIFF_HINT =
  "Add unchanged lines around the change until it is unique, or give its exact line and counts in the @@ header.";
const CHOOSING_HINTS: Record<PatchFormat, string> = {
  v4a: "Add unchanged lines around the change until it is unique, or put the enclosing function's or section's first line after the @@.",
  unified: DIFF_HINT,
  git: DIFF_HINT,
  "search-replace": "Add neighbouring lines to both halves of the block until SEARCH is unique.",
};

export function failureOf(error: TxError): Failure {
  return { summary: error.message.split("\n")[0]!, explain: () => error };
}

function lineList(starts: readonly number[]): string {
  const numbers = starts.map((start) => String(start + 1));
  return `${starts.length === 1 ? "line" : "lines"} ${shortList(numbers, LINES_NAMED)}`;
}

/** What stands above a place, so that it can be chosen without reading the file. */
function describePlace(index: LineIndex, start: number): string {
  if (start === 0) return "at the top";
  const [previous, ...above] = Array.from({ length: Math.min(start, LINES_LOOKED_BACK) }, (_, back) =>
    index.text(start - back),
  );
  const depth = Math.min(indentationOf(index.text(start + 1)).length, indentationOf(previous!).length);
  const enclosing = above.find((line) => !isBlank(line) && indentationOf(line).length < depth);
  return `after ${quoted(previous!.trim())}${enclosing ? `, in ${quoted(enclosing.trim())}` : ""}`;
}

function ambiguity(file: TextFile, subject: string, starts: readonly number[], hint: string): Failure {
  const summary = `${file.path}: ${subject} fits ${count(starts.length, "place")} equally well: ${lineList(starts)}`;
  const explain = (): TxError => {
    const index = new LineIndex(file.text);
    const places = starts.slice(0, PLACES_DESCRIBED).map((start) => `\n  ${start + 1}: ${describePlace(index, start)}`);
    return new TxError("AMBIGUOUS", summary + places.join(""), hint);
  };
  return { summary, explain };
}

export function hunkFailure(
  stage: Stage,
  file: TextFile,
  format: PatchFormat,
  hunk: Hunk,
  why: Unplaced | Refusal,
): Failure {
  const name = `the ${format === "search-replace" ? "block" : "hunk"} at patch line ${hunk.at}`;
  const plain = (code: TxError["code"], cause: string, hint: string): Failure =>
    failureOf(new TxError(code, `${file.path}: ${name} ${cause}`, hint));
  const missing = (subject: string, pattern: string, replacement?: string): Failure => ({
    summary: `${file.path}: no match for ${subject}`,
    explain: () => noMatch(stage, file, { pattern, replacement, subject, wholeLines: true }),
  });
  if (why.kind === "text") return missing(name, wantedLines(hunk).join("\n"), newLines(hunk).map(withoutCr).join("\n"));
  if (why.kind === "anchor") {
    const order = hunk.anchors!.length > 1 ? " (each anchor must stand below the one before)" : "";
    return missing(`the @@ anchor ${quoted(why.anchor)} of ${name}${order}`, why.anchor);
  }
  if (why.kind === "elsewhere") {
    const cause = `matches at ${lineList(why.starts)}, but not ${why.wanted}`;
    return plain("NO_MATCH", cause, "If that is the place, leave out the anchor or the *** End of File.");
  }
  if (why.kind === "overlap")
    return plain("COLLISION", `changes line ${why.line + 1}, which another one changes too`, "Join the two into one.");
  if (why.kind === "depth") {
    const cause = `matches at line ${why.line + 1} with other indentation, which leaves the depth of its new lines open`;
    return plain("AMBIGUOUS", cause, "Indent the lines as the file does.");
  }
  if (why.starts.length === 0) {
    const cause = "only adds lines, and nothing reliable says where";
    return plain("AMBIGUOUS", cause, "Add an unchanged line above or below the new ones.");
  }
  const heading =
    hunk.heading === undefined ? "" : ` The line number and ${quoted(hunk.heading)} must name the same place.`;
  return ambiguity(file, name, why.starts, CHOOSING_HINTS[format] + heading);
}

/** Every failure of a patch as one error, with the code of the first. */
export function combined(failures: readonly Failure[], paths: readonly string[], someWouldApply: boolean): TxError {
  const errors = failures.slice(0, EXPLAINED).map(({ explain }) => explain());
  const listed = failures.slice(EXPLAINED, LISTED).map(({ summary }) => summary);
  const unlisted = failures.length > LISTED ? [`and ${failures.length - LISTED} more, in ${shortList(paths)}`] : [];
  const heading = failures.length > 1 ? [`${failures.length} parts of the patch failed:`] : [];
  const hints = new Set(errors.map(({ hint }) => hint));
  if (someWouldApply)
    hints.add("Nothing was staged: send the whole patch again, or pass --skip-failed to take the other files now.");
  return new TxError(
    errors[0]!.code,
    [...heading, ...errors.map(({ message }) => message), ...listed, ...unlisted].join("\n"),
    [...hints].join(" "),
    { paths: [...paths] },
  );
}
