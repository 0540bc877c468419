import { printableLines } from "../../base/wording.ts";

/** Control characters but the tab, bytes of an unknown encoding, odd spaces, and all that has no shape of its own. */
const INVISIBLE = /(?![\t ])[\p{Control}\p{Surrogate}\p{Separator}\p{Default_Ignorable_Code_Point}]/u;
/** The joiner and the selector inside an emoji do show, as its shape. */
const EMOJI = /\p{Extended_Pictographic}[\ufe0f\p{Emoji_Modifier}]?(?:\u200d(?=\p{Extended_Pictographic}))?/u;
const PIECE = new RegExp(`${EMOJI.source}|(${INVISIBLE.source})|[^]`, "gu");
const LAST_OF_FOUR_DIGITS = 0xffff;

function escapeOf(character: string): string {
  const code = character.codePointAt(0)!;
  if (!character.isWellFormed()) return `\\x${(code & 0xff).toString(16).padStart(2, "0")}`;
  const usual = printableLines(character);
  if (usual !== character) return usual;
  const digits = code.toString(16).padStart(4, "0");
  return code > LAST_OF_FOUR_DIGITS ? `\\u{${digits}}` : `\\u${digits}`;
}

/** A line in which nothing can hide or act. Where it has escapes, `escapes` tells each character that is part of one. */
export function spellOut(line: string): { text: string; escapes?: boolean[] } {
  if (!INVISIBLE.test(line)) return { text: line };
  let text = "";
  const escapes: boolean[] = [];
  for (const [piece, invisible] of line.matchAll(PIECE)) {
    const shown = invisible ? escapeOf(invisible) : piece;
    text += shown;
    escapes.push(...Array<boolean>(shown.length).fill(invisible !== undefined));
  }
  return { text, escapes };
}
