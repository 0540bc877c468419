import type { Changeset } from "./changeset.ts";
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
  return (REGULAR_FILE | (exact ? (entry.mode & OWNER_EXECUTE ? 0o755 : 0o644) : entry.mode)).toString(8);
}

function renderHunk({ oldStart, newStart, lines }: Hunk): string {
  const range = (start: number, other: string): string => {
    const length = lines.filter(({ sign }) => sign !== other).length;
    return length === 1 ? `${start + 1}` : `${length === 0 ? start : start + 1},${length}`;
  };
  const body = lines.map(({ sign, text }) =>
    text.endsWith("\n") ? sign + text : `${sign}${text}\n\\ No newline at end of file\n`,
  );
  return `@@ -${range(oldStart, "+")} +${range(newStart, "-")} @@\n${body.join("")}`;
}

function renderLatin1({ pair, summary, hunks }: FileDiff, options: DiffOptions): string {
  const { path, from, before, after } = pair;
  const exact = options.exact ?? false;
  if (!isLeaf(before) && !isLeaf(after)) {
    const mode =
      before.kind === "directory" && after.kind === "directory"
        ? ` (mode ${before.mode.toString(8)} to ${after.mode.toString(8)})`
        : "";
    return exact ? "" : `# folder ${summary.status}: ${quoted(path)}${mode}\n`;
  }
  if (isLeaf(before) && isLeaf(after) && before.kind !== after.kind) {
    return [
      { path, before, after: ABSENT },
      { path, before: ABSENT, after },
    ]
      .map((half) => renderLatin1(diffPair(half, options), options))
      .join("");
  }
  const [oldName, newName] = [quoted(`a/${from ?? path}`), quoted(`b/${path}`)];
  const [oldLabel, newLabel] = [isLeaf(before) ? oldName : "/dev/null", isLeaf(after) ? newName : "/dev/null"];
  let text = "";
  if (!isLeaf(before)) text += `new file mode ${modeOf(after, exact)}\n`;
  else if (!isLeaf(after)) text += `deleted file mode ${modeOf(before, exact)}\n`;
  else if (modeOf(before, exact) !== modeOf(after, exact))
    text += `old mode ${modeOf(before, exact)}\nnew mode ${modeOf(after, exact)}\n`;
  if (from !== undefined) text += `rename from ${quoted(from)}\nrename to ${quoted(path)}\n`;
  if (summary.binary && exact) {
    const id = (entry: Entry): string => (isLeaf(entry) ? gitObject("blob", bytesOf(entry)).id : NO_OBJECT);
    text += `index ${id(before)}..${id(after)}\nGIT binary patch\n${binaryLiteral(bytesOf(after))}${binaryLiteral(bytesOf(before))}`;
  } else if (summary.binary) text += `Binary files ${oldLabel} and ${newLabel} differ\n`;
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
  return diffFiles(changes, { context })
    .map((diff) => renderFile(diff, { context }))
    .join("");
}

/** The patch that `git apply` turns into the same bytes. */
export function renderPatch(changes: Changeset, context?: number): Buffer {
  const options = { context, exact: true };
  return Buffer.concat(diffFiles(changes, options).map((diff) => Buffer.from(renderLatin1(diff, options), "latin1")));
}
