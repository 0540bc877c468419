import path from "node:path";
import { isBlank } from "../../text/likeness.ts";
import { badPatch, type Hunk, type HunkLine, quoted, type Section } from "../model.ts";
import { type HunkHeader, readHunkHeader } from "./hunk.ts";
import { assertProse, V4A_BEGIN, V4A_FILE_HEADER } from "./markers.ts";

const END = /^\*\*\* End Patch["']?$/;
const MOVE = "*** Move to:";
const END_OF_FILE = "*** End of File";
const CHANGE_OF_FOLDER = /^\s*cd\s+(?:"([^"]+)"|'([^']+)'|(\S+))\s*&&\s*apply_?patch\b/;
const ACTIONS = { Add: "create", Update: "update", Delete: "delete" } as const;

/** Empty lines before the next marker are spacing, not content. */
function withoutSpacing(lines: readonly string[], start: number, end: number): number {
  while (end > start && lines[end - 1] === "") end--;
  return end;
}

function readAdded(lines: readonly string[], start: number, end: number): Hunk {
  while (end > start && isBlank(lines[end - 1]!)) end--;
  const body = lines.slice(start, end).map((line, offset): HunkLine => {
    if (line === "" || line.startsWith("+")) return { sign: "+", text: line.slice(1) };
    throw badPatch(
      start + offset,
      `${quoted(line)} is in an added file but does not start with +`,
      "Start every line of a new file with +.",
    );
  });
  return { at: start, lines: body };
}

function readChunks(lines: readonly string[], start: number, end: number): Hunk[] {
  const hunks: Hunk[] = [];
  const isChunkEnd = (line: string): boolean => line.startsWith("@@") || line.trimEnd() === END_OF_FILE;
  for (let index = start; index < end;) {
    const at = index + 1;
    const anchors: string[] = [];
    let header: HunkHeader | undefined;
    for (; index < end && lines[index]!.startsWith("@@"); index++) {
      header = readHunkHeader(lines[index]!);
      if (header.heading !== undefined && header.start === undefined) anchors.push(header.heading);
    }
    const first = index;
    while (index < end && !isChunkEnd(lines[index]!)) index++;
    const body = lines.slice(first, withoutSpacing(lines, first, index)).map((line, offset): HunkLine => {
      const sign = line[0] ?? " ";
      if (sign === " " || sign === "-" || sign === "+") return { sign, text: line.slice(1) };
      throw badPatch(
        first + offset,
        `${quoted(line)} does not start with a space, - or +`,
        "Start each unchanged line with a space, each removed line with - and each new line with +.",
      );
    });
    const atEnd = index < end && !lines[index]!.startsWith("@@");
    if (atEnd) index++;
    const numbered = header?.start === undefined ? {} : { stated: header.start - 1, heading: header.heading };
    if (body.length > 0) hunks.push({ at, lines: body, anchors, atEnd, ...numbered, miscounted: true });
  }
  return hunks;
}

function readSection(lines: readonly string[], at: number, end: number, folder: string): Section {
  const [, verb, name] = V4A_FILE_HEADER.exec(lines[at]!.trim())!;
  const pathAt = (index: number, given: string): string => {
    if (isBlank(given)) throw badPatch(index, "this header names no file", "Put the path after the colon.");
    return folder === "" || path.isAbsolute(given.trim()) ? given.trim() : `${folder}/${given.trim()}`;
  };
  const from = pathAt(at, name!);
  const action = ACTIONS[verb as keyof typeof ACTIONS];
  const section: Section = { format: "v4a", at: at + 1, action, from, to: from, hunks: [] };
  let start = at + 1;
  if (section.action === "create") return { ...section, hunks: [readAdded(lines, start, end)] };
  if (section.action === "delete") {
    if (lines.slice(start, end).every(isBlank)) return section;
    throw badPatch(
      start,
      "*** Delete File takes no lines",
      "Leave the lines out to delete the file, or use *** Update File to remove only them.",
    );
  }
  if (start < end && lines[start]!.trim().startsWith(MOVE)) {
    section.to = pathAt(start, lines[start++]!.trim().slice(MOVE.length));
    section.action = "move";
  }
  section.hunks = readChunks(lines, start, end);
  if (section.hunks.length > 0 || section.action === "move") return section;
  throw badPatch(at, `the update of ${quoted(from)} has no lines`, "Add the lines to change, or leave that file out.");
}

/** Reads one envelope into `sections`, and returns the index of its last line. */
function readEnvelope(lines: readonly string[], begin: number, folder: string, sections: Section[]): number {
  let limit = begin + 1;
  while (limit < lines.length && !V4A_BEGIN.test(lines[limit]!.trimEnd())) limit++;
  let lastEnd = limit - 1;
  while (lastEnd > begin && !END.test(lines[lastEnd]!.trim())) lastEnd--;
  if (lastEnd === begin)
    throw badPatch(
      limit - 1,
      "the patch is cut off: it has no *** End Patch",
      "Send the whole patch again, ending with *** End Patch.",
    );
  let open: number | undefined;
  let isUpdate = false;
  for (let index = begin + 1; ; index++) {
    // Inside an update, a marker after a space is a line of the file.
    const line: string = isUpdate ? lines[index]!.trimEnd() : lines[index]!.trim();
    const ends = index === lastEnd || END.test(line);
    if (ends || V4A_FILE_HEADER.test(line)) {
      if (open !== undefined) sections.push(readSection(lines, open, index, folder));
      if (ends) return index;
      open = index;
      isUpdate = line.startsWith("*** Update");
    } else if (open === undefined && line !== "" && !line.startsWith("*** Environment ID:")) {
      throw badPatch(
        index,
        `${quoted(line)} belongs to no file`,
        "Begin each file with *** Update File: path, *** Add File: path or *** Delete File: path.",
      );
    }
  }
}

export function readV4a(lines: readonly string[]): Section[] {
  const sections: Section[] = [];
  let folder = "";
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index]!.trim();
    folder = CHANGE_OF_FOLDER.exec(line)?.slice(1).find(Boolean) ?? folder;
    if (V4A_BEGIN.test(line)) index = readEnvelope(lines, index, folder, sections);
    else if (V4A_FILE_HEADER.test(line) || line.startsWith("@@") || END.test(line)) {
      throw badPatch(
        index,
        `${quoted(line)} stands outside the envelope`,
        "Put every file between one *** Begin Patch and one *** End Patch.",
      );
    } else assertProse(lines, index);
  }
  return sections;
}
