import type { Changeset, FilePair } from "./changeset.ts";
import { ABSENT, type Entry, isLeaf } from "./entry.ts";
import { bytesOf, diffFiles, type DiffOptions, diffPair, type FileDiff } from "./file-diff.ts";
import { binaryLiteral, gitObject, NO_OBJECT } from "./git-binary.ts";
import type { Hunk } from "./hunks.ts";

const REGULAR_FILE = 0o100000;
const OWNER_EXECUTE = 0o100;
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

function renderHunk({ oldStart, newStart, lines }: Hunk): string {
  const range = (start: number, other: string): string => {
    const length = lines.filter(({ sign }) => sign !== other).length;
    if (length === 0) return `${start},0`;
    return length === 1 ? `${start + 1}` : `${start + 1},${length}`;
  };
  const body = lines.map(({ sign, text }) =>
    text.endsWith("\n") ? sign + text : `${sign}${text}\n\\ No newline at end of file\n`,
  );
  return `@@ -${range(oldStart, "+")} +${range(newStart, "-")} @@\n${body.join("")}`;
}

function modeLines({ before, after }: FilePair, exact: boolean): string {
  const oldMode = modeOf(before, exact);
  const newMode = modeOf(after, exact);
  if (!isLeaf(before)) return `new file mode ${newMode}\n`;
  if (!isLeaf(after)) return `deleted file mode ${oldMode}\n`;
  return oldMode === newMode ? "" : `old mode ${oldMode}\nnew mode ${newMode}\n`;
}

function binaryPatch({ before, after }: FilePair): string {
  const id = (entry: Entry): string => (isLeaf(entry) ? gitObject("blob", bytesOf(entry)).id : NO_OBJECT);
  const literals = binaryLiteral(bytesOf(after)) + binaryLiteral(bytesOf(before));
  return `index ${id(before)}..${id(after)}\nGIT binary patch\n${literals}`;
}

/** Git has no words for a folder, so a reader gets a comment. */
function folderComment({ pair: { path, before, after }, summary }: FileDiff): string {
  const stays = before.kind === "directory" && after.kind === "directory";
  const mode = stays ? ` (mode ${before.mode.toString(8)} to ${after.mode.toString(8)})` : "";
  return `# folder ${summary.status}: ${quoted(path)}${mode}\n`;
}

/** One file's part of the diff, one character a byte. */
function renderLatin1(diff: FileDiff, options: DiffOptions): string {
  const { pair, summary, hunks } = diff;
  const { path, from, before, after } = pair;
  const exact = options.exact ?? false;
  if (!isLeaf(before) && !isLeaf(after)) return exact ? "" : folderComment(diff);
  if (isLeaf(before) && isLeaf(after) && before.kind !== after.kind) {
    const removal = diffPair({ path, before, after: ABSENT }, options);
    const addition = diffPair({ path, before: ABSENT, after }, options);
    return renderLatin1(removal, options) + renderLatin1(addition, options);
  }
  const oldName = quoted(`a/${from ?? path}`);
  const newName = quoted(`b/${path}`);
  const oldLabel = isLeaf(before) ? oldName : "/dev/null";
  const newLabel = isLeaf(after) ? newName : "/dev/null";
  let text = modeLines(pair, exact);
  if (from !== undefined) text += `rename from ${quoted(from)}\nrename to ${quoted(path)}\n`;
  if (summary.binary) text += exact ? binaryPatch(pair) : `Binary files ${oldLabel} and ${newLabel} differ\n`;
  // Git ends a name that holds a space with a tab.
  const label = (name: string): string => (name.includes(" ") ? `${name}\t` : name);
  if (hunks.length > 0) text += `--- ${label(oldLabel)}\n+++ ${label(newLabel)}\n${hunks.map(renderHunk).join("")}`;
  return text && `diff --git ${oldName} ${newName}\n${text}`;
}

/** One file's part of the diff, for a reader. */
export function renderFile(diff: FileDiff, options: DiffOptions = {}): string {
  return Buffer.from(renderLatin1(diff, options), "latin1").toString();
}

export function renderDiff(changes: Changeset, context?: number): string {
  const diffs = diffFiles(changes, { context });
  return diffs.map((diff) => renderFile(diff, { context })).join("");
}

/** The patch that `git apply` turns into the same bytes. */
export function renderPatch(changes: Changeset, context?: number): Buffer {
  const options = { context, exact: true };
  return Buffer.concat(diffFiles(changes, options).map((diff) => Buffer.from(renderLatin1(diff, options), "latin1")));
}
