// In YAML one value can stand in several places. A change by key means one place, so it must not reach the others.
import { TxError } from "../../base/error.ts";
import { printable } from "../../base/wording.ts";
import { type DataNode, firstUnder, placeIn, type Source } from "./document.ts";
import { keyText } from "./key-path.ts";
import { membersOf, type Trail } from "./lookup.ts";

function sharedError(source: Source, what: string, shared: DataNode): TxError {
  const hint =
    `To change it everywhere, edit the text at ${placeIn(source, shared.start)}. ` +
    "To change one place, set the key that holds the alias, or that inherits the value, to a whole new value.";
  return new TxError("AMBIGUOUS", `${printable(source.path)}: ${what}`, hint);
}

function anchorError(source: Source, name: string, anchored: DataNode): TxError {
  const what = `a change to ${name} would reach every alias of the anchor &${printable(anchored.sharedAs!)}`;
  return sharedError(source, what, anchored);
}

/** Whether the trail's member at this depth comes from a merge key. */
export function isInherited(root: DataNode, { members }: Trail, depth = members.length - 1): boolean {
  const container = members[depth - 1]?.node ?? root;
  return depth >= 0 && !container.members.includes(members[depth]!);
}

/** Refuses a change inside an alias, an anchored value or an inherited one. */
export function assertUnshared(source: Source, root: DataNode, trail: Trail): void {
  const { members, found, missing } = trail;
  const name = keyText([...found, ...missing]);
  const nodes = [root, ...members.map(({ node }) => node)];
  for (const [depth, node] of (missing.length > 0 ? nodes : nodes.slice(0, -1)).entries()) {
    const here = keyText(found.slice(0, depth));
    if (isInherited(root, trail, depth - 1)) throw sharedError(source, `${here} comes from a merge key (<<)`, node);
    if (node.repeats) throw sharedError(source, `${name} is inside ${here}, which is an alias`, node.repeats);
    if (node.sharedAs !== undefined) throw anchorError(source, name, node);
  }
  if (missing.length > 0 || isInherited(root, trail)) return;
  const anchored = firstUnder(trail.node, ({ sharedAs }) => sharedAs !== undefined);
  if (anchored) throw anchorError(source, name, anchored);
}

/** Refuses to remove a key that a merge key gives, or would give once its own value had gone. */
export function assertNotMerged(source: Source, container: DataNode, { members, found }: Trail): void {
  const merges = container.members.filter(({ isMerge }) => isMerge);
  const inherited = membersOf({ ...container, members: merges }).find(({ key }) => key === members.at(-1)!.key);
  if (!inherited) return;
  const message = `${printable(source.path)}: a merge key (<<) gives ${keyText(found)} a value, so it cannot be unset`;
  const hint = `Set it to another value, or edit the text; the merged value is at ${placeIn(source, inherited.start)}.`;
  throw new TxError("AMBIGUOUS", message, hint);
}
