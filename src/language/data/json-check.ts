import { type ParseErrorCode, printParseErrorCode, visit } from "jsonc-parser";
import {
  type Checker,
  type Complaint,
  complaintAt,
  horizonOf,
  MAX_COMPLAINTS,
  oneByOne,
  type Subject,
  type Verdict,
} from "../gate/verdict.ts";
import { newDuplicates } from "./json-duplicates.ts";

const MAX_LENGTH = 16 * 1024 * 1024;

/** Files whose readers take comments and trailing commas. */
const WITH_COMMENTS = new RegExp(
  [
    String.raw`\.(jsonc|code-workspace|code-snippets|sublime-\w+)$`,
    String.raw`(^|/)(\.vscode|\.devcontainer|\.zed|\.cursor|Code/User|zed)/(.*/)?[^/]+\.json$`,
    String.raw`(^|[/.])([tj]sconfig|appsettings|\.?eslintrc|\.?babelrc|\.?oxlintrc|\.?oxfmtrc|api-extractor)([.-][^/]*)?\.json$|(^|/)tsconfigs?/(?!package)[^/]+\.json$`,
    String.raw`(^|/)\.?(txedit|devcontainer|deno|turbo|nx|project|rush|biome|tslint|typedoc|tsdoc|cspell|markdownlint|pyrightconfig|wrangler|opencode)\.json$`,
    String.raw`(^|/)(launchSettings|language-configuration|renovate|angular|babel\.config|\.mocharc|[^/]*-(color|icon)-theme)\.json$`,
    String.raw`(^|/)(\.(babelrc|jshintrc|swcrc)|bun\.lock)$`,
  ].join("|"),
  "i",
);
/** Files whose readers are known to refuse comments, whatever the file holds now. */
const STRICT = /(^|\/)(package|package-lock|composer)\.json$/;

const MESSAGES: Record<string, string> = {
  InvalidCommentToken: "comments are not allowed in this JSON file",
  PropertyNameExpected: "expected a key in double quotes (is there a trailing comma?)",
  ValueExpected: "expected a value",
  InvalidSymbol: "unexpected text (keys and strings need double quotes)",
  EndOfFileExpected: "unexpected text after the end of the value",
};

function isStrictJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

function findErrors(text: string, isLenient: boolean): Complaint[] {
  const complaints: Complaint[] = [];
  // Throwing is the only way to stop the parser.
  const enough = new Error("enough complaints");
  const onError = (error: ParseErrorCode, offset: number): void => {
    if (offset === complaints.at(-1)?.start) return;
    const code = printParseErrorCode(error);
    complaints.push(complaintAt(offset, MESSAGES[code] ?? code.replace(/\B[A-Z]/g, " $&").toLowerCase()));
    if (complaints.length === MAX_COMPLAINTS) throw enough;
  };
  try {
    const dialect = { disallowComments: !isLenient, allowTrailingComma: isLenient, allowEmptyContent: isLenient };
    visit(text, { onError }, dialect);
  } catch (error) {
    if (error !== enough) throw error;
  }
  return complaints;
}

/** A file that had comments before evidently has a reader that takes them. */
function allowsComments({ path, earlier }: Subject): boolean {
  if (STRICT.test(path)) return false;
  if (WITH_COMMENTS.test(path)) return true;
  const old = earlier?.();
  return (
    old?.path === path &&
    /\/[/*]/.test(old.text) &&
    findErrors(old.text, true).length === 0 &&
    findErrors(old.text, false).some(({ message }) => message === MESSAGES.InvalidCommentToken)
  );
}

/** In a broken text, it is unclear which object a key belongs to. */
function withDuplicates(subject: Subject, complaints: Complaint[]): Verdict {
  if (complaints.length > 0) return { complaints, horizon: horizonOf(complaints) };
  return { complaints, duplicates: newDuplicates(subject) };
}

function judge(subject: Subject): Verdict {
  const complaints = isStrictJson(subject.text) ? [] : findErrors(subject.text, allowsComments(subject));
  return withDuplicates(subject, complaints);
}

function judgeLines(subject: Subject): Verdict {
  const complaints: Complaint[] = [];
  for (const { 0: line, index } of subject.text.matchAll(/[^\n]+/g)) {
    if (line.trim() === "" || isStrictJson(line)) continue;
    if (complaints.push(complaintAt(index, "this line is not one whole JSON value")) === MAX_COMPLAINTS) break;
  }
  return withDuplicates(subject, complaints);
}

export const jsonChecker: Checker = { maxLength: MAX_LENGTH, echoes: true, check: oneByOne(judge) };
export const jsonLinesChecker: Checker = { maxLength: MAX_LENGTH, check: oneByOne(judgeLines) };
