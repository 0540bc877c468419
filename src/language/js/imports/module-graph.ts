import type { Entry } from "../../../change/entry.ts";
import { isModuleFile, type ModuleRecord, readModule } from "./module-record.ts";
import { Resolver, type Sources } from "./resolver.ts";
import { moduleText } from "./symbols.ts";

/** One step on the way to a definition: what is asked of which file. */
export interface Hop {
  readonly path: string;
  readonly names: readonly string[];
}

/** Whether something that cannot be looked into may be taken to hold a name: an open file, or what it passes on from `specifier`. */
export type Trust = (path: string, specifier?: string) => boolean;

const MAY_PASS_ON = /\bexport\s*(?:type\s*)?[*=]|\bexports\b/;
/** Shared by the graphs before and after a change, since most files are the same in both. */
const records = new WeakMap<Entry, ModuleRecord | undefined>();

/** The modules of one state of the tree. Files are read and parsed only as questions reach them. */
export class ModuleGraph implements Sources {
  readonly files: ReadonlySet<string>;
  readonly entry: (path: string) => Entry;
  readonly resolver = new Resolver(this);

  constructor(files: ReadonlySet<string>, entry: (path: string) => Entry) {
    this.files = files;
    this.entry = entry;
  }

  text(path: string): string | undefined {
    return moduleText(this.entry(path));
  }

  record(path: string): ModuleRecord | undefined {
    const entry = this.entry(path);
    if (entry.kind !== "file") return undefined;
    if (!records.has(entry)) {
      const text = moduleText(entry);
      records.set(entry, text === undefined ? undefined : readModule(path, text));
    }
    return records.get(entry);
  }

  /** Every name that a file exports, those of its `export *` targets included. */
  allExports(path: string): Set<string> {
    const [names, reached] = [new Set<string>(), new Set([path])];
    for (const file of reached) {
      const record = isModuleFile(file) ? this.record(file) : undefined;
      for (const name of record?.exports.keys() ?? []) names.add(name);
      for (const star of record?.stars ?? []) reached.add(this.resolver.resolve(file, star) ?? path);
    }
    return names;
  }

  /** The hops from a file to the definition of what is asked of it, or undefined when it has no such thing. */
  trace(hop: Hop, trusts: Trust, seen = new Set<string>()): Hop[] | undefined {
    const {
      path,
      names: [name, ...rest],
    } = hop;
    if (!this.files.has(path)) return undefined;
    if (name === undefined || !isModuleFile(path)) return [hop];
    // A cycle can lengthen the names as it goes round, so only the first is part of the key.
    const key = `${path}\0${name}`;
    if (seen.has(key)) return undefined;
    seen.add(key);
    const text = this.text(path);
    if (text !== undefined && /^\w+$/.test(name) && !text.includes(name) && !MAY_PASS_ON.test(text) && !trusts(path))
      return undefined;
    const record = this.record(path);
    const onward = (specifier: string, names: readonly string[]): Hop[] | undefined => {
      const target = this.resolver.resolve(path, specifier);
      if (target === undefined) return trusts(path, specifier) ? [hop] : undefined;
      const hops = this.trace({ path: target, names }, trusts, seen);
      return hops && [hop, ...hops];
    };
    if (record?.exports.has(name)) {
      const source = record.exports.get(name);
      return source ? onward(source.specifier, [...source.names, ...rest]) : [hop];
    }
    for (const star of name === "default" ? [] : (record?.stars ?? [])) {
      const hops = onward(star, hop.names);
      if (hops) return hops;
    }
    return (!record || record.isOpen) && trusts(path) ? [hop] : undefined;
  }
}
