// Checks the scripts of a Vue, Svelte or Astro component. Its markup and styles are not checked.
import { type Checker, type Complaint, complaintAt, type Subject, TOO_DEEP, type Verdict } from "../gate/verdict.ts";
import { MAX_PARSED_LENGTH } from "../tree-sitter.ts";
import { checkJob } from "./check.ts";
import { type ComponentScript, scriptsIn } from "./component-scripts.ts";
import { runJob, type Script } from "./oxc.ts";

/** A script may export what another one declares, and Astro's front matter is a function's body, which may return. */
const ALLOWED = /^Export '.*' is not defined|'return' statement can only be used within a function/;
const OPENING_TAG = /^<script(?![\w-])(?:"[^"]*"|[^">])*(?<!\/)>/gm;

function attributeOf({ attributes = "" }: ComponentScript, name: string): string | undefined {
  return new RegExp(String.raw`\s${name}\s*=\s*["']?([^\s"']*)`).exec(attributes)?.[1];
}

/** False for a script in another language, and for a tag that may be text in a string of the markup. */
function isJavaScript(script: ComponentScript, text: string): boolean {
  if (script.attributes === undefined) return true;
  const tagStart = text.lastIndexOf("<script", script.start - 1);
  const beforeTag = text.slice(text.lastIndexOf("\n", tagStart) + 1, tagStart);
  const isQuoted = /["'`]/.test(beforeTag) || /`\s*$/.test(text.slice(Math.max(0, tagStart - 80), tagStart));
  const hasLanguage = /^(?:[jt]sx?|javascript|typescript)$/.test(attributeOf(script, "lang") ?? "js");
  const hasType = /^module$|(?:java|type)script$/.test(attributeOf(script, "type") ?? "module");
  // A ">" inside an attribute's expression is not the end of the tag.
  const isCutShort = script.attributes.split("{").length > script.attributes.split("}").length;
  return hasLanguage && hasType && !isQuoted && !isCutShort;
}

/** A project's settings can make any script TypeScript, so all are read as that. */
function toScript(script: ComponentScript, text: string): Script {
  const hasJsx = attributeOf(script, "lang")?.endsWith("x");
  const dialects = hasJsx ? (["tsx"] as const) : (["ts", "tsx"] as const);
  return {
    text: text.slice(script.start, script.end),
    readings: dialects.map((lang) => ({ lang, sourceType: "module", showSemanticErrors: true })),
  };
}

function findUnclosedTag(text: string): Complaint[] {
  const lastEnd = Math.max(text.lastIndexOf("</script"), text.lastIndexOf("-->"));
  const unclosed = [...text.matchAll(OPENING_TAG)].find(({ index }) => index > lastEnd);
  return unclosed ? [complaintAt(unclosed.index, '"<script>" is never closed')] : [];
}

/** Each script is parsed alone, since two of them may declare the same name. */
function judge({ path, text }: Subject): Verdict {
  const scripts = scriptsIn(path, text).filter((script) => isJavaScript(script, text));
  const toParse = scripts.map((script) => toScript(script, text));
  const whole: Verdict = { complaints: [] };
  for (const [at, verdict] of runJob(checkJob, toParse).entries()) {
    if (!verdict) return TOO_DEEP;
    const offset = scripts[at]!.start;
    for (const { start, message } of verdict.complaints)
      if (!ALLOWED.test(message)) whole.complaints.push(complaintAt(offset + start, message));
    if (verdict.horizon !== undefined) whole.horizon ??= offset + verdict.horizon;
  }
  whole.complaints.push(...findUnclosedTag(text));
  return whole;
}

export const componentChecker: Checker = { maxLength: MAX_PARSED_LENGTH, check: (subjects) => subjects.map(judge) };
