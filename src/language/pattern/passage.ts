import { countAtMost } from "../../text/lines.ts";
import type { Span } from "../../text/splice.ts";
import type { Role } from "./roles.ts";

/** A stretch that has a role to play in the code around it, which the new text may not let it play. */
export interface Unit extends Span {
  readonly role: Role;
  /** False for what a variable captured: a template may take that apart on purpose. */
  readonly isMatch: boolean;
  /** path:line of its match. */
  where(): string;
}

/** Code on its way to a new place, which remembers the lines that start inside a string: their indentation is data. */
export class Passage {
  text = "";
  units: Unit[] = [];
  /** Offsets of the starts of those lines. */
  readonly #fixed = new Set<number>();

  /** `span` of `source`, in which `strings` are the string literals. */
  static of(
    source: string,
    strings: readonly Span[] = [],
    { start, end }: Span = { start: 0, end: source.length },
  ): Passage {
    const passage = new Passage();
    passage.text = source.slice(start, end);
    for (const string of strings) {
      const from = Math.max(string.start, start);
      if (from >= end || string.end <= start) continue;
      for (const { index, 0: ending } of source.slice(from, Math.min(string.end, end)).matchAll(/\r\n?|\n/g))
        passage.#fixed.add(from - start + index + ending.length);
    }
    return passage;
  }

  /** True when the last line starts inside a string. */
  get endsOnFixedLine(): boolean {
    return this.#fixed.size > 0 && this.#fixed.has(lineStart(this.text, this.text.length));
  }

  append(other: Passage | string): this {
    const shift = this.text.length;
    this.text += typeof other === "string" ? other : other.text;
    if (typeof other === "string") return this;
    for (const offset of other.#fixed) this.#fixed.add(offset + shift);
    for (const unit of other.units) this.units.push({ ...unit, start: unit.start + shift, end: unit.end + shift });
    return this;
  }

  /** Marks the text from `start` to the end as a unit. */
  markUnit(start: number, facts: Omit<Unit, keyof Span>): void {
    const code = this.text.slice(start);
    const end = start + code.trimEnd().length;
    this.units.push({ ...facts, start: end - code.trim().length, end });
  }

  startsInString(offset: number): boolean {
    return this.#fixed.has(offset);
  }

  /** A copy with `ending` as its line ending, and each line changed but the first and those that start in a string. */
  mapLines(change: (line: string) => string, ending?: string): Passage {
    const result = new Passage();
    const starts: number[] = [];
    const shifts: number[] = [];
    for (const { index, 1: line = "", 2: own } of this.text.matchAll(/([^\r\n]*)(\r\n?|\n|$)/g)) {
      const isFixed = this.#fixed.has(index);
      if (isFixed) result.#fixed.add(result.text.length);
      result.text += index === 0 || isFixed || (line === "" && own) ? line : change(line);
      starts.push(index);
      shifts.push(result.text.length - index - line.length);
      if (!own) break;
      result.text += ending ?? own;
    }
    const moved = (offset: number): number => offset + shifts[countAtMost(starts, offset) - 1]!;
    result.units = this.units.map((unit) => ({ ...unit, start: moved(unit.start), end: moved(unit.end) }));
    return result;
  }

  /** As it must stand on a line indented by `to`, having come from one indented by `from`. */
  shifted(from: string, to: string): Passage {
    if (from === to) return this;
    return this.mapLines((line) => {
      if (line.startsWith(from)) return to + line.slice(from.length);
      // A line to the left of the first, such as a closing bracket.
      if (to.startsWith(from)) return to.slice(from.length) + line;
      return line.slice(Math.min(indentAt(line, 0).length, Math.max(0, from.length - to.length)));
    });
  }
}

export function lineStart(text: string, offset: number): number {
  let start = offset;
  while (start > 0 && text[start - 1] !== "\n" && text[start - 1] !== "\r") start--;
  return start;
}

/** The indentation of the line that starts at `start`. */
export function indentAt(text: string, start: number): string {
  let end = start;
  while (text[end] === " " || text[end] === "\t") end++;
  return text.slice(start, end);
}
