import { TxError } from "../base/error.ts";
import { count, shortList } from "../base/wording.ts";
import { noMatch } from "../stage/misses.ts";
import type { Stage, TextFile } from "../stage/stage.ts";
import { indentationOf, isBlank } from "../text/likeness.ts";
import { LineIndex } from "../text/lines.ts";
import type { Unplaced } from "./place/anchoring.ts";
import { wantedLines, withoutCr } from "./place/candidates.ts";
import { type Hunk, newLines, type PatchFormat, quoted } from "./model.ts";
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

const CHOOSING_HINTS: Record<PatchFormat, string> = {
  v4a: "Add unchanged lines around the change until it is unique, or put the enclosing function's or section's first line after the @@.",
  unified:
    "Add unchanged lines around the change until it is unique, or give its exact line and counts in the @@ header.",
  git: "Add unchanged lines around the change until it is unique, or give its exact line and counts in the @@ header.",
  "search-replace": "Add neighbouring lines to both halves of the block until SEARCH is unique.",
};

export function failureOf(error: TxError): Failure {
  return { summary: error.message.split("\n")[0]!, explain: () => error };
}

function lineList(starts: readonly number[]): string {
  const named = starts
    .slice(0, LINES_NAMED)
    .map((start) => start + 1)
    .join(", ");
  return `${starts.length === 1 ? "line" : "lines"} ${named}${starts.length > LINES_NAMED ? ` and ${starts.length - LINES_NAMED} more` : ""}`;
}

/** What stands above each of the first places, so that one can be chosen without reading the file. */
function surroundings(text: string, starts: readonly number[]): string {
  const index = new LineIndex(text);
  return starts
    .map((start) => {
      const above = Array.from({ length: Math.min(start, LINES_LOOKED_BACK) }, (_, back) => index.text(start - back));
      const depth = indentationOf(index.text(start + 1)).length;
      const enclosing = above
        .slice(1)
        .find(
          (line) => !isBlank(line) && indentationOf(line).length < Math.min(depth, indentationOf(above[0]!).length),
        );
      return `\n  ${start + 1}: ${start === 0 ? "at the top" : `after ${quoted(above[0]!.trim())}`}${enclosing ? `, in ${quoted(enclosing.trim())}` : ""}`;
    })
    .join("");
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
  switch (why.kind) {
    case "text":
      return missing(name, wantedLines(hunk).join("\n"), newLines(hunk).map(withoutCr).join("\n"));
    case "anchor":
      return missing(
        `the @@ anchor ${quoted(why.anchor)} of ${name}${hunk.anchors!.length > 1 ? " (each anchor must stand below the one before)" : ""}`,
        why.anchor,
      );
    case "elsewhere":
      return plain(
        "NO_MATCH",
        `matches at ${lineList(why.starts)}, but not ${why.wanted}`,
        "If that is the place, leave out the anchor or the *** End of File.",
      );
    case "overlap":
      return plain(
        "COLLISION",
        `changes line ${why.line + 1}, which another one changes too`,
        "Join the two into one.",
      );
    case "depth":
      return plain(
        "AMBIGUOUS",
        `matches at line ${why.line + 1} with other indentation, which leaves the depth of its new lines open`,
        "Indent the lines as the file does.",
      );
    case "ambiguous": {
      if (why.starts.length === 0) {
        return plain(
          "AMBIGUOUS",
          "only adds lines, and nothing reliable says where",
          "Add an unchanged line above or below the new ones.",
        );
      }
      const summary = `${file.path}: ${name} fits ${count(why.starts.length, "place")} equally well: ${lineList(why.starts)}`;
      const hint =
        CHOOSING_HINTS[format] +
        (hunk.heading === undefined ? "" : ` The line number and ${quoted(hunk.heading)} must name the same place.`);
      const first = why.starts.slice(0, PLACES_DESCRIBED);
      return { summary, explain: () => new TxError("AMBIGUOUS", summary + surroundings(file.text, first), hint) };
    }
  }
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
