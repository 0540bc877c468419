import { TxError } from "../../base/error.ts";
import { outlineOf } from "../../language/outline/outline.ts";
import type { Definition } from "../../language/outline/types.ts";
import { isBlank } from "../../text/likeness.ts";
import { addedBy, removedBy, type Sides, type Spot } from "./spots.ts";

/** Names the symbols around a change. A file that has no outline has none. */
export interface Surroundings {
  /** The innermost symbol that began above the spot and still goes on there. */
  holding(spot: Spot): string | undefined;
  /** The symbol that a line of closing brackets ends. The line counts from 0. */
  closedBy(file: Sides, line: number): string | undefined;
}

const ONLY_CLOSES = /^\s*(?:[)\]};,]+|end)\s*$/;
/** Parsing more than this would take longer than the edit did. */
const MAX_PARSED_LINES = 20_000;

function definitionsIn({ path, fresh }: Sides): Definition[] {
  try {
    return fresh.length > MAX_PARSED_LINES ? [] : outlineOf(path, fresh.join(""));
  } catch (error) {
    if (error instanceof TxError) return [];
    throw error;
  }
}

export function surroundings(): Surroundings {
  const outlines = new Map<Sides, Definition[]>();
  const outline = (file: Sides): Definition[] => {
    if (!outlines.has(file)) outlines.set(file, definitionsIn(file));
    return outlines.get(file)!;
  };
  return {
    holding(spot) {
      // A change within a line is told by that line, and what is not indented is in no symbol: neither needs a parser.
      const first = [...addedBy(spot), ...removedBy(spot)].find((line) => !isBlank(line));
      if ((spot.words && spot.oldCount === 1) || !/^\s/.test(first ?? "")) return undefined;
      const line =
        spot.newStart +
        1 +
        Math.max(
          0,
          addedBy(spot).findIndex((added) => !isBlank(added)),
        );
      const holds = ({ line: start, endLine }: Definition): boolean => start <= spot.newStart && endLine >= line;
      return outline(spot.file).findLast(holds)?.qualifiedName;
    },
    closedBy(file, line) {
      if (!ONLY_CLOSES.test(file.fresh[line]!)) return undefined;
      return outline(file).find(({ endLine }) => endLine === line + 1)?.qualifiedName;
    },
  };
}
