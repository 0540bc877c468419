import { TxError } from "../../base/error.ts";
import { printable, shortList } from "../../base/wording.ts";
import type { Stage, TextFile } from "../../stage/stage.ts";
import { countAtMost, endingNear, lineBreakOf, LineIndex } from "../../text/lines.ts";
import type { Span, Splice } from "../../text/splice.ts";
import type { Files } from "../../tree/glob.ts";
import { isComment, kindOf, parseCode, spanOf, stringSpans, type SyntaxNode } from "./languages.ts";
import { indentAt, lineStart, Passage } from "./passage.ts";
import { mayComeApart, tornUnits } from "./precedence.ts";
import type { Query } from "./query.ts";
import { describeMatch, type FileMatches, type Found, Search } from "./search.ts";
import { type Site, Template } from "./template.ts";
import type { CodeOptions, CodePattern, CodeReplacement } from "./types.ts";

/** A match that has been rewritten, with those inside it. */
interface Rewritten extends Span {
  readonly found: Found;
  readonly passage: Passage;
  readonly count: number;
}

/** What the files of one call share. */
interface Job {
  readonly stage: Stage;
  readonly query: Query;
  readonly replacement: CodeReplacement;
  templateOf(source: string): Template;
  /** Places where a rewrite dropped something that the pattern does not mention. */
  readonly losses: string[];
  /** Places where the new code groups otherwise than the template reads. */
  readonly regrouped: Set<string>;
}

const HOLDS_STATEMENTS =
  /^(?:program|module|source_file|translation_unit|compound_statement|statement_list|switch_case|switch_default|.*block|class_body)$/;
const contains = (outer: Span, inner: Span): boolean => outer.start <= inner.start && inner.end <= outer.end;

/** Rewrites one file's matches, inner ones first, so that each outer one carries their results in its variables. */
class FileRewrite {
  readonly #job: Job;
  readonly #source: FileMatches;
  readonly #text: string;
  readonly #lineBreak: "\n" | "\r";
  readonly #usesTabs: boolean;
  #lineIndex: LineIndex | undefined;

  constructor(job: Job, source: FileMatches) {
    this.#job = job;
    this.#source = source;
    this.#text = source.file.text;
    this.#lineBreak = lineBreakOf(this.#text);
    this.#usesTabs = /^\t/m.test(this.#text) && !/^ {2,}[^ *]/m.test(this.#text);
  }

  get #lines(): LineIndex {
    return (this.#lineIndex ??= new LineIndex(this.#text));
  }

  run(): { splices: Splice[]; count: number } {
    const outermost: Rewritten[] = [];
    const open: { found: Found; inner: Rewritten[] }[] = [];
    const close = (): void => {
      const { found, inner } = open.pop()!;
      const rewritten = this.#rewrite(found, inner);
      const siblings = open.at(-1)?.inner ?? outermost;
      for (const result of rewritten ? [rewritten] : inner) siblings.push(result);
    };
    for (const found of this.#source.matches.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
      while (open.length > 0 && !contains(open.at(-1)!.found, found)) close();
      open.push({ found, inner: [] });
    }
    while (open.length > 0) close();
    this.#noteRegrouping(outermost);
    const splices = outermost.map(({ start, end, passage }) => ({ start, end, text: passage.text, verbatim: true }));
    return { splices, count: outermost.reduce((sum, { count }) => sum + count, 0) };
  }

  #rewrite(found: Found, inner: readonly Rewritten[]): Rewritten | undefined {
    const carried = new Set<Rewritten>();
    const taken: Span[] = [];
    const site = this.#siteOf(found, inner, carried, taken);
    const { replacement, templateOf } = this.#job;
    const passage =
      typeof replacement === "string" ? templateOf(replacement).fill(site) : this.#call(replacement, site);
    if (!passage) return undefined;
    if (typeof replacement === "string" && passage.text !== "") this.#noteLosses(site, taken);
    if (mayComeApart(passage.text, found.node)) passage.markUnit(0, site.where);
    const count = [...carried].reduce((sum, result) => sum + result.count, 1);
    if (passage.text === "") return { ...this.#removal(found), found, passage, count };
    // The pattern left the statement's semicolon out, and the replacement brings its own.
    const isDoubled =
      passage.text.endsWith(";") &&
      this.#text[found.end] === ";" &&
      this.#text[found.end - 1] !== ";" &&
      statementOf(found) !== undefined;
    return { start: found.start, end: found.end + (isDoubled ? 1 : 0), found, passage, count };
  }

  #siteOf(found: Found, inner: readonly Rewritten[], carried: Set<Rewritten>, taken: Span[]): Site {
    const text = this.#text;
    const { language, file } = this.#source;
    const starts = inner.map((result) => result.found.start);
    let strings: Span[] | undefined;
    const original = (start: number, end: number): Passage | string => {
      const piece = text.slice(start, Math.max(start, end));
      if (!/[\r\n]/.test(piece)) return piece;
      const span = { start, end };
      if (!contains(found, span)) return Passage.of(text, stringSpans(language, found.node.getRoot().root()), span);
      return Passage.of(text, (strings ??= stringSpans(language, found.node)), span);
    };
    return {
      found,
      language,
      text,
      usesTabs: this.#usesTabs,
      ending: endingNear(text, this.#lines.start(this.#lines.position(found.start).line + 1) - 1, this.#lineBreak),
      where: () => `${printable(file.path)}:${this.#lines.position(found.start).line}`,
      indentAt: (offset) => indentAt(text, this.#lines.start(this.#lines.position(offset).line)),
      take: (span) => {
        taken.push(span);
        const passage = new Passage();
        let done = span.start;
        for (let at = countAtMost(starts, span.start - 1); at < inner.length && starts[at]! < span.end; at++) {
          const result = inner[at]!;
          if (!contains(span, result.found)) continue;
          carried.add(result);
          passage.append(original(done, result.start)).append(result.passage);
          // A removed first line leaves the next one at the start of the span, where it has no indentation of its own.
          done =
            result.end + (passage.text === "" && result.start < span.start ? indentAt(text, result.end).length : 0);
        }
        passage.append(original(done, span.end));
        if (done > span.end && inner.at(countAtMost(starts, span.end) - 1)?.passage.text === "")
          passage.text = passage.text.trimEnd();
        return passage;
      },
    };
  }

  #call(replace: Exclude<CodeReplacement, string>, site: Site): Passage | undefined {
    const { stage, templateOf } = this.#job;
    const match = describeMatch(
      stage.scriptPath(this.#source.file.file),
      this.#lines,
      site.found,
      (span) => site.take(span).text,
    );
    let filled: Passage | undefined;
    const result: unknown = replace({ ...match, fill: (template) => (filled = templateOf(template).fill(site)).text });
    if (result === null || result === undefined) return undefined;
    if (typeof result !== "string") {
      throw new TxError(
        "SCRIPT",
        `the replacement function returned ${result instanceof Promise ? "a promise" : `a ${typeof result}`} at ${site.where()}`,
        "Return a string, or null to leave the match alone. The function cannot be async.",
      );
    }
    if (result === filled?.text && filled.units.length > 0) return filled;
    if (!/[\r\n]/.test(result)) return Passage.of(result);
    // New lines take the file's ending. Where the match itself has bare LFs, they may have come from it, so they stay.
    const text = site.ending === "\n" || /(?<!\r)\n/.test(match.text) ? result : result.replace(/\r?\n/g, site.ending);
    return Passage.of(text, stringSpans(site.language, parseCode(site.language, text)));
  }

  /** A statement that is replaced by nothing goes with its semicolon, and with its lines when it has them to itself. */
  #removal(found: Found): Span {
    const statement = statementOf(found);
    const parent = statement?.parent();
    if (!statement || !parent || !HOLDS_STATEMENTS.test(kindOf(parent))) return found;
    const end = found.end + (this.#text[found.end] === ";" && spanOf(statement).end > found.end ? 1 : 0);
    const start = lineStart(this.#text, found.start);
    const rest = end + indentAt(this.#text, end).length;
    const ending = /^(?:\r\n?|\n|$)/.exec(this.#text.slice(rest, rest + 2))?.[0];
    const isAlone = ending !== undefined && start + indentAt(this.#text, start).length === found.start;
    return isAlone ? { start, end: rest + ending.length } : { start: found.start, end };
  }

  #noteRegrouping(results: readonly Rewritten[]): void {
    if (results.every(({ passage }) => passage.units.length === 0)) return;
    const whole = new Passage();
    let done = 0;
    for (const { start, end, passage } of results) {
      whole.append(this.#text.slice(done, start)).append(passage);
      done = end;
    }
    for (const { where } of tornUnits(this.#source.language, whole.append(this.#text.slice(done))))
      this.#job.regrouped.add(where());
  }

  /** ast-grep passes over comments and small words such as `static`, and a template cannot put them back. */
  #noteLosses(site: Site, taken: readonly Span[]): void {
    const { code } = this.#job.query;
    if (code === undefined) return;
    const { found } = site;
    const pieces: string[] = [];
    let done = found.start;
    for (const { start, end } of [...found.captures.values(), ...taken]
      .filter((span) => contains(found, span))
      .sort((a, b) => a.start - b.start)) {
      pieces.push(this.#text.slice(done, Math.max(done, start)));
      done = Math.max(done, end);
    }
    const rest = [...pieces, this.#text.slice(done, found.end)].join(" ");
    // A nameless variable stands for text that is meant to go.
    if (/\$_|\$\$\$(?![A-Z])/.test(code)) return;
    const lost = rest.match(/\/[/*]|\w+|[^\s\w,;]/g)?.find((token) => !code.includes(token));
    if (lost === undefined) return;
    const hasComment = /^(?:\/[/*]|#)$/.test(lost) || found.node.children().some(isComment);
    this.#job.losses.push(`${site.where()} (${hasComment ? "a comment" : lost})`);
  }
}

/** The statement that consists of this match and perhaps a semicolon. */
function statementOf({ node, start, end }: Found): SyntaxNode | undefined {
  const parent = node.parent();
  const statement = parent && kindOf(parent) === "expression_statement" ? parent : node;
  const span = spanOf(statement);
  const above = statement.parent();
  const isStatement = statement !== node || (above !== null && HOLDS_STATEMENTS.test(kindOf(above)));
  return isStatement && span.start === start && span.end <= end + 1 && !kindOf(above ?? node).startsWith("for")
    ? statement
    : undefined;
}

/** Stages the replacement of every match, or nothing, and returns how many were replaced. */
export function rewrite(
  stage: Stage,
  files: Files,
  pattern: CodePattern,
  replacement: CodeReplacement,
  options?: CodeOptions,
): number {
  if (typeof replacement !== "string" && typeof replacement !== "function") {
    throw new TxError(
      "SCRIPT",
      "the replacement must be a string or a function",
      'For example tx.rewrite("src/**/*.ts", "old($A)", "fresh($A)").',
    );
  }
  const search = new Search(stage, files, pattern, options);
  const templates = new Map<string, Template>();
  const templateOf = (source: string): Template =>
    templates.get(source) ?? templates.set(source, new Template(source, search.query)).get(source)!;
  if (typeof replacement === "string") templateOf(replacement);
  const job: Job = { stage, query: search.query, replacement, templateOf, losses: [], regrouped: new Set() };
  const edits: { file: TextFile; splices: Splice[]; count: number }[] = [];
  for (const matches of search.run()) edits.push({ file: matches.file, ...new FileRewrite(job, matches).run() });
  if (edits.length === 0) throw search.noMatch();
  stage.overlay.atomically(() => {
    for (const { file, splices } of edits) {
      if (stage.overlay.entry(file.file) !== file.entry) {
        const hint = "Edit that file after tx.rewrite returns, not in its function.";
        throw new TxError("COLLISION", `${printable(file.path)} was changed while tx.rewrite was working on it`, hint);
      }
      stage.splice(file, splices);
    }
  });
  if (job.losses.length > 0)
    stage.note(`tx.rewrite dropped text that ${search.query.shown} does not mention: ${shortList(job.losses)}`);
  if (job.regrouped.size > 0) {
    stage.note(
      `tx.rewrite changed how operators group at ${shortList([...job.regrouped])}: put parentheses around the variable or the whole replacement`,
    );
  }
  return edits.reduce((sum, { count }) => sum + count, 0);
}
