import type { Node } from "web-tree-sitter";
import { addTo } from "../../base/collections.ts";
import { disk } from "../../base/disk.ts";
import { grammarFile, type Language } from "../registry.ts";

/** In the order in which they stand in a file or a class. */
export const MEMBER_KINDS = ["import", "key", "field", "definition"] as const;

/**
 * What one sort of member is, and what identifies it.
 *
 * A path leads from the member to some of its nodes. Its steps are joined by "/". A step is the name of a field or a
 * node type, "*" for each named child, "first" for the first of those, "**TYPE" for the first node of that type at any
 * depth, or "." to stay. Of steps joined by "|", and of paths joined by " or ", the first that finds anything counts.
 */
export interface MemberRule {
  /** The node types of the lists that hold it. "PARENT > LIST" asks for the list's parent too. */
  readonly in: readonly string[];
  /** Its own node types. */
  readonly types: readonly string[];
  readonly is: (typeof MEMBER_KINDS)[number];
  /** Regular expressions that its text must match, and must not. The first rule that fits a member counts. */
  readonly only?: string;
  readonly unless?: string;
  /** A regular expression that the attributes and comments above it must match. */
  readonly under?: string;
  /** The paths whose texts together identify it. By default its whole text does. */
  readonly key?: readonly string[];
  /** Paths to the names that it brings in, of which a list may hold each once. By default the key is the one name. */
  readonly names?: readonly string[];
  /** Its place in the list has a meaning, so two additions at one place conflict. So they do where no rule fits. */
  readonly ordered?: boolean;
  /** What goes between two of them, for a list that has held only one so far. */
  readonly separator?: string;
}

/**
 * What grammars/ID/merge.json says. Only the build reads two more keys: `like`, the id of a language whose rules follow
 * these, and `parser`, the { package, file } of a grammar that nothing but the merge uses.
 */
export interface MergeFacts {
  readonly members?: readonly MemberRule[];
  /** The node types that stand before a member and belong to it, as a comment does. */
  readonly leading?: readonly string[];
  /** The node types that only join a member to its attributes. Their nodes count as those of the list around them. */
  readonly transparent?: readonly string[];
  /** The lists that begin with their first member, so that a comment above that member lies outside them. */
  readonly unbracketed?: readonly string[];
  /** The node types that hold plain text, besides strings. */
  readonly texts?: readonly string[];
}

interface Written {
  readonly type: string;
  readonly text: string;
  readonly above: string;
}

/** One language's facts, ready to look things up in. */
export class Rules {
  readonly facts: MergeFacts;
  readonly #byType = new Map<string, MemberRule[]>();

  constructor(facts: MergeFacts) {
    this.facts = facts;
    for (const rule of facts.members ?? []) for (const type of rule.types) addTo(this.#byType, type, rule);
  }

  /** `places` are the ways to name the member's list. */
  ruleFor(places: readonly string[], { type, text, above }: Written): MemberRule | undefined {
    return this.#byType.get(type)?.find((rule) => {
      if (!places.some((place) => rule.in.includes(place))) return false;
      if (rule.only !== undefined && !new RegExp(rule.only).test(text)) return false;
      if (rule.under !== undefined && !new RegExp(rule.under).test(above)) return false;
      return rule.unless === undefined || !new RegExp(rule.unless).test(text);
    });
  }
}

const loaded = new Map<string, Rules | undefined>();

/** Undefined for a language with no parser. One that has a parser and no merge.json has only ordered lists. */
export function rulesOf({ id }: Language): Rules | undefined {
  if (!loaded.has(id)) {
    const file = grammarFile(`${id}.merge.json`);
    const facts = disk.existsSync(file) ? (JSON.parse(disk.readFileSync(file, "utf8")) as MergeFacts) : undefined;
    loaded.set(id, facts && new Rules(facts));
  }
  return loaded.get(id);
}

function step(node: Node, name: string): Node[] {
  if (name === ".") return [node];
  if (name === "first") return step(node, "*").slice(0, 1);
  if (name.startsWith("**")) return node.descendantsOfType(name.slice("**".length)).slice(0, 1) as Node[];
  const inField = node.childrenForFieldName(name) as Node[];
  if (inField.length > 0) return inField.filter(({ isNamed }) => isNamed);
  const children = node.children as Node[];
  return children.filter((child) => (name === "*" ? child.isNamed && !child.isExtra : child.type === name));
}

function firstFound(choices: readonly string[], find: (choice: string) => Node[]): Node[] {
  for (const choice of choices) {
    const found = find(choice);
    if (found.length > 0) return found;
  }
  return [];
}

export function nodesAt(member: Node, path: string): Node[] {
  const follow = (nodes: Node[], names: string): Node[] =>
    nodes.flatMap((node) => firstFound(names.split("|"), (name) => step(node, name)));
  return firstFound(path.split(" or "), (choice) => choice.split("/").reduce(follow, [member]));
}
