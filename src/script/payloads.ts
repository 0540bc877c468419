import { TxError } from "../base/error.ts";
import { splitLines, withoutEnding } from "../text/lines.ts";

const DEFAULT_MARK = "@@@";
const COMBINED_DIFF_HUNK = /^@@@ -\d.* @@@/;

/** Parts a script from the payloads after its `__PAYLOADS__` line, and adds them to those given some other way. */
export function splitPayloads(
  source: string,
  given: Readonly<Record<string, string>> = {},
): { code: string; payloads: Record<string, string> } {
  const payloads: Record<string, string> = Object.assign(Object.create(null), given);
  const divider = /(?<=^|\n)__PAYLOADS__(?:[ \t]+(\S+))?[ \t]*(?:\r?\n|$)/.exec(source);
  if (!divider) return { code: source, payloads };
  const mark = divider[1] ?? DEFAULT_MARK;
  let name: string | undefined;
  for (const line of splitLines(source.slice(divider.index + divider[0].length), "\n")) {
    const header =
      line.startsWith(`${mark} `) && !COMBINED_DIFF_HUNK.test(line)
        ? withoutEnding(line).slice(mark.length).trim()
        : "";
    if (header !== "") {
      if (header in payloads)
        throw new TxError(
          "SCRIPT",
          `there are two payloads named "${header}"`,
          `Rename one. If a payload holds lines that start with ${mark}, choose another mark: __PAYLOADS__ %%%`,
        );
      payloads[(name = header)] = "";
    } else if (name !== undefined) payloads[name] += line;
    else if (line.trim() !== "")
      throw new TxError(
        "SCRIPT",
        "the text after __PAYLOADS__ has no name",
        `Start each payload with a line "${mark} name".`,
      );
  }
  return { code: source.slice(0, divider.index), payloads };
}
