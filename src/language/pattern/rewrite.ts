import { TxError } from "../../base/error.ts";
import { printable, shortList } from "../../base/wording.ts";
import type { Stage, TextFile } from "../../stage/stage.ts";
import { countAtMost, endingNear, lineBreakOf, LineIndex } from "../../text/lines.ts";
import { applySplices, type Span, type Splice } from "../../text/splice.ts";
import type { Files } from "../../tree/glob.ts";
import { isComment, stringsInFragment, stringSpans } from "./languages.ts";
import { indentAt, Passage } from "./passage.ts";
import type { Query } from "./query.ts";
import { Removals } from "./removal.ts";
import { type Insertion, repairsFor } from "./repairs.ts";
import { isSurelyHarmless, roleOfMatch, statementOf } from "./roles.ts";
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
  /** Places where the new code could not be shown to read as the template does. */
  readonly doubts: Set<string>;
}

const contains = (outer: Span, inner: Span): boolean => outer.start <= inner.start && inner.end <= outer.end;

/** Rewrites one file's matches, inner ones first, so that each outer one carries their results in its variables. */
class FileRewrite {
  readonly #job: Job;
  readonly #source: FileMatches;
  readonly #text: string;
  readonly #lineBreak: "\n" | "\r";
  readonly #usesTabs: boolean;
  readonly #removals: Removals;
  #lineIndex: LineIndex | undefined;

  constructor(job: Job, source: FileMatches) {
    this.#job = job;
    this.#source = source;
    this.#text = source.file.text;
    this.#removals = new Removals(source.language, this.#text);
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
    const splices = this.#splicesFor(outermost);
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
    const count = [...carried].reduce((sum, result) => sum + result.count, 1);
    if (passage.text === "") return { ...this.#removals.remove(site), found, count };
    const filled = this.#removals.withFiller(site, passage);
    const isHarmless = isSurelyHarmless(this.#text, found, filled.text);
    const role = isHarmless ? undefined : roleOfMatch(site.language, found);
    if (role) filled.markUnit(0, { role, isMatch: true, where: site.where });
    // The pattern left the statement's semicolon out, and the replacement brings its own.
    const isDoubled =
      passage.text.endsWith(";") &&
      this.#text[found.end] === ";" &&
      this.#text[found.end - 1] !== ";" &&
      statementOf(site.language, found) !== undefined;
    return { start: found.start, end: found.end + (isDoubled ? 1 : 0), found, passage: filled, count };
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
    return Passage.of(text, stringsInFragment(site.language, text));
  }

  /** The file is parsed again only if some result may not fit its place. */
  #splicesFor(results: readonly Rewritten[]): Splice[] {
    if (results.every(({ passage }) => passage.units.length === 0))
      return results.map(({ start, end, passage }) => ({ start, end, text: passage.text, verbatim: true }));
    const whole = new Passage();
    let done = 0;
    for (const { start, end, passage } of results) {
      whole.append(this.#text.slice(done, Math.max(done, start))).append(passage);
      done = end;
    }
    whole.append(this.#text.slice(done));
    const { insertions, doubts } = repairsFor(this.#source.language, whole, this.#lineBreak);
    for (const unit of doubts) this.#job.doubts.add(unit.where());
    return splicesWith(results, insertions);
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

/** The results as splices of the old text, with the insertions, which address the new text, worked in. */
function splicesWith(results: readonly Rewritten[], insertions: readonly Insertion[]): Splice[] {
  const splices: Splice[] = [];
  let shift = 0;
  let next = 0;
  const takeUpTo = (end: number): Splice[] => {
    const first = next;
    while (next < insertions.length && insertions[next]!.at <= end) next++;
    return insertions.slice(first, next).map(({ at, text }) => ({ start: at, end: at, text, verbatim: true }));
  };
  const moved = (by: number) => (splice: Splice) => ({ ...splice, start: splice.start - by, end: splice.end - by });
  for (const { start, end, passage } of results) {
    const newStart = start + shift;
    splices.push(...takeUpTo(newStart - 1).map(moved(shift)));
    const inside = takeUpTo(newStart + passage.text.length).map(moved(newStart));
    splices.push({ start, end, text: applySplices(passage.text, inside, ""), verbatim: true });
    shift += passage.text.length - (end - start);
  }
  return [...splices, ...takeUpTo(Infinity).map(moved(shift))];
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
  const job: Job = { stage, query: search.query, replacement, templateOf, losses: [], doubts: new Set() };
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
  if (job.doubts.size > 0)
    stage.note(
      `tx.rewrite could not confirm that the new code groups as the template reads at ${shortList([...job.doubts])}`,
    );
  return edits.reduce((sum, { count }) => sum + count, 0);
}
