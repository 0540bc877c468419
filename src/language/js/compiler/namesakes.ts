// Which of the places that a rename left are known to mean something else, so that the sweep need not list them.
import type { Stage } from "../../../stage/stage.ts";
import type { Span, Splice } from "../../../text/splice.ts";
import type { IsExplained } from "../../sweep.ts";
import { placeKey } from "../../symbol-request.ts";
import { mayImport } from "../file-kinds.ts";
import { specifierAt, TAKES_SPECIFIER } from "../imports/specifiers.ts";
import type { KindName, Node } from "./analysis.ts";
import { companionsOf } from "./companions.ts";
import type { NameGraph, Site } from "./name-graph.ts";
import { compilerPath } from "./sources.ts";
import { declaresMember, FUNCTIONS, hostsOf, isLexical } from "./syntax-roles.ts";

const isIn = ({ analysis, node }: Site, ...kinds: KindName[]): boolean => analysis.is(node.parent, ...kinds);
const isLexicalSite = ({ analysis, node, side }: Site): boolean => isLexical(analysis, node, side);
const isMember = ({ analysis, node }: Site): boolean => declaresMember(analysis, node);
const isKey = (site: Site): boolean =>
  isMember(site) || (site.side === "left" && isIn(site, "ShorthandPropertyAssignment"));

function nodesAbove(node: Node): Node[] {
  const above: Node[] = [];
  for (let parent = node.parent; parent; parent = parent.parent) above.push(parent);
  return above;
}

/** The keys of a mock's factory stand for a module's exports, but no type says so. */
function isInMock({ analysis, node }: Site): boolean {
  const isMock = (callee: string): boolean => TAKES_SPECIFIER.test(callee) || callee === "mock.module";
  return nodesAbove(node).some((above) => analysis.is(above, "CallExpression") && isMock(above.expression!.getText()));
}

/** The function that a local symbol is confined to, with its doc comment. Nothing outside it can mean the symbol. */
function confinement(sites: readonly Site[]): (Span & { file: string }) | undefined {
  const declared = sites.find((site) => site.node.parent.name === site.node && isLexicalSite(site) && !isKey(site));
  if (!declared || sites.some((site) => isKey(site) || site.file !== declared.file)) return undefined;
  const { analysis, node, file } = declared;
  if (!isIn(declared, "Parameter", "VariableDeclaration", "BindingElement", "FunctionDeclaration", "TypeParameter"))
    return undefined;
  const owner = nodesAbove(node.parent).find((above) => analysis.is(above, ...FUNCTIONS));
  return owner && { file, start: hostsOf(analysis, owner).at(-1)!.pos, end: owner.end };
}

/** The sites that may have to follow the symbol although they are not tied to it. */
function doubtfulSites(stage: Stage, sites: readonly Site[], left: readonly Site[]): Site[] {
  const declaring = new Set(sites.filter(({ node }) => node.parent.name === node).map(({ file }) => file));
  const companions = new Set([...declaring].flatMap((file) => companionsOf(stage, file)));
  const fitsByShape = sites.some((site) => isMember(site) && !isIn(site, "EnumMember", "PropertyAssignment"));
  return left.filter(
    (site) => site.unresolved || companions.has(site.file) || (isKey(site) && (fitsByShape || isInMock(site))),
  );
}

/** `splices` are the rename's, by file. The answer addresses the text with them made. */
export function explainer(
  stage: Stage,
  graph: NameGraph,
  sites: readonly Site[],
  splices: ReadonlyMap<string, readonly Splice[]>,
): IsExplained {
  const shifted = (file: string, offset: number): number =>
    (splices.get(file) ?? [])
      .filter(({ start }) => start < offset)
      .reduce((sum, { start, end, text }) => sum + text.length - (end - start), offset);
  const keyAfter = ({ file, start, side }: Site): string => {
    // Of a shorthand that was spelt out, the right side stands at the end.
    const spelt = side === "right" ? splices.get(file)?.find((splice) => splice.start === start) : undefined;
    return placeKey({ file, start: shifted(file, start) + (spelt ? spelt.text.length - (spelt.end - start) : 0) });
  };
  const renamed = new Set(sites);
  const left = graph.sites.filter((site) => !renamed.has(site));
  const known = new Set(left.map(keyAfter));
  for (const site of doubtfulSites(stage, sites, left)) known.delete(keyAfter(site));
  const local = confinement(sites);
  const scope = local && { ...local, start: shifted(local.file, local.start), end: shifted(local.file, local.end) };
  return (opened, start) => {
    const file = compilerPath(opened.file);
    if (scope && (file !== scope.file || start < scope.start || start >= scope.end)) return true;
    if (known.has(placeKey({ file, start }))) return true;
    return mayImport(file) && specifierAt(opened, start) !== undefined;
  };
}
