import type { Changeset, FilePair } from "./changeset.ts";
import { ABSENT, type Entry, isLeaf } from "./entry.ts";
import { bytesOf, diffFiles, diffPair, type FileDiff } from "./file-diff.ts";
import { binaryLiteral, gitObject, NO_OBJECT } from "./git-binary.ts";
import type { LazyHunk } from "./hunks.ts";

const REGULAR_FILE = 0o100000;
const OWNER_EXECUTE = 0o100;
const PART_LENGTH = 1 << 16;
const C_ESCAPES: Record<string, string> = { "\t": "\\t", "\n": "\\n", "\r": "\\r", '"': '\\"', "\\": "\\\\" };

/** A name as git writes it with core.quotePath off, one character a byte. */
function quoted(name: string): string {
  const bytes = Buffer.from(name).toString("latin1");
  const escaped = bytes.replace(
    /[\0-\x1f\x7f"\\]/g,
    (character) => C_ESCAPES[character] ?? `\\${character.charCodeAt(0).toString(8).padStart(3, "0")}`,
  );
  return escaped === bytes ? bytes : `"${escaped}"`;
}

/** Git knows only 644 and 755. A reader is shown the real bits. */
function modeOf(entry: Entry, exact: boolean): string {
  if (entry.kind !== "file") return "120000";
  const gitMode = entry.mode & OWNER_EXECUTE ? 0o755 : 0o644;
  return (REGULAR_FILE | (exact ? gitMode : entry.mode)).toString(8);
}

function range(start: number, length: number): string {
  if (length === 0) return `${start},0`;
  return length === 1 ? `${start + 1}` : `${start + 1},${length}`;
}

function* hunkText({ oldStart, oldCount, newStart, newCount, lines }: LazyHunk): Generator<string> {
  yield `@@ -${range(oldStart, oldCount)} +${range(newStart, newCount)} @@\n`;
  for (const { sign, text } of lines())
    yield text.endsWith("\n") ? sign + text : `${sign}${text}\n\\ No newline at end of file\n`;
}

function modeLines({ before, after }: FilePair, exact: boolean): string {
  const oldMode = modeOf(before, exact);
  const newMode = modeOf(after, exact);
  if (!isLeaf(before)) return `new file mode ${newMode}\n`;
  if (!isLeaf(after)) return `deleted file mode ${oldMode}\n`;
  return oldMode === newMode ? "" : `old mode ${oldMode}\nnew mode ${newMode}\n`;
}

function* binaryPatch({ before, after }: FilePair): Generator<string> {
  const id = (entry: Entry): string => (isLeaf(entry) ? gitObject("blob", bytesOf(entry)).id : NO_OBJECT);
  yield `index ${id(before)}..${id(after)}\nGIT binary patch\n`;
  yield* binaryLiteral(bytesOf(after));
  yield* binaryLiteral(bytesOf(before));
}

/** Git has no words for a folder, so a reader gets a comment. */
function folderComment({ pair: { path, before, after }, summary }: FileDiff): string {
  const stays = before.kind === "directory" && after.kind === "directory";
  const mode = stays ? ` (mode ${before.mode.toString(8)} to ${after.mode.toString(8)})` : "";
  return `# folder ${summary.status}: ${quoted(path)}${mode}\n`;
}

/** Git ends a name that holds a space with a tab. */
function labelled(name: string): string {
  return name.includes(" ") ? `${name}\t` : name;
}

/** What follows a file's header, up to its first `most` hunks. */
function* bodyText(diff: FileDiff, oldName: string, newName: string, most: number): Generator<string> {
  const { pair, options } = diff;
  const oldLabel = isLeaf(pair.before) ? oldName : "/dev/null";
  const newLabel = isLeaf(pair.after) ? newName : "/dev/null";
  const hunks = diff.lazyHunks();
  if (!hunks) return yield* options.exact ? binaryPatch(pair) : [`Binary files ${oldLabel} and ${newLabel} differ\n`];
  let shown = 0;
  for (const hunk of hunks) {
    if (shown === 0) yield `--- ${labelled(oldLabel)}\n+++ ${labelled(newLabel)}\n`;
    yield* hunkText(hunk);
    if (++shown === most) return;
  }
}

/** One file's part of the diff, a few whole lines at a time and one character a byte. */
function* fileText(diff: FileDiff, mostHunks = Infinity): Generator<string> {
  const { pair, options } = diff;
  const { path, from, before, after } = pair;
  const exact = options.exact ?? false;
  if (!isLeaf(before) && !isLeaf(after)) return yield* exact ? [] : [folderComment(diff)];
  if (isLeaf(before) && isLeaf(after) && before.kind !== after.kind) {
    yield* fileText(diffPair({ path, before, after: ABSENT }, options));
    yield* fileText(diffPair({ path, before: ABSENT, after }, options));
    return;
  }
  const oldName = quoted(`a/${from ?? path}`);
  const newName = quoted(`b/${path}`);
  const renames = from === undefined ? "" : `rename from ${quoted(from)}\nrename to ${quoted(path)}\n`;
  const body = bodyText(diff, oldName, newName, mostHunks);
  const opening = modeLines(pair, exact) + renames + (body.next().value ?? "");
  if (opening !== "") yield `diff --git ${oldName} ${newName}\n${opening}`;
  yield* body;
}

/** The diff in parts of whole lines. What is not read is never made. */
export function* renderParts(diffs: readonly FileDiff[], mostHunks?: number): Generator<Buffer> {
  for (const diff of diffs) {
    let part = "";
    for (const text of fileText(diff, mostHunks)) {
      part += text;
      if (part.length < PART_LENGTH) continue;
      yield Buffer.from(part, "latin1");
      part = "";
    }
    yield Buffer.from(part, "latin1");
  }
}

export function renderDiff(changes: Changeset, context?: number): string {
  return Buffer.concat([...renderParts(diffFiles(changes, { context }))]).toString();
}

/** The patch that `git apply` turns into the same bytes, in parts, to be written out as they come. */
export function patchParts(changes: Changeset, context?: number): Iterable<Buffer> {
  return renderParts(diffFiles(changes, { context, exact: true }));
}
