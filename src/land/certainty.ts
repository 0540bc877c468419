import type { Entry } from "../change/entry.ts";
import { hunksBetween, sideOf } from "../change/hunks.ts";
import { mergeFormOf } from "../merge/merge-entries.ts";

/**
 * A clean merge can still be wrong: swap two similar functions, and the edit lands in the other one. It is certain only
 * when each hunk's old text, with its context, stands once on disk, and editing just there gives the same result.
 */
export function isCertainMerge(base: Entry, onDisk: Entry, wanted: Entry, merged: Entry): boolean {
  if (base.kind !== "file" || onDisk.kind !== "file" || wanted.kind !== "file" || merged.kind !== "file") return true;
  if (merged.content.equals(onDisk.content) || onDisk.content.equals(base.content)) return true;
  const form = mergeFormOf([base.content, onDisk.content, wanted.content]);
  if (!form) return false;
  // The leading LF makes every match begin at the start of a line.
  const text = `\n${form.to(onDisk.content).toString("latin1")}`;
  const places: { start: number; end: number; text: string }[] = [];
  for (const hunk of hunksBetween(form.to(base.content), form.to(wanted.content))) {
    const old = `\n${sideOf(hunk, "old")}`;
    const at = text.indexOf(old);
    if (at < 0 || text.includes(old, at + 1)) return false;
    places.push({ start: at + 1, end: at + old.length, text: sideOf(hunk, "new") });
  }
  let patched = "";
  let done = 1;
  for (const place of places.sort((a, b) => a.start - b.start)) {
    if (place.start < done) return false;
    patched += text.slice(done, place.start) + place.text;
    done = place.end;
  }
  return patched + text.slice(done) === form.to(merged.content).toString("latin1");
}
