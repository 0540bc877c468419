// A template is written on one line, but the list that it adds to or takes from may stand one item to a line.
import type { Span } from "../../text/splice.ts";
import { kindOf, spanOf } from "./languages.ts";
import { holdsStatements, neighbour, withWrappers } from "./roles.ts";
import type { Site } from "./template.ts";

/** Brackets in a template, and what stands between their commas. */
interface TemplateList extends Span {
  readonly items: string[];
}

/** How a list of the file is spread over lines. */
interface Layout {
  readonly id: number;
  readonly step: string;
  readonly hasLastComma: boolean;
}

const STRING_OR_PUNCTUATION = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[()[\]{},]/g;
const VARIABLE = /^\$(?:\$\$)?([A-Z][A-Z_\d]*)$/;
/** A comma after one of these may lie in a comment, a regular expression or markup. */
const HARD_TO_SPLIT = /[/`#<;\n]/;

/** Inner lists come first. */
function listsIn(source: string): TemplateList[] {
  const lists: TemplateList[] = [];
  const open: number[][] = [];
  for (const { index, 0: token } of source.matchAll(STRING_OR_PUNCTUATION)) {
    if ("([{".includes(token)) open.push([index]);
    else if (token === ",") open.at(-1)?.push(index);
    else if (")]}".includes(token) && open.length > 0) {
      const marks = open.pop()!;
      const items = marks.map((at, next) => source.slice(at + 1, marks[next + 1] ?? index).trim());
      lists.push({ start: marks[0]!, end: index + 1, items: items.filter(Boolean) });
    }
  }
  return lists;
}

/** The layout of the list in the match that holds what `item`, a variable, captured. */
function layoutOf(site: Site, item: string, bracket: string): Layout | undefined {
  const { found, text, language } = site;
  const first = found.captures.get(VARIABLE.exec(item)?.[1] ?? "")?.nodes[0];
  const list = first && withWrappers(language, first).parent();
  if (!list || holdsStatements(language, kindOf(list))) return undefined;
  const children = list.children();
  const opening = children.find((child) => kindOf(child) === bracket);
  const closing = children.at(-1)!;
  if (!opening || spanOf(opening).start < found.start || !")]}".includes(kindOf(closing))) return undefined;
  const inner = text.slice(spanOf(opening).end, spanOf(closing).start);
  const indent = /^ *(?:(?:\/\/|#).*)?(?:\r\n?|\n)+([ \t]*)/.exec(inner)?.[1];
  const margin = site.indentAt(spanOf(opening).start);
  const isSeparated =
    children.some((child) => kindOf(child) === ",") || /argument|object$|array|list$/.test(kindOf(list));
  if (!indent?.startsWith(margin) || !isSeparated) return undefined;
  return {
    id: list.id(),
    step: indent.slice(margin.length),
    hasLastComma: kindOf(neighbour(closing, "prev")!) === ",",
  };
}

/** The template with its lists spread as the file's are. `carried` are those that are carried over unchanged. */
export function laidOutLike(site: Site, source: string, carried: readonly Span[]): string {
  if (!/[\r\n]/.test(site.text.slice(site.found.start, site.found.end))) return source;
  const lists = listsIn(source).flatMap((list) => {
    const layout = list.items.map((item) => layoutOf(site, item, source[list.start]!)).find(Boolean);
    return layout ? [{ ...list, layout }] : [];
  });
  const chosen = lists.filter(({ start, end, items, layout }) => {
    const hasRun = items.some((item) => item.startsWith("$$$"));
    // When a call's arguments go to several calls, or one is left alone, the list is no longer that list.
    const isSameList =
      hasRun || (items.length > 1 && lists.filter((other) => other.layout.id === layout.id).length === 1);
    const isCarried = carried.some((group) => group.start === start);
    return isSameList && !isCarried && !HARD_TO_SPLIT.test(source.slice(start, end));
  });
  let result = source;
  let limit = source.length;
  for (const { start, end, items, layout } of chosen.toReversed()) {
    if (end > limit) continue;
    const margin = /(?:^|\n)([ \t]*).*$/.exec(source.slice(0, start))![1]!;
    const lastComma = layout.hasLastComma && !items.at(-1)!.startsWith("...") ? "," : "";
    const body = items.map((item) => `\n${margin}${layout.step}${item}`).join(",");
    result = `${result.slice(0, start + 1)}${body}${lastComma}\n${margin}${result.slice(end - 1)}`;
    limit = start;
  }
  return result;
}
