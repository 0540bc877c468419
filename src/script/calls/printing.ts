import { clip } from "../../base/wording.ts";

interface Located {
  path: string;
  line: number;
  text: string;
  lineText?: string;
}

const INSPECT = Symbol.for("nodejs.util.inspect.custom");
const SHOWN_LINE_LENGTH = 200;

function rowOf({ path, line, text, lineText }: Located): string {
  return `${path}:${line}: ${clip((lineText ?? text.split("\n", 1)[0]!).trim(), SHOWN_LINE_LENGTH)}`;
}

function printOne(this: Located): string {
  return rowOf(this);
}

function printAll(this: Located[]): string {
  return this.length === 0 ? "[]" : this.map(rowOf).join("\n");
}

/** Makes console.log print one line for each match, as grep does. JSON.stringify still gives every field. */
export function printingAsRows<T extends Located>(matches: T[]): T[] {
  for (const match of matches) Object.defineProperty(match, INSPECT, { value: printOne });
  return Object.defineProperty(matches, INSPECT, { value: printAll });
}
