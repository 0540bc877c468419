import { linesInsideStrings } from "../../language/outline/strings.ts";
import { languageOf } from "../../language/registry.ts";
import { MAX_PARSED_LENGTH } from "../../language/tree-sitter.ts";
import { indentationOf, isBlank } from "../../text/likeness.ts";

/** A line that a patch adds, as the patch has it and as it will land. */
export interface AddedLine {
  readonly written: string;
  fitted: string;
}

/** Takes back the re-indenting of lines inside a string that the patch opens. `lines` is the whole new file. */
export function restoreNewStrings(path: string, lines: readonly (string | AddedLine)[]): void {
  const textOf = (line: string | AddedLine): string => (typeof line === "string" ? line : line.written);
  const whole = lines.map(textOf).join("\n");
  // In a file too large to parse, the new lines alone still show their strings.
  const parsed = whole.length < MAX_PARSED_LENGTH ? lines : lines.filter((line) => typeof line !== "string");
  const inside = linesInsideStrings(path, parsed === lines ? whole : parsed.map(textOf).join("\n"));
  const movesWithKey = languageOf(path)?.checker === "yaml";
  let opener: AddedLine | undefined;
  for (const [index, line] of parsed.entries()) {
    const isInside = inside.has(index + 1);
    if (typeof line === "string") {
      // A string with old lines in it is not new, and what is added to it lines up with them.
      if (!isInside || !isBlank(line)) opener = undefined;
    } else if (!isInside) opener = line;
    else if (opener && !movesWithKey) line.fitted = line.written;
    else if (opener && !isBlank(line.written))
      line.fitted = indentationOf(opener.fitted) + line.written.slice(indentationOf(opener.written).length);
  }
}
