import { errorCode } from "../../../base/error.ts";
import { type Entry, isLeaf } from "../../../change/entry.ts";
import type { Layout } from "../compiler/layout.ts";
import { Resolver } from "../compiler/resolver.ts";
import { isSource } from "../file-kinds.ts";
import { type ModuleRecord, readModules } from "./module-record.ts";
import { withoutQuery } from "./specifiers.ts";
import { moduleText } from "./symbols.ts";

/** One step on the way to a definition: what is asked of which file. */
export interface Hop {
  readonly path: string;
  readonly names: readonly string[];
}

/** Whether to suppose that a name is in what cannot be looked into: an open file, or what it takes from `specifier`. */
export type Trust = (path: string, specifier?: string) => boolean;

/** A file without any of these passes nothing on, which spares parsing most importers. */
export const MAY_PASS_ON = /\bexport\s*(?:type\s*)?(?:[*{=]|default\s+[\w$]+\s*(?:;|$)|import\b)|\bexports\b/m;
/** Shared by the graphs before and after a change, since most files are the same in both. */
const records = new WeakMap<Entry, ModuleRecord | undefined>();

/** The modules of one state of the tree, by absolute path. Files are read and parsed only as questions reach them. */
export class ModuleGraph {
  readonly layout: Layout;
  /** The files that a question reached, and that could not be read or parsed. */
  readonly unchecked = new Set<string>();
  readonly #resolver: Resolver;

  constructor(layout: Layout) {
    this.layout = layout;
    this.#resolver = new Resolver(layout, { findsSources: true });
  }

  has(path: string): boolean {
    return isLeaf(this.#entry(path));
  }

  /** Undefined for a package from outside the project, and for a file that is missing or ignored. */
  resolve(specifier: string, importer: string): string | undefined {
    return this.#resolver.resolve(withoutQuery(specifier), importer)?.file;
  }

  text(path: string): string | undefined {
    try {
      const text = moduleText(this.#entry(path));
      if (text !== undefined) return text;
    } catch (error) {
      if (errorCode(error) === undefined) throw error;
    }
    this.unchecked.add(path);
    return undefined;
  }

  record(path: string): ModuleRecord | undefined {
    const entry = this.#entry(path);
    if (entry.kind !== "file") return undefined;
    if (!records.has(entry)) records.set(entry, readModules([{ path, text: this.text(path) }])[0]);
    if (!records.get(entry)) this.unchecked.add(path);
    return records.get(entry);
  }

  /** A file, and those whose every export it passes on. */
  starred(path: string): string[] {
    const reached = new Set([path]);
    for (const file of reached) {
      const targets = this.record(file)?.stars.map((star) => this.resolve(star, file) ?? "") ?? [];
      for (const target of targets.filter(isSource)) reached.add(target);
    }
    return [...reached];
  }

  /** Every name that a file exports, those of its `export *` targets included. */
  allExports(path: string): string[] {
    return this.starred(path).flatMap((file) => this.record(file)?.exports.map(({ name }) => name) ?? []);
  }

  /** The hops from a file to the definition of what is asked of it, or undefined when it has no such thing. */
  trace(hop: Hop, trusts: Trust, seen = new Set<string>()): Hop[] | undefined {
    const { path } = hop;
    const [name, ...rest] = hop.names;
    if (!this.has(path)) return undefined;
    if (name === undefined || !isSource(path)) return [hop];
    // A cycle can lengthen the names as it goes round, so only the first is part of the key.
    const key = `${path}\0${name}`;
    if (seen.has(key)) return undefined;
    seen.add(key);
    const text = this.text(path) ?? "";
    if (!text.includes(name) && !MAY_PASS_ON.test(text) && !trusts(path)) return undefined;
    const record = this.record(path);
    const onward = (specifier: string, names: readonly string[]): Hop[] | undefined => {
      const target = this.resolve(specifier, path);
      if (target === undefined) return trusts(path, specifier) ? [hop] : undefined;
      const hops = this.trace({ path: target, names }, trusts, seen);
      return hops && [hop, ...hops];
    };
    const own = record?.exports.findLast((one) => one.name === name);
    if (own) return own.from ? onward(own.from.specifier, [...own.from.names, ...rest]) : [hop];
    for (const star of name === "default" ? [] : (record?.stars ?? [])) {
      const hops = onward(star, hop.names);
      if (hops) return hops;
    }
    return (!record || record.isOpen) && trusts(path) ? [hop] : undefined;
  }

  #entry(path: string): Entry {
    return this.layout.overlay.locate(path, false).entry;
  }
}
