// The changes to one file, gathered so that removals leave no stray commas or blank lines.
import type { ts as TS } from "ts-morph";
import type { Span, Splice } from "../../../../text/splice.ts";
import type { ParsedModule } from "./parsed-module.ts";
import { extentOf, isDirective, spanOf, ts } from "./syntax.ts";

/** A line that begins so would continue the statement above it, unless a semicolon ends that. */
const CONTINUES = /^[[(`+\-/<]/;
const BLANK_LINES = /(?:[ \t]*\r?\n)*/y;
const ENDS_IN_BLANK_LINE = /(?:^|\n[ \t\r]*\n)$/;

/** At one offset, whole lines go in above a word such as `export`. */
function inOrder(a: Splice, b: Splice): number {
  return a.start - b.start || a.end - b.end || Number(b.text.endsWith("\n")) - Number(a.text.endsWith("\n"));
}

export class FileEdit {
  readonly module: ParsedModule;
  readonly #text: string;
  readonly #splices: Splice[] = [];
  readonly #removedLines: Span[] = [];

  constructor(module: ParsedModule) {
    this.module = module;
    this.#text = module.opened.text;
  }

  replace({ start, end }: Span, text: string): void {
    this.#splices.push({ start, end, text });
  }

  insert(offset: number, text: string): void {
    this.replace({ start: offset, end: offset }, text);
  }

  lineStart(offset: number): number {
    return offset === 0 ? 0 : this.#text.lastIndexOf("\n", offset - 1) + 1;
  }

  /** The start of the line after the one that holds the offset. */
  nextLine(offset: number): number {
    return this.#text.indexOf("\n", offset) + 1 || this.#text.length;
  }

  /** The blank space before an offset; undefined where it is not the first thing on its line. */
  indentAt(offset: number): string | undefined {
    const before = this.#text.slice(this.lineStart(offset), offset);
    return before.trim() === "" ? before : undefined;
  }

  /** Adds whole statements after one. */
  insertAfter(statement: TS.Node, lines: readonly string[]): void {
    const { end } = extentOf(statement);
    const indent = this.indentAt(statement.getStart()) ?? "";
    const next = this.nextLine(end);
    const endsLine = /^\s*\n$/.test(this.#text.slice(end, next));
    if (endsLine) return this.insert(next, lines.map((line) => `${indent}${line}\n`).join(""));
    const isLast = this.#text.slice(end).trim() === "";
    this.insert(end, lines.map((line) => `\n${indent}${line}`).join("") + (isLast ? "" : "\n"));
  }

  /** Adds statements after the imports that open the file, or else above its first statement. */
  insertAtTop(lines: readonly string[]): void {
    const { statements } = this.module.tree;
    const body = statements.findIndex((one) => !isDirective(one) && !ts.isImportDeclaration(one));
    const lastImport = statements.slice(0, body < 0 ? undefined : body).findLast(ts.isImportDeclaration);
    if (lastImport) this.insertAfter(lastImport, lines);
    else if (body < 0) this.append(lines.join("\n"));
    else this.insert(extentOf(statements[body]!).start, `${lines.join("\n")}\n\n`);
  }

  /** Adds a paragraph at the end. */
  append(text: string): void {
    this.#splices.push({ start: Infinity, end: Infinity, text });
  }

  /** Removes a span, with its lines if it has them to itself. */
  remove(span: Span): void {
    if (this.#removeLines(span)) return;
    const spaces = /^[ \t]*/.exec(this.#text.slice(span.end, this.nextLine(span.end)))![0];
    this.replace({ start: span.start, end: span.end + spaces.length }, "");
  }

  removeStatement(statement: TS.Statement, span: Span = extentOf(statement)): void {
    this.remove(span);
    const { statements } = this.module.tree;
    const next = statements[statements.indexOf(statement) + 1];
    const isGuarded = span.end < statement.end || this.#text[statement.pos - 1] === ";" || statement.pos === 0;
    if (next && !isGuarded && CONTINUES.test(next.getText())) this.insert(next.getStart(), ";");
  }

  /** Removes some items of a list with their commas. One at least must stay. */
  removeItems(list: TS.NodeArray<TS.Node>, isRemoved: (item: TS.Node) => boolean): void {
    const lastKept = list.findLastIndex((item) => !isRemoved(item));
    // An item's `pos` is just after the comma before it.
    const commaEnd = (at: number): number => list[at + 1]?.pos ?? list.end;
    for (const [at, item] of list.entries()) {
      if (!isRemoved(item)) continue;
      const span = { start: item.getStart(), end: commaEnd(at) };
      if (at < lastKept) this.remove(span);
      else if (!this.#removeLines(span)) this.replace({ ...span, start: this.#blankBefore(item) }, "");
    }
    if (lastKept < list.length - 1 && !list.hasTrailingComma)
      this.replace({ start: commaEnd(lastKept) - 1, end: commaEnd(lastKept) }, "");
  }

  /** Gives a use of a name another name. */
  rename(node: TS.Node, name: string): void {
    const { parent } = node;
    const old = node.getText();
    if (old === name) return;
    if (ts.isShorthandPropertyAssignment(parent)) this.replace(spanOf(node), `${old}: ${name}`);
    else if (ts.isExportSpecifier(parent) && !parent.propertyName) this.replace(spanOf(node), `${name} as ${old}`);
    else this.replace(spanOf(node), name);
  }

  /** The text of a span with the changes that lie inside it. They are then no longer the file's. */
  extract({ start, end }: Span): string {
    const isInside = (splice: Splice): boolean => start <= splice.start && splice.start < end;
    const inside = this.#splices.filter(isInside).sort(inOrder);
    this.#splices.splice(0, Infinity, ...this.#splices.filter((splice) => !isInside(splice)));
    const pieces = inside.map(
      (splice, at) => this.#text.slice(inside[at - 1]?.end ?? start, splice.start) + splice.text,
    );
    return pieces.join("") + this.#text.slice(inside.at(-1)?.end ?? start, end);
  }

  /** All the changes, in order and apart. */
  splices(): Splice[] {
    const { length } = this.#text;
    const placed = this.#splices.filter(({ start }) => start !== Infinity);
    const all = [...placed, ...this.#lineRemovals()].sort(inOrder);
    let reached = 0;
    let written = "";
    const apart = all.map(({ start, end, text }) => {
      const splice = { start: Math.max(start, reached), end: Math.max(end, reached), text };
      written += this.#text.slice(reached, splice.start) + text;
      reached = splice.end;
      return splice;
    });
    written += this.#text.slice(reached);
    for (const { text } of this.#splices.filter(({ start }) => start === Infinity)) {
      const gap = written.endsWith("\n") ? "\n" : "\n\n";
      const paragraph = `${ENDS_IN_BLANK_LINE.test(written) ? "" : gap}${text}\n`;
      apart.push({ start: length, end: length, text: paragraph });
      written += paragraph;
    }
    return apart;
  }

  #blankBefore(item: TS.Node): number {
    const lead = this.#text.slice(item.pos, item.getStart());
    // The line break that ends a comment has to stay.
    return lead.includes("//") ? item.getStart() : item.pos + lead.trimEnd().length;
  }

  #removeLines({ start, end }: Span): boolean {
    const next = this.nextLine(end);
    const isAlone = this.indentAt(start) !== undefined && this.#text.slice(end, next).trim() === "";
    if (isAlone) this.#removedLines.push({ start: this.lineStart(start), end: next });
    return isAlone;
  }

  #insertedIn({ start, end }: Span): string {
    const inserted = this.#splices.filter((one) => start <= one.start && one.start <= end && one.start === one.end);
    return inserted.map(({ text }) => text).join("");
  }

  /** The removed lines, with the blank lines that would otherwise be doubled, or be left at an end of the file. */
  #lineRemovals(): Splice[] {
    const blocks: Splice[] = [];
    for (const { start, end } of this.#removedLines.toSorted((a, b) => a.start - b.start)) {
      if (start > (blocks.at(-1)?.end ?? -1)) blocks.push({ start, end, text: "" });
      const block = blocks.at(-1)!;
      block.end = Math.max(block.end, end);
      if (!ENDS_IN_BLANK_LINE.test(this.#text.slice(0, block.start) + this.#insertedIn(block))) continue;
      BLANK_LINES.lastIndex = block.end;
      block.end += BLANK_LINES.exec(this.#text)![0].length;
    }
    const last = blocks.at(-1);
    if (last?.end === this.#text.length && this.#insertedIn(last) === "") {
      const kept = this.#text.slice(0, last.start).trimEnd();
      last.start = kept === "" ? 0 : this.nextLine(kept.length);
    }
    return blocks;
  }
}
