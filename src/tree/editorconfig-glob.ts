// EditorConfig's globs. A regular expression could not compare numbers, so this follows every way to match at once.
import { oneCharacter } from "./ignore-patterns.ts";

const NUMBER_RANGE = /^\{([-+]?\d+)\.\.([-+]?\d+)\}$/;
const TOKEN = /\*{2,}\/?|\{[-+]?\d+\.\.[-+]?\d+\}|\[!?\]?(?:\\.|[^\]\\/])+\]|\[!?\]\]|\\.|./gsu;

/** From the offsets in a path at which a token may begin, those at which it may end. */
type Step = (path: string, starts: readonly number[]) => number[];

/** The offsets from `first` to `last`, both included. */
function offsets(first: number, last: number): number[] {
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}

function numberStep(low: number, high: number): Step {
  const isInRange = (text: string): boolean => /^(?:0|-?[1-9]\d*)$/.test(text) && +text >= low && +text <= high;
  const longest = Math.max(String(low).length, String(high).length);
  return (path, starts) =>
    starts.flatMap((start) =>
      offsets(start, Math.min(start + longest, path.length)).filter((end) => isInRange(path.slice(start, end))),
    );
}

function stepFor(token: string): Step {
  const range = NUMBER_RANGE.exec(token);
  if (range) return numberStep(Number(range[1]), Number(range[2]));
  if (token === "*") return (path, starts) => starts.flatMap((at) => offsets(at, `${path}/`.indexOf("/", at)));
  if (token.startsWith("**")) {
    const mayEndAt = (path: string, end: number): boolean => !token.endsWith("/") || (path[end - 1] ?? "/") === "/";
    return (path, starts) => offsets(Math.min(...starts), path.length).filter((end) => mayEndAt(path, end));
  }
  const character = new RegExp(oneCharacter(/^[[\\]$/.test(token) ? `\\${token}` : token), "suy");
  return (path, starts) =>
    starts.flatMap((start) => {
      character.lastIndex = start;
      return character.test(path) ? [character.lastIndex] : [];
    });
}

/** The indexes of the braces and commas that make a choice. A brace with no partner, or no comma, stands for itself. */
function choiceMarks(tokens: readonly string[]): Set<number> {
  const marks = new Set<number>();
  const open: number[][] = [];
  for (const [index, token] of tokens.entries()) {
    if (token === "{") open.push([index]);
    if (token === ",") open.at(-1)?.push(index);
    const closed = (token === "}" && open.pop()) || [];
    if (closed.length > 1) for (const mark of [...closed, index]) marks.add(mark);
  }
  return marks;
}

/** Holds a section's name against a whole path. */
export function editorConfigGlob(glob: string): (path: string) => boolean {
  const tokens = glob.match(TOKEN) ?? [];
  const marks = choiceMarks(tokens);
  const steps = tokens.map(stepFor);
  return (path) => {
    const choices: { starts: number[]; ends: number[] }[] = [];
    let reached = [0];
    for (const [index, token] of tokens.entries()) {
      if (!marks.has(index)) reached = [...new Set(steps[index]!(path, reached))];
      else if (token === "{") choices.push({ starts: reached, ends: [] });
      else {
        choices.at(-1)!.ends.push(...reached);
        reached = token === "," ? choices.at(-1)!.starts : choices.pop()!.ends;
      }
    }
    return reached.includes(path.length);
  };
}
