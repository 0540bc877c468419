// Changes to one module's imports, which keep the layout of each statement.
import { addTo, groupBy } from "../../base/collections.ts";
import type { Stage } from "../../stage/stage.ts";
import { withGap } from "../../text/gaps.ts";
import { indentationOf } from "../../text/likeness.ts";
import type { Span, Splice } from "../../text/splice.ts";
import { boundBy, FUTURE, type Link, linkText, STAR, type WrittenLink } from "./import-syntax.ts";
import { type Binding, isWithin, type PythonModule } from "./module.ts";
import type { Import } from "./scopes.ts";

/** A comment that keeps a checker quiet about an import holds for its parts too. */
const DIRECTIVE = /\s*#\s*(?:noqa|type:\s*ignore|pyright:|pylint:).*/;

export const insertion = (at: number, text: string): Splice => ({ start: at, end: at, text });
export const isSameLink = (a: Link, b: Link): boolean => a.from === b.from && linkText(a) === linkText(b);

/** The statements that import the links, with one `from` for each module. */
export function importLines(links: readonly Link[]): string[] {
  const groups = groupBy(links, (link) =>
    link.from && link.name !== STAR ? link.from : `${link.from} ${link.name} ${link.alias}`,
  );
  return [...groups.values()].map((group) => {
    const { from } = group[0]!;
    return `${from === undefined ? "" : `from ${from} `}import ${[...new Set(group.map(linkText))].join(", ")}`;
  });
}

/** Takes items out of a list with commas. An item on a line of its own takes the line, with its comment. */
export function removals(module: PythonModule, items: readonly Span[], gone: ReadonlySet<Span>): Splice[] {
  const { text } = module.opened;
  const takesLine = (item: Span): boolean =>
    gone.has(item) && module.standsAlone(item) && !/\\\s*$/.test(text.slice(0, module.lineStart(item.start)).slice(-4));
  const lastKept = items.findLastIndex((item) => !gone.has(item));
  return items.flatMap((item, at) => {
    if (!gone.has(item)) return [];
    if (takesLine(item)) return { start: module.lineStart(item.start), end: module.nextLineStart(item.end), text: "" };
    const neighbour = items[at < lastKept || lastKept < 0 ? at + 1 : at - 1];
    if (neighbour && !takesLine(neighbour)) {
      const isNext = neighbour.start > item.start;
      const span = isNext ? { start: item.start, end: neighbour.start } : { start: neighbour.end, end: item.end };
      if (!text.slice(span.start, span.end).includes("#")) return { ...span, text: "" };
    }
    return { start: item.start, end: item.end + /^(?:\s*,)?/.exec(module.after(item.end))![0].length, text: "" };
  });
}

/** Adds items after one of a list, on lines of their own if it has one. */
export function additions(module: PythonModule, last: Span, texts: readonly string[]): Splice[] {
  if (texts.length === 0) return [];
  const hasOwnLine = module.standsAlone(last) && /^\s*,/.test(module.after(last.end));
  if (!hasOwnLine) return [insertion(last.end, texts.map((text) => `, ${text}`).join(""))];
  const lines = texts.map((text) => `${module.before(last.start)}${text},\n`);
  return [insertion(module.nextLineStart(last.end), lines.join(""))];
}

export class ModuleEdit {
  readonly module: PythonModule;
  /** Changes outside the import statements. */
  readonly others: Splice[] = [];
  readonly #replaced = new Map<WrittenLink, Link | undefined>();
  readonly #added = new Map<Import, Link[]>();
  readonly #atHead: Link[] = [];
  readonly #forTypes: Link[] = [];

  constructor(module: PythonModule) {
    this.module = module;
  }

  replace(old: WrittenLink, link: Link): void {
    if (!isSameLink(old, link)) this.#replaced.set(old, link);
  }

  drop(old: WrittenLink): void {
    this.#replaced.set(old, undefined);
  }

  addBeside(statement: Import, link: Link): void {
    const present = [...this.#linksOf(statement), ...(this.#added.get(statement) ?? [])];
    if (!present.some((other) => other && isSameLink(other, link))) addTo(this.#added, statement, link);
  }

  /** Adds to the imports that the file begins with. */
  addAtHead(link: Link): void {
    const leading = this.#leadingImports();
    const kin = leading.find(({ from, links }) => from && from.text === link.from && links[0]?.name !== STAR);
    const statement = kin ?? (link.from === FUTURE ? undefined : leading.at(-1));
    if (statement) this.addBeside(statement, link);
    else this.#atHead.push(link);
  }

  /** Adds below `if TYPE_CHECKING:`. */
  addForTypes(link: Link): void {
    const statement = this.module.imports.findLast(({ isForTypes, scope }) => isForTypes && scope === this.module.top);
    if (statement) return this.addBeside(statement, link);
    if (!this.module.top.bound.has("TYPE_CHECKING")) this.addAtHead({ from: "typing", name: "TYPE_CHECKING" });
    this.#forTypes.push(link);
  }

  /** Whether a new import can bind the name without hiding anything, or being hidden. */
  isFree(name: string, isSame: (binding: Binding) => boolean = () => false): boolean {
    const bindings = this.module.bindings.filter(({ link }) => boundBy(link) === name);
    const uses = this.module.uses.filter((use) => use.name === name);
    if (bindings.length === 0) return uses.length === 0;
    return bindings.every(isSame) && !uses.some(({ isStore, attributes }) => isStore && attributes.length === 0);
  }

  /** Stages the changes, and gives their number. The file may have moved since it was read. */
  stage(stage: Stage, path = this.module.path): number {
    const splices = [...this.#statementSplices(), ...this.#headSplices(), ...this.others];
    if (splices.length > 0) stage.splice(stage.open(`${stage.project.root}/${path}`), splices);
    return splices.length;
  }

  #linksOf({ links }: Import): (Link | undefined)[] {
    return links.map((link) => (this.#replaced.has(link) ? this.#replaced.get(link) : link));
  }

  #leadingImports(): Import[] {
    const firstCode = this.module.statements.find(({ kind }) => kind !== "docstring" && kind !== "import");
    return this.module.imports.filter(({ start }) => start < (firstCode?.start ?? Infinity));
  }

  #headSplices(): Splice[] {
    const { module } = this;
    const leading = this.#leadingImports();
    const lines = importLines(this.#atHead).map((line) => `${line}\n`);
    const typed = importLines(this.#forTypes).map((line) => `    ${line}\n`);
    const block = typed.length > 0 ? `\nif TYPE_CHECKING:\n${typed.join("")}` : "";
    if (leading.length > 0) {
      const above = insertion(module.lineStart(leading[0]!.start), lines.length > 0 ? `${lines.join("")}\n` : "");
      return [above, insertion(module.nextLineStart(leading.at(-1)!.end), block)].filter(({ text }) => text !== "");
    }
    if (lines.length === 0 && block === "") return [];
    const first = module.statements.find(({ kind }) => kind !== "docstring");
    const { text } = module.opened;
    if (!first) return [insertion(text.length, `${text === "" ? "" : "\n"}${lines.join("")}${block}`)];
    return [insertion(first.start, `${lines.join("")}${block}${first.kind === "definition" ? "\n\n" : "\n"}`)];
  }

  #statementSplices(): Splice[] {
    const { module } = this;
    const changed = module.imports.filter(
      (statement) => this.#added.has(statement) || statement.links.some((link) => this.#replaced.has(link)),
    );
    const isEmptied = (statement: Import): boolean =>
      !this.#added.has(statement) && !this.#linksOf(statement).some(Boolean);
    const blocks = [...groupBy(changed.filter(isEmptied), ({ block }) => block?.start).values()];
    const removed = blocks.flatMap((statements) => this.#removal(statements)).sort((a, b) => a.start - b.start);
    const cuts = module.runsOf(removed.filter(({ needsPass }) => !needsPass));
    const depthAt = (start: number): number => indentationOf(module.after(start)).length;
    return [
      ...changed.filter((statement) => !isEmptied(statement)).flatMap((statement) => this.#rewrite(statement)),
      ...removed.filter(({ needsPass }) => needsPass).map(({ start, end }) => ({ start, end, text: "pass" })),
      ...cuts.map((run) => ({ ...withGap(module.lines, run, depthAt(run.start)), text: "" })),
    ];
  }

  /** What goes with some statements of one block. The block must not be left empty. */
  #removal(statements: readonly Import[]): (Span & { needsPass: boolean })[] {
    const { module } = this;
    const first = statements[0]!;
    const emptiesBlock = first.block?.size === statements.length;
    const outer = module.statements.find((statement) => isWithin(statement, first));
    if (emptiesBlock && outer?.kind === "typing") {
      const heading = module.opened.text.slice(outer.codeStart, first.start).replace(/#.*/g, "");
      const isAllOfIt = /^[^:]*:\s*$/.test(heading) && outer.end <= module.nextLineStart(statements.at(-1)!.end);
      if (isAllOfIt) return [{ start: outer.codeStart, end: outer.end, needsPass: false }];
    }
    return statements.map(({ start, end }) => {
      return { start, end, needsPass: !module.standsAlone({ start, end }) || (emptiesBlock && start === first.start) };
    });
  }

  #rewrite(statement: Import): Splice[] {
    const { module } = this;
    const links = this.#linksOf(statement);
    const added = this.#added.get(statement) ?? [];
    const old = statement.from?.text;
    const keepsFrom = old === undefined || links.some((link) => link?.from === old);
    const from = keepsFrom ? old : (links.find((link) => link?.from !== undefined)?.from ?? old);
    const stays = (link: Link | undefined): link is Link => link !== undefined && link.from === from;
    const kept = statement.links.filter((_, at) => stays(links[at]));
    const joins = (link: Link): boolean =>
      kept.length > 0 && from !== undefined && stays(link) && link.name !== STAR && kept[0]!.name !== STAR;
    const leaving = links.filter((link): link is Link => link !== undefined && !stays(link));
    const lines = importLines([...leaving, ...added.filter((link) => !joins(link))]);
    const isAlone = module.standsAlone(statement);
    const separator = isAlone ? `\n${module.before(statement.start)}` : "; ";
    if (kept.length === 0) return [{ start: statement.start, end: statement.end, text: lines.join(separator) }];
    const respelled = statement.links.flatMap((link, at) => {
      const text = linkText(links[at] ?? link);
      return kept.includes(link) && text !== linkText(link) ? { start: link.start, end: link.end, text } : [];
    });
    const rest = isAlone ? module.after(statement.end) : "";
    const below = lines.map((line) => separator + line + (DIRECTIVE.exec(rest)?.[0] ?? "")).join("");
    return [
      ...(from === old ? [] : [{ ...statement.from!, text: from! }]),
      ...respelled,
      ...additions(module, kept.at(-1)!, added.filter(joins).map(linkText)),
      ...removals(module, statement.links, new Set(statement.links.filter((link) => !kept.includes(link)))),
      ...(below === "" ? [] : [insertion(statement.end + rest.length, below)]),
    ];
  }
}
