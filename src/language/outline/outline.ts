import type { Node, QueryMatch } from "web-tree-sitter";
import { disk } from "../../base/disk.ts";
import { clip } from "../../base/wording.ts";
import { extentOf } from "./extent.ts";
import { grammarFile } from "../registry.ts";
import { parseSource, type Source } from "./source.ts";
import { compileQuery } from "../tree-sitter.ts";
import type { Definition } from "./types.ts";

export interface Outlined {
  readonly definition: Definition;
  /** A prototype, an impl block or an extension: a name means it only when it means nothing else. */
  readonly isSecondary: boolean;
  /** A signature that joins the next definition of its name. */
  isOverload: boolean;
}

interface Captured {
  node: Node;
  nameNode: Node;
  owner: Node | undefined;
  kind: string;
  role: string | undefined;
  pattern: number;
}

const SIGNATURE_LENGTH = 120;
const CALLABLE = new Set(["function", "method", "constructor", "property", "test"]);
const HAS_METHODS = new Set([
  "class",
  "struct",
  "enum",
  "union",
  "interface",
  "trait",
  "impl",
  "extension",
  "protocol",
  "object",
  "record",
]);
const VALUES = new Set(["variable", "constant"]);

const outlines = new WeakMap<Source, Outlined[]>();

/** "Parser<T>::parse", "Parser#parse" and "(*Parser).parse" all give ["Parser", "parse"]. */
export function nameParts(written: string): string[] {
  if (/^["'`]/.test(written)) return [written.slice(1, -1)];
  const [, path = written, special] = /^(.*?)(\boperator\b.*|\[Symbol\..*)$/s.exec(written) ?? [];
  const bare = path.replace(/(?<=\w)(<.*>|\[.+\])/gs, "").replace(/^[(&*\s]+(?=\w)('\w+ )?(mut |dyn )?|\)(?=\.)/g, "");
  const parts = [...bare.split(/::|[.:\\]|(?<=\w)#/), special ?? ""]
    .map((part) => part.trim())
    .filter((part) => part !== "" && part !== "prototype");
  return parts.length > 0 ? parts : [written];
}

/** C buries a name in declarators: `*(*name)(int)`. */
function innermostName(node: Node): Node {
  while (node.type.endsWith("_declarator")) {
    const inner = node.childForFieldName("declarator") ?? node.lastNamedChild;
    if (!inner) break;
    node = inner;
  }
  return node;
}

function toCaptured({ captures, patternIndex }: QueryMatch): Captured {
  const whole = captures.find(({ name }) => name !== "name" && name !== "owner" && !name.startsWith("_"))!;
  const [kind, role] = whole.name.split(".") as [string, string?];
  const nameNode = innermostName(captures.find(({ name }) => name === "name")!.node);
  return {
    node: whole.node,
    nameNode,
    owner: captures.find(({ name }) => name === "owner")?.node,
    kind,
    role,
    pattern: patternIndex,
  };
}

/** In the order of the text, outer ones first. Where two patterns capture one name, the earlier pattern wins. */
function capture({ grammar, root }: Source): Captured[] {
  const query = compileQuery(grammar, disk.readFileSync(grammarFile(`${grammar.id}.scm`), "utf8"));
  const byName = new Map<number, Captured>();
  for (const found of query
    .matches(root)
    .map(toCaptured)
    .sort((a, b) => a.pattern - b.pattern)) {
    if (!byName.has(found.nameNode.startIndex) && found.nameNode.text !== "")
      byName.set(found.nameNode.startIndex, found);
  }
  return [...byName.values()].sort(
    (a, b) => a.node.startIndex - b.node.startIndex || b.node.endIndex - a.node.endIndex,
  );
}

/** True for a variable in a loop's head or in a function, named or not. */
function isLocal(node: Node): boolean {
  for (let { parent } = node; parent; { parent } = parent) {
    if (
      /function|lambda|closure|method|constructor|initializer|func_literal|^(init|test)_declaration|^for_|static_block/.test(
        parent.type,
      )
    )
      return true;
    if (/^(class|struct|enum|union)_(body|declaration|definition)$/.test(parent.type)) return false;
  }
  return false;
}

function define(source: Source, found: Captured, parent: Definition | undefined): Definition {
  const { grammar, text, lines } = source;
  const written = ({ startIndex, endIndex }: Node): string => text.slice(startIndex, endIndex);
  const name = written(found.nameNode).replace(/\s+/g, " ");
  const parts = grammar.plainNames
    ? [name]
    : [...(found.owner ? nameParts(written(found.owner)) : []), ...nameParts(name)];
  const isMember = parent !== undefined && HAS_METHODS.has(parent.kind);
  const { start, end } = extentOf(source, found.node);
  const { line } = lines.position(found.nameNode.startIndex);
  return {
    name: parts.at(-1)!,
    qualifiedName: [...(parent && !grammar.plainNames ? [parent.qualifiedName] : []), ...parts].join("."),
    kind:
      isMember && found.kind === "function" ? "method" : isMember && found.kind === "variable" ? "field" : found.kind,
    depth: parent ? parent.depth + 1 : 0,
    line,
    startLine: lines.position(start).line,
    endLine: lines.position(Math.max(start, end - 1)).line,
    start,
    end,
    signature: clip(lines.text(line).trim(), SIGNATURE_LENGTH),
  };
}

function build(source: Source): Outlined[] {
  const outline: Outlined[] = [];
  const around: { node: Node; definition: Definition }[] = [];
  for (const found of capture(source)) {
    while (
      around.length > 0 &&
      (around.at(-1)!.node.endIndex < found.node.endIndex || around.at(-1)!.node.id === found.node.id)
    )
      around.pop();
    const parent = around.at(-1)?.definition;
    if (VALUES.has(found.kind) && ((parent && CALLABLE.has(parent.kind)) || isLocal(found.node))) continue;
    // `typedef struct Parser { … } Parser` is one definition.
    if (parent?.kind === "type" && parent.name === found.nameNode.text) continue;
    let definition = define(source, found, parent);
    const previous = outline.at(-1);
    if (previous?.isOverload && previous.definition.qualifiedName === definition.qualifiedName) {
      definition = Object.assign(previous.definition, { end: definition.end, endLine: definition.endLine });
      previous.isOverload = found.role === "overload";
    } else outline.push({ definition, isSecondary: found.role === "secondary", isOverload: found.role === "overload" });
    around.push({ node: found.node, definition });
  }
  return outline;
}

export function outlineSource(source: Source): readonly Outlined[] {
  if (!outlines.has(source)) outlines.set(source, build(source));
  return outlines.get(source)!;
}

/** The file's definitions as a flat list, in the order of the text. */
export function outlineOf(path: string, text: string): Definition[] {
  return outlineSource(parseSource(path, text)).map(({ definition }) => ({ ...definition }));
}
