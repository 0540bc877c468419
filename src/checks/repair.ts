// Gives a file back the bytes that a tool damaged, and keeps the change that the tool meant.
import { TxError } from "../base/error.ts";
import { Content } from "../change/content.ts";
import { diffLines } from "../change/line-diff.ts";
import { assertEncodable, type DecodedText, decodeRaw, encode } from "../text/encoding.ts";
import { LineIndex, splitLines, withEndings } from "../text/lines.ts";
import { applySplices } from "../text/splice.ts";

/** How a tool read the old text, and how what it wrote goes back. */
interface Reading {
  seen(old: string): string;
  restored(fresh: string): string;
}

const WORD = /(?:\w|[^\0-\x7f])+/g;
const AS_IT_IS: Reading = { seen: (text) => text, restored: (text) => text };

/** Bytes that are not UTF-8 became U+FFFD. In a changed line, a word gets them back if only one old word looked so. */
function lossyReading({ text, encoding }: DecodedText): Reading {
  const seen = (old: string): string => encode(old, encoding).toString();
  const originals = new Map<string, string | undefined>();
  for (const word of new Set(text.match(WORD))) originals.set(seen(word), originals.has(seen(word)) ? undefined : word);
  return { seen, restored: (fresh) => fresh.replace(WORD, (word) => originals.get(word) ?? word) };
}

/** The bytes were taken for Latin-1, and written as UTF-8. */
function latin1Reading({ encoding }: DecodedText): Reading {
  return {
    seen: (old) => encode(old, encoding).toString("latin1"),
    restored: (fresh) => fresh.replace(/[\x80-\xff]+/g, (run) => decodeRaw(Buffer.from(run, "latin1"))),
  };
}

function readingOf(old: DecodedText, fresh: DecodedText): Reading {
  if (old.encoding.name !== "unknown" || fresh.encoding.name === "unknown") return AS_IT_IS;
  return fresh.text.includes("\ufffd") ? lossyReading(old) : latin1Reading(old);
}

/** The new text in the old file's encoding, with each unchanged line exactly as it was. Undefined if there is none. */
export function repaired(path: string, before: Content, after: Content): Content | undefined {
  if (after.isBinary) return undefined;
  const old = before.decoded;
  const reading = readingOf(old, after.decoded);
  const linesOf = (text: string): string[] => splitLines(text).map((line) => withEndings(line, "\n"));
  const fresh = linesOf(after.text);
  const index = new LineIndex(old.text);
  const splices = diffLines(linesOf(old.text).map(reading.seen), fresh).map((edit) => ({
    start: index.start(edit.oldStart + 1),
    end: index.start(edit.oldStart + edit.oldCount + 1),
    text: reading.restored(fresh.slice(edit.newStart, edit.newStart + edit.newCount).join("")),
  }));
  const text = applySplices(old.text, splices, path);
  try {
    assertEncodable(text, old.encoding, path);
  } catch (error) {
    if (error instanceof TxError) return undefined;
    throw error;
  }
  return Content.ofText({ text, encoding: old.encoding });
}
