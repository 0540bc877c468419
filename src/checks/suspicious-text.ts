import { type Finding, findingsFor, WHOLE_PROJECT } from "../base/finding.ts";
import { count } from "../base/wording.ts";
import { type Changeset, filePairs } from "../change/changeset.ts";
import type { Entry } from "../change/entry.ts";
import type { Likeness, Version } from "../change/introduced.ts";
import { lineBreakOf } from "../text/lines.ts";
import { quoted } from "../patch/model.ts";

const MAX_WARNINGS = 10;
const SAME_TEXT: Likeness[] = [["place", "message"], ["message"]];
/** A placeholder is a short remark. The bound also keeps the patterns below quick on minified files. */
const MAX_REMARK_LENGTH = 160;
/** One scan of each changed file; only lines that hold one of these are looked at. */
const CLUE = /<{7}|>{7}|\.\.\.|…|nchanged|est of|xisting|mitted|he same|s before|emaining/;
const CONFLICT_MARKER = /^(?:<{7}|>{7})(?: |$)/;
const REMARK = /^(?:\/\/+|#+|\{?\/\*+|\*|<!--|--|;+|%+|[[(<]|(?=\.\.\.|…))(.*)$/;
const ELLIPSIS = /^[\s[(]*(?:\.\.\.|…)(?![\w$([{])|(?:\.\.\.|…)[\s\])*/}>-]*$/;
const LEFT_OUT =
  /\b(?:rest|remaining|remainder|existing|previous|original|other|same|unchanged|omitted|truncated|snip|etc|more)\b/i;
const SAYS_SO = new RegExp(
  [
    String.raw`\brest of (?:the )?(?:\w+ )?(?:code|file|function|method|class|implementation|component|module|config\w*|logic|content)\b`,
    String.raw`\b(?:rest|code|methods|functions|imports|everything else|lines)\b.{0,30}\b(?:unchanged|the same|as before|omitted)\b`,
    String.raw`\bexisting (?:code|implementation|logic|methods|imports) (?:goes |stays )?here\b|\bomitted for brevity\b|^\W*(?:unchanged|same as before|existing code)\W*$`,
  ].join("|"),
  "i",
);

function isPlaceholder(line: string): boolean {
  const remark = REMARK.exec(line)?.[1];
  if (remark === undefined) return false;
  // A bare "..." is Python's own, but inside a comment it stands for something.
  return (
    SAYS_SO.test(remark) ||
    (ELLIPSIS.test(remark) && (LEFT_OUT.test(remark) || (remark !== line && !/\w/.test(remark))))
  );
}

function textIn(entry: Entry): string {
  return entry.kind === "file" && !entry.content.isBinary ? entry.content.text : "";
}

/** The placeholders and conflict markers in a text. Each one's message is its line. */
function suspectsIn(text: string): Version {
  const lines = CLUE.test(text) ? text.split(lineBreakOf(text)) : [];
  const problems = lines.flatMap((line, at) => {
    if (line.length >= MAX_REMARK_LENGTH || !CLUE.test(line)) return [];
    const isSuspect = CONFLICT_MARKER.test(line.trimEnd()) || isPlaceholder(line.trim());
    return isSuspect ? [{ line: at + 1, message: line.trim() }] : [];
  });
  return { text, problems };
}

function codeLinesIn(text: string): Version {
  const lines = text.split(lineBreakOf(text)).map((line, at) => ({ line: at + 1, message: line.trim() }));
  return { text, problems: lines.filter(({ message }) => /\w/.test(message) && !REMARK.test(message)) };
}

async function findingsIn(path: string, old: Entry, after: string): Promise<Finding[]> {
  const found = suspectsIn(after);
  if (found.problems.length === 0) return [];
  const { introduced } = await import("../change/introduced.ts");
  const before = textIn(old);
  const fresh = introduced(suspectsIn(before), found, SAME_TEXT);
  const findings: Finding[] = [];
  const placeholder = fresh.find(({ message }) => !CONFLICT_MARKER.test(message));
  // Seen backwards, the lines that vanish are the ones that the change brings in.
  const vanished = placeholder ? introduced(codeLinesIn(after), codeLinesIn(before), SAME_TEXT).length : 0;
  if (placeholder && vanished > 0) {
    const loss = `the file loses ${count(vanished, "real line")}; if they should stay, write them out or edit around them`;
    const message = `${quoted(placeholder.message)} looks like a placeholder, and ${loss}`;
    findings.push({ code: "placeholder", path, line: placeholder.line, message });
  }
  const marker = fresh.find(({ message }) => CONFLICT_MARKER.test(message));
  if (marker) {
    const message = `the new text holds a conflict marker, ${quoted(marker.message)}; resolve it unless it is meant to be there`;
    findings.push({ code: "conflict-marker", path, line: marker.line, message });
  }
  return findings;
}

/** New text that was probably not meant to land: placeholders in the place of real lines, and conflict markers. */
export async function checkSuspiciousText(changes: Changeset): Promise<Finding[]> {
  const pairs = changes.some(({ from }) => from !== undefined) ? filePairs(changes) : changes;
  const findings: Finding[] = [];
  for (const { path, before, after } of pairs) {
    const isUntouched = before.kind === "file" && after.kind === "file" && before.content === after.content;
    if (!isUntouched) findings.push(...(await findingsIn(path, before, textIn(after))));
  }
  if (findings.length <= MAX_WARNINGS) return findings;
  const more = `and ${findings.length - MAX_WARNINGS} more placeholders or conflict markers`;
  return [...findings.slice(0, MAX_WARNINGS), ...findingsFor("check-incomplete", [WHOLE_PROJECT], more)];
}
