// An edit searches and copies its whole file, so thousands of edits to one file would take quadratic time. After a
// run of edits the file gets an index. It serves only the plainest edit, and leaves every other, and every error, to
// the ordinary way.
import { Content } from "../change/content.ts";
import { IndexedText } from "../text/indexed-text.ts";
import { uniformEnding } from "../text/lines.ts";
import { conventionsFor } from "./conventions.ts";
import { followSplices } from "./given-spans.ts";
import type { Stage, TextFile } from "./stage.ts";

/** Making the index costs about as much as this many edits. */
export const EDITS_BEFORE_INDEXING = 30;
const WORTH_INDEXING_LENGTH = 32 * 1024;
/** A CR outside a CRLF has rules of its own. A NUL or a BOM may change how the file is read. */
const NOT_PLAIN_IN_A_FILE = /\r(?!\n)|[\0\ufeff]/;
const NOT_PLAIN_IN_AN_EDIT = /[\r\0\ufeff]/;

/** How many edits in a row have led to each content. */
const runLengths = new WeakMap<Content, number>();
const indexes = new WeakMap<Content, IndexedText>();

function isWorthIndexing({ text, encoding }: Content["decoded"]): boolean {
  if (text.length < WORTH_INDEXING_LENGTH || encoding.name !== "utf8") return false;
  return uniformEnding(text) !== undefined && !NOT_PLAIN_IN_A_FILE.test(text);
}

function isPlain(text: unknown): text is string {
  return typeof text === "string" && text.isWellFormed() && !NOT_PLAIN_IN_AN_EDIT.test(text);
}

/** Tells of an edit that has just been made to `opened` in the ordinary way. */
export function countEdit(stage: Stage, opened: TextFile): void {
  const entry = stage.overlay.entry(opened.file);
  if (entry.kind !== "file" || entry.content === opened.entry.content) return;
  const runLength = (runLengths.get(opened.entry.content) ?? 0) + 1;
  if (runLength < EDITS_BEFORE_INDEXING) runLengths.set(entry.content, runLength);
  else if (isWorthIndexing(entry.content.decoded)) indexes.set(entry.content, IndexedText.of(entry.content.text));
}

/** Replaces the one match of `old` through the file's index. False means that nothing was done. */
export function editByIndex(stage: Stage, path: string, old: unknown, replacement: unknown): boolean {
  const { file, entry } = stage.fileEntry(path);
  const index = indexes.get(entry.content);
  const ending = index?.ending;
  // Whoever listens to splices reads the whole text anyway.
  if (!index || !ending || stage.onSplice) return false;
  if (!isPlain(old) || !isPlain(replacement) || old === "") return false;
  if ((conventionsFor(stage.overlay, file).encoding?.name ?? "utf8") !== "utf8") return false;
  const match = index.onlyMatch(old.replaceAll("\n", ending));
  if (!match) return false;
  if (old === replacement) return true;
  const edited = index.replaced(match, replacement.replaceAll("\n", ending));
  const content = Content.ofText({ text: edited.text, encoding: entry.content.decoded.encoding });
  stage.overlay.put(file, { ...entry, content });
  followSplices({ entry, text: index }, [{ ...match, text: replacement }], content);
  indexes.set(content, edited);
  return true;
}
