// Import statements as plain data.
import type { Node } from "web-tree-sitter";
import type { Span } from "../../text/splice.ts";

/** One thing to import: `from FROM import NAME as ALIAS`, or `import NAME as ALIAS`. */
export interface Link {
  readonly from?: string | undefined;
  readonly name: string;
  readonly alias?: string | undefined;
}

export type WrittenLink = Link & Span;

export interface ImportStatement extends Span {
  /** The module after `from`, with its leading dots. */
  readonly from: (Span & { readonly text: string }) | undefined;
  readonly links: readonly WrittenLink[];
  /** Where the block that holds it starts, and how many statements that has. Undefined at the top level. */
  readonly block: { readonly start: number; readonly size: number } | undefined;
}

export const STAR = "*";
export const FUTURE = "__future__";

export const spanOf = (node: Node): Span => ({ start: node.startIndex, end: node.endIndex });
export const childrenOf = (node: Node | null): Node[] =>
  (node?.namedChildren ?? []).filter((child): child is Node => child !== null && child.type !== "comment");
export const isImportNode = ({ type }: Node): boolean => /^(?:future_)?import(?:_from)?_statement$/.test(type);
export const boundBy = ({ name, alias }: Link): string => alias ?? name.split(".")[0]!;
export const linkText = ({ name, alias }: Link): string => (alias === undefined ? name : `${name} as ${alias}`);

const dottedText = (node: Node): string => node.text.replace(/[\s\\]/g, "");

function readLink(node: Node, from: string | undefined): WrittenLink {
  const name = node.type === "aliased_import" ? node.childForFieldName("name")! : node;
  return { ...spanOf(node), from, name: dottedText(name), alias: node.childForFieldName("alias")?.text };
}

export function readImport(node: Node): ImportStatement {
  const module = node.type === "future_import_statement" ? node.child(1) : node.childForFieldName("module_name");
  const from = module ? { ...spanOf(module), text: dottedText(module) } : undefined;
  const listed = childrenOf(node).filter(({ id, type }) => id !== module?.id && type !== "line_continuation");
  const { parent } = node;
  return {
    ...spanOf(node),
    from,
    links: listed.map((child) => readLink(child, from?.text)),
    block: parent?.type === "block" ? { start: parent.startIndex, size: childrenOf(parent).length } : undefined,
  };
}
