// Reads blocks: a header line that names an action, and the text that follows it.
import { TxError } from "../base/error.ts";
import type { Place } from "../script/calls/places.ts";
import { splitLines, withoutEnding } from "../text/lines.ts";
import { headerWords, type Word } from "./header-words.ts";
import { type Action, type ActionName, ACTIONS, type Request } from "./table.ts";

export interface Block {
  /** The header's line in the input. */
  readonly line: number;
  readonly header: string;
  readonly body: string;
}

const FIRST_HEADER = /^(?:[ \t]*\r?\n)*(@{3,}) /;
const LINE_RANGE = /^(\d+)(?:[-,](\d+))?$/;

export function areBlocks(input: string): boolean {
  return FIRST_HEADER.test(input);
}

export function splitBlocks(input: string): Block[] {
  const mark = FIRST_HEADER.exec(input)?.[1];
  if (mark === undefined)
    throw new TxError("USAGE", "the input does not begin with a header", "Begin with a line such as: @@@ a.ts after 1");
  const blocks: { line: number; header: string; body: string }[] = [];
  splitLines(input, "\n").forEach((line, index) => {
    if (line.startsWith(`${mark} `))
      blocks.push({ line: index + 1, header: withoutEnding(line).slice(mark.length), body: "" });
    else if (blocks.length > 0) blocks.at(-1)!.body += line;
  });
  return blocks;
}

function misuse(message: string, name: ActionName): TxError {
  const action: Action = ACTIONS[name];
  const form = `@@@ ${action.takesFiles ? "FILES" : "PATH"} ${name} ${action.usage}`.trim();
  const places = action.place ? ' A PLACE is 25, 25-30, "text", "first text" "last text", or a symbol.' : "";
  return new TxError("USAGE", message, `Write \`${form}\`, and quote a word that holds a space.${places}`);
}

/** The flags that a word spells. Any other word that begins with - is an operand, such as a negative number. */
function flagsIn({ text, isQuoted }: Word, { flags = {} }: Action): string[] | undefined {
  if (isQuoted || !/^-./.test(text)) return undefined;
  if (text.startsWith("--")) return Object.hasOwn(flags, text.slice(2)) ? [text.slice(2)] : undefined;
  const names = Array.from(text.slice(1), (letter) => Object.keys(flags).find((name) => flags[name]!.short === letter));
  return names.every((name) => name !== undefined) ? names : undefined;
}

function splitFlags(words: readonly Word[], action: Action): { flags: Set<string>; operands: Word[] } {
  const hasWordToSpare = words.length > action.arity[1];
  const end = hasWordToSpare ? words.findIndex(({ text, isQuoted }) => text === "--" && !isQuoted) : -1;
  const mixed = end < 0 ? words : words.slice(0, end);
  return {
    flags: new Set(mixed.flatMap((word) => flagsIn(word, action) ?? [])),
    operands: [...mixed.filter((word) => !flagsIn(word, action)), ...(end < 0 ? [] : words.slice(end + 1))],
  };
}

function placeOf([first, second]: readonly Word[], name: ActionName): Place {
  if (second) {
    if (first!.isQuoted && second.isQuoted) return { from: first!.text, to: second.text };
    throw misuse("a place of two words must be two quoted texts", name);
  }
  if (first!.isQuoted) return first!.text;
  const range = LINE_RANGE.exec(first!.text);
  return range ? [Number(range[1]), Number(range[2] ?? range[1])] : { symbol: first!.text };
}

function assertBodyFits(name: ActionName, { body: wanted }: Action, body: string): void {
  if (wanted === "required" && body === "") {
    const hint = "Put the text on the lines after the header. To take lines away, use `delete`.";
    throw new TxError("USAGE", `${name} has no text`, hint);
  }
  if (wanted === undefined && body.trim() !== "") {
    const hint =
      "Text goes with write, append, before, after and replace. If text holds @@@ lines, use @@@@ as the mark.";
    throw new TxError("USAGE", `${name} takes no text, but lines follow its header`, hint);
  }
}

/** What a header names: its action, the files before that, and the words after it. */
export function readHeader(header: string): { name: ActionName; files: string[]; words: Word[] } {
  const words = headerWords(header);
  const at = words.findIndex(({ text, isQuoted }) => !isQuoted && Object.hasOwn(ACTIONS, text));
  if (at < 0) {
    const hint = `Write \`@@@ PATH ACTION …\`, with one of: ${Object.keys(ACTIONS).join(", ")}. If the line is text, use @@@@ as the mark.`;
    throw new TxError("USAGE", "it names no action", hint);
  }
  const files = words.slice(0, at).map(({ text }) => text);
  return { name: words[at]!.text as ActionName, files, words: words.slice(at + 1) };
}

export function requestOf(name: ActionName, files: readonly string[], words: readonly Word[], body: string): Request {
  const action: Action = ACTIONS[name];
  const { flags, operands } = splitFlags(words, action);
  const [fewest, most] = action.arity;
  if (!action.takesFiles && files.length !== 1) throw misuse(`${name} needs one path, and has ${files.length}`, name);
  if (operands.length < fewest) throw misuse(`${name} needs ${action.usage}`, name);
  if (operands.length > most) throw misuse(`${name} does not expect "${operands[most]!.text}"`, name);
  assertBodyFits(name, action, body);
  const place = action.place && placeOf(operands, name);
  return { files, flags, operands: operands.map(({ text }) => text), body, place };
}
