// A template is not yet in its file's language, so no parser of that language can judge it.
import type { Language } from "../registry.ts";
import { blank } from "./bare-code.ts";
import { type Checker, type Complaint, notJudged, type Subject, type Verdict } from "./verdict.ts";

/** As in "{{cookiecutter.name}}/setup.py" and "<%= name %>.js". */
const TEMPLATE_PATH = /\{\{.+\}\}|\{%.+%\}|<%.+%>/;

/** Tags that are code in no language: those of Jinja, EJS, ERB, Handlebars, Go and PHP. */
const PLAIN_TAGS = [
  /\{%[-+]?\s*(?:end)?[a-z]{2,}\b(?:(?!\{%).){0,500}?%\}/,
  /<%[-=_#%]?[\s\w](?:(?!<%)[^]){0,2000}?%>/,
  /\{\{~?(?:[#/>^]\s?[a-z]|!|- |\s*\/\*|\s*(?:end|else)\s*-?(?=\}\})|\s*cookiecutter\.|\s*(?:\w+ )*\.[A-Z](?![\w.]* ?=))[^{}\n]{0,500}\}\}/,
  /<\?(?:=|php\s).{1,500}?\?>/,
];
/** Tags that can also be code, as `{{ a }}` is a set in a set, a nested initialiser, or an object in JSX. */
const LIKELY_TAGS = [
  /(?<!\w=(?=\{\{ ?\w+ ?\}\}[\s/>])|\$)\{\{\{?-?\s*[\w.$(](?:"[^"\n]*"|'[^'\n]*'|[^{};:"'\n]){0,500}\}\}\}?/,
  /@[A-Za-z][\w.-]*@/,
];
/** In data, unlike code, this is no slip of the pen. */
const VARIABLE = /\$\{[\w.:-]+\}/;
const ALL_TAGS = [...PLAIN_TAGS, ...LIKELY_TAGS, VARIABLE];

const anyOf = (patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"), "g");
const TEMPLATE = "is a template";
/** A line with more text beside a tag is generated, and no template. */
const MAX_MARGIN = 500;

function occurrences(text: string, part: string): number {
  return text.split(part).length - 1;
}

/** A lost quote or bracket must not pass as part of a tag, nor lay bare a tag that was inside a string. */
function isWhole(tag: string, start: number, text: string): boolean {
  const before = text
    .slice(Math.max(0, start - MAX_MARGIN), start)
    .split("\n")
    .at(-1)!;
  const [after = ""] = text.slice(start + tag.length, start + tag.length + MAX_MARGIN).split("\n", 1);
  if (before.length === MAX_MARGIN || after.length === MAX_MARGIN) return false;
  const line = before + tag + after;
  if (/^(?:<%|\{%|<\?)/.test(tag) && line.trim() === tag) return true;
  const hasPairedQuotes = ['"', "'"].every((quote) => occurrences(line, quote) % 2 === 0);
  const hasPairedBrackets = ["()", "[]"].every(([open, close]) => occurrences(tag, open!) === occurrences(tag, close!));
  return hasPairedQuotes && (hasPairedBrackets || tag.startsWith("<"));
}

/** The text with `filler` in the place of each tag, and every offset kept. */
function filledIn(text: string, tags: RegExp, filler: string): string {
  return text.replace(tags, (tag, start: number) =>
    isWhole(tag, start, text) ? blank(tag).replaceAll(" ", filler) : tag,
  );
}

/**
 * Tags count only where they are what the parser complains about. Inside a string or a comment, or as valid code, they
 * are not, and then filling them in ends none of its complaints.
 */
function stumblesOverTags(checker: Checker, language: Language, subject: Subject, { complaints }: Verdict): boolean {
  // A tag stands for a value, or for nothing.
  const fillers = [language.holdsNoCode ? "1" : "x", " "];
  const helpsToFill = (tags: RegExp[], isBetter: (left: Complaint[]) => boolean): boolean =>
    fillers.some((filler) => {
      const text = filledIn(subject.text, anyOf(tags), filler);
      return text !== subject.text && isBetter(checker.check([{ ...subject, text }])[0]!.complaints);
    });
  const lacksOne = (left: Complaint[]): boolean =>
    complaints.some((old) => !left.some(({ start, end }) => start === old.start && end === old.end));
  if (language.holdsNoCode) return helpsToFill(ALL_TAGS, lacksOne);
  return helpsToFill(PLAIN_TAGS, lacksOne) || helpsToFill(LIKELY_TAGS, (left) => left.length === 0);
}

function isTemplate(checker: Checker, language: Language, subject: Subject, verdict: Verdict): boolean {
  if (verdict.complaints.length === 0) return false;
  const anyTag = anyOf(ALL_TAGS);
  const tags = subject.text.match(anyTag);
  if (!tags) return false;
  const old = subject.earlier?.();
  const oldTags = new Set(old?.text.match(anyTag));
  // With no new tag, the file is what it was. Its tags may be in a long string that has just lost its quote.
  const hasNewTag = tags.some((tag) => !oldTags.has(tag));
  if (old && !hasNewTag) return isTemplate(checker, language, old, checker.check([old])[0]!);
  return stumblesOverTags(checker, language, subject, verdict);
}

/** A checker that names templates as unchecked. HTML, which most templates are made of, is checked around its tags. */
export function skippingTemplates(checker: Checker, language: Language): Checker {
  const hasTemplatePath = ({ path }: Subject): boolean => TEMPLATE_PATH.test(path);
  return {
    ...checker,
    clearInBackground:
      checker.clearInBackground &&
      (async (subjects) => {
        const clean = await checker.clearInBackground!(subjects);
        return subjects.map((subject, at) => clean[at]! && !hasTemplatePath(subject));
      }),
    check: (subjects) =>
      checker.check(subjects).map((verdict, at) => {
        const subject = subjects[at]!;
        const hasTags = !language.takesTemplateTags && isTemplate(checker, language, subject, verdict);
        return hasTags || hasTemplatePath(subject) ? notJudged(TEMPLATE) : verdict;
      }),
  };
}
