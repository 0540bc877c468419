import type { Brackets, BracketStyle } from "./brackets.ts";
import { type DataNode, firstUnder } from "./document.ts";
import { indentAt, startsLine } from "./layout.ts";

export type Habits = Omit<BracketStyle, "scalar" | "label">;

/** How a text lays out its brackets: as the first example near the change does, or else the first in the text. */
export function habitsOf(text: string, brackets: Brackets, around: readonly DataNode[], usual: Habits): Habits {
  function example(test: (node: DataNode) => boolean): DataNode | undefined {
    const fits = (node: DataNode): boolean => node.isBracketed === true && node.members.length > 0 && test(node);
    return around.reduce<DataNode | undefined>((found, node) => found ?? firstUnder(node, fits), undefined);
  }
  const isShort = (node: DataNode): boolean => !startsLine(text, node.members[0]!.start) && brackets.isOnOneLine(node);
  const object = example((node) => node.kind === "object" && isShort(node));
  const list = example((node) => node.kind === "list" && isShort(node));
  const pair = example((node) => node.members.length > 1 && isShort(node));
  const spread = example((node) => startsLine(text, node.members[0]!.start));
  const scalars = example(({ kind, members }) => kind === "list" && members[0]!.node.kind === "scalar");
  const step = spread && indentAt(text, spread.members[0]!.start).slice(indentAt(text, spread.start).length);
  return {
    comma: (pair && brackets.commaOf(pair)) ?? usual.comma,
    objectPadding: object ? brackets.paddingOf(object) : usual.objectPadding,
    listPadding: list ? brackets.paddingOf(list) : usual.listPadding,
    indentStep: step || usual.indentStep,
    hasTrailingCommas: spread ? brackets.commaAfter(spread.members.at(-1)!) !== undefined : usual.hasTrailingCommas,
    keepsListsShort: scalars ? isShort(scalars) : usual.keepsListsShort,
  };
}

export const USUAL_HABITS: Habits = {
  comma: ", ",
  objectPadding: " ",
  listPadding: "",
  indentStep: "  ",
  hasTrailingCommas: false,
  keepsListsShort: true,
};
