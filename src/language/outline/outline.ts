import type { Node, QueryMatch } from "web-tree-sitter";
import { disk } from "../../base/disk.ts";
import { clip } from "../../base/wording.ts";
import { extentOf } from "./extent.ts";
import { grammarFile } from "../registry.ts";
import { type Candidate, nameParts, SIGNATURE_LENGTH } from "../symbol-name.ts";
import { parseSource, type Source } from "./source.ts";
import { compileQuery } from "../tree-sitter.ts";
import type { Definition } from "./types.ts";

/** A definition, as a candidate for a name. */
export interface Outlined extends Candidate {
  readonly extent: Definition;
  /** A signature that joins the next definition of its name. */
  isOverload: boolean;
}

interface Captured {
  node: Node;
  nameNode: Node;
  owner: Node | undefined;
  kind: string;
  role: string | undefined;
}

const CALLABLE = new Set(["function", "method", "constructor", "property", "test"]);
const HAS_MEMBERS = /^(class|struct|enum|union|interface|trait|impl|extension|protocol|object|record)$/;
const AS_MEMBER: Record<string, string> = { function: "method", variable: "field" };
const HOLDS_LOCALS =
  /function|lambda|closure|method|constructor|initializer|func_literal|^(init|test)_declaration|^for_|static_block/;
const VALUES = new Set(["variable", "constant"]);

const outlines = new WeakMap<Source, Outlined[]>();

/** C buries a name in declarators: `*(*name)(int)`. */
function innermostName(node: Node): Node {
  while (node.type.endsWith("_declarator")) {
    const inner = node.childForFieldName("declarator") ?? node.lastNamedChild;
    if (!inner) break;
    node = inner;
  }
  return node;
}

function toCaptured({ captures }: QueryMatch): Captured {
  const whole = captures.find(({ name }) => name !== "name" && name !== "owner" && !name.startsWith("_"))!;
  const [kind, role] = whole.name.split(".") as [string, string?];
  const nodeOf = (wanted: string): Node | undefined => captures.find(({ name }) => name === wanted)?.node;
  return { node: whole.node, nameNode: innermostName(nodeOf("name")!), owner: nodeOf("owner"), kind, role };
}

/** In the order of the text, outer ones first. Where two patterns capture one name, the earlier pattern wins. */
function capture({ grammar, root }: Source): Captured[] {
  const query = compileQuery(grammar, disk.readFileSync(grammarFile(`${grammar.id}.scm`), "utf8"));
  const byName = new Map<number, Captured>();
  const matches = query.matches(root).sort((a, b) => a.patternIndex - b.patternIndex);
  for (const found of matches.map(toCaptured)) {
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
    if (HOLDS_LOCALS.test(parent.type)) return true;
    if (/^(class|struct|enum|union)_(body|declaration|definition)$/.test(parent.type)) return false;
  }
  return false;
}

function define(source: Source, found: Captured, parent: Definition | undefined): Definition {
  const { grammar, text, lines } = source;
  const written = ({ startIndex, endIndex }: Node): string => text.slice(startIndex, endIndex);
  const name = written(found.nameNode).replace(/\s+/g, " ");
  const owners = found.owner ? nameParts(written(found.owner)) : [];
  const parts = grammar.plainNames ? [name] : [...owners, ...nameParts(name)];
  const above = parent && !grammar.plainNames ? [parent.qualifiedName] : [];
  const memberKind = parent && HAS_MEMBERS.test(parent.kind) ? AS_MEMBER[found.kind] : undefined;
  const { start, end } = extentOf(source, found.node);
  const { line } = lines.position(found.nameNode.startIndex);
  return {
    name: parts.at(-1)!,
    qualifiedName: [...above, ...parts].join("."),
    kind: memberKind ?? found.kind,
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
    const hasEnded = ({ node }: { node: Node }): boolean =>
      node.endIndex < found.node.endIndex || node.id === found.node.id;
    while (around.length > 0 && hasEnded(around.at(-1)!)) around.pop();
    const parent = around.at(-1)?.definition;
    if (VALUES.has(found.kind) && ((parent && CALLABLE.has(parent.kind)) || isLocal(found.node))) continue;
    // `typedef struct Parser { … } Parser` is one definition.
    if (parent?.kind === "type" && parent.name === found.nameNode.text) continue;
    let definition = define(source, found, parent);
    const previous = outline.at(-1);
    const isOverload = found.role === "overload";
    if (previous?.isOverload && previous.declares === definition.qualifiedName) {
      definition = Object.assign(previous.extent, { end: definition.end, endLine: definition.endLine });
      previous.isOverload = isOverload;
    } else {
      const { startIndex: start, endIndex: end } = found.nameNode;
      const isSecondary = found.role === "secondary";
      outline.push({ start, end, declares: definition.qualifiedName, extent: definition, isSecondary, isOverload });
    }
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
  return outlineSource(parseSource(path, text)).map(({ extent }) => ({ ...extent }));
}
