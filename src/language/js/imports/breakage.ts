import path from "node:path";
import { errorCode } from "../../../base/error.ts";
import { type Changeset, comparePaths } from "../../../change/changeset.ts";
import { type Entry, isLeaf } from "../../../change/entry.ts";
import { DiskTree } from "../../../tree/disk-tree.ts";
import { walkFiles } from "../../../stage/find-files.ts";
import { Overlay } from "../../../stage/overlay.ts";
import { LineIndex } from "../../../text/lines.ts";
import type { Project } from "../../../tree/project.ts";
import { childPath } from "../../../tree/root.ts";
import { type Hop, ModuleGraph, type Trust } from "./module-graph.ts";
import { mayImport, type Use } from "./module-record.ts";
import { MAX_MODULE_BYTES } from "./symbols.ts";

export interface Breakage {
  /** The file that goes, or that stops exporting the symbol. */
  path: string;
  /** "*" where only the file itself is asked for. */
  symbol: string;
  importer: string;
  line: number;
  /** From `path`, through any barrels, to `importer`. */
  chain: string[];
}

/** Finds more than the parser would, comments included: it only chooses the files worth parsing. */
const SPECIFIER =
  /\b(?:from|import|require)\s*(?:\(\s*)?(?:\/\*.{0,200}?\*\/\s*|\/\/.*\n\s*){0,4}["'`]([^"'`\r\n]+)["'`]/g;
const MAY_RE_EXPORT = /\bexport\s*(?:type\s*)?(?:[*{=]|default\s+[\w$]+\s*(?:;|$)|import\b)|\bexports\b/m;
const PLAIN_NAME = /^[\w$]+$/;
const UNREADABLE: Entry = { kind: "unknown", reason: "unreadable" };

/** The tree before and after a changeset, and the imports that work in the first and not in the second. */
export class BreakageSearch {
  /** Files that may be importers and could not be read or parsed. */
  readonly unchecked = new Set<string>();
  readonly #before: ModuleGraph;
  readonly #after: ModuleGraph;
  readonly #changes: ReadonlyMap<string, Changeset[number]>;
  readonly #lost = new Map<string, Omit<Breakage, "importer" | "line"> | undefined>();
  /** The losers and the barrels that pass them on. */
  #affected: ReadonlySet<string> = new Set();

  constructor(project: Project, changes: Changeset) {
    const overlay = new Overlay(new DiskTree(project));
    this.#changes = new Map(changes.map((change) => [change.path, change]));
    const untouched = walkFiles(overlay, project.root).filter((file) => !this.#changes.has(file));
    const graph = (side: "before" | "after"): ModuleGraph =>
      new ModuleGraph(
        new Set([...untouched, ...changes.filter((change) => isLeaf(change[side])).map((change) => change.path)]),
        (file): Entry =>
          this.unchecked.has(file)
            ? UNREADABLE
            : (this.#changes.get(file)?.[side] ??
              overlay.entry(childPath(project.root, file.replaceAll("/", path.sep)))),
      );
    [this.#before, this.#after] = [graph("before"), graph("after")];
  }

  /** `losers` are the files that go, or lose an export. */
  find(losers: readonly string[]): Breakage[] {
    const importers = this.#importersByFile();
    const moved = [...this.#changes.values()].filter(({ from, path: file }) => from !== undefined && mayImport(file));
    const suspects = new Set(moved.map((change) => change.path));
    const lostNames = this.#spread(losers, importers);
    this.#affected = new Set(lostNames.keys());
    const words = new Set([...lostNames.values()].flatMap((names) => [...names]));
    // A default import need not spell the name out, and the scan for words sees only plain ones.
    const isUnspelled = [...words].some((word) => word === "default" || !PLAIN_NAME.test(word));
    const spellsOne = new RegExp(
      [...words]
        .filter((word) => PLAIN_NAME.test(word))
        .join("|")
        .replaceAll("$", "\\$"),
    );
    for (const file of lostNames.keys()) {
      for (const importer of importers.get(file) ?? []) {
        if (isUnspelled || !this.#after.files.has(file) || spellsOne.test(this.#after.text(importer) ?? ""))
          suspects.add(importer);
      }
    }
    return [...suspects]
      .flatMap((importer) => this.#brokenIn(importer))
      .sort(
        (a, b) =>
          comparePaths(a.path, b.path) || comparePaths(a.symbol, b.symbol) || comparePaths(a.importer, b.importer),
      );
  }

  /** What a specifier meant before the change, in a file that may have moved since. */
  #formerTarget(importer: string, specifier: string): string | undefined {
    const { resolver } = this.#before;
    return (
      resolver.resolve(this.#changes.get(importer)?.from ?? importer, specifier) ??
      resolver.resolve(importer, specifier)
    );
  }

  #importersByFile(): Map<string, Set<string>> {
    const importers = new Map<string, Set<string>>();
    for (const file of this.#after.files) {
      for (const specifier of mayImport(file) ? this.#specifiersIn(file) : []) {
        const target = this.#formerTarget(file, specifier);
        if (target !== undefined) importers.set(target, (importers.get(target) ?? new Set<string>()).add(file));
      }
    }
    return importers;
  }

  /** Reads the file without parsing it. */
  #specifiersIn(file: string): string[] {
    try {
      const entry = this.#after.entry(file);
      if (entry.kind !== "file") return [];
      if (entry.content.weight > MAX_MODULE_BYTES) this.unchecked.add(file);
      else return Array.from(entry.content.text.matchAll(SPECIFIER), (match) => match[1]!);
    } catch (error) {
      if (errorCode(error) === undefined) throw error;
      this.unchecked.add(file);
    }
    return [];
  }

  /** The losers and the barrels that pass them on, each with the names that are first lost there. */
  #spread(losers: readonly string[], importers: Map<string, Set<string>>): Map<string, Set<string>> {
    const lostNames = new Map(
      losers.map((file) => {
        const kept = this.#after.record(file)?.exports;
        return [file, new Set([...this.#before.allExports(file)].filter((name) => !kept?.has(name) || kept.get(name)))];
      }),
    );
    for (const file of lostNames.keys()) {
      for (const importer of importers.get(file) ?? []) {
        const record = MAY_RE_EXPORT.test(this.#after.text(importer) ?? "") ? this.#after.record(importer) : undefined;
        const leadsHere = (specifier: string): boolean => this.#formerTarget(importer, specifier) === file;
        const passed = [...(record?.exports ?? [])].filter(([, source]) => source && leadsHere(source.specifier));
        if (passed.length === 0 && !record?.stars.some(leadsHere)) continue;
        const names = lostNames.get(importer) ?? new Set<string>();
        for (const [name, source] of passed)
          if (name !== source!.names[0] || !this.#after.files.has(file)) names.add(name);
        lostNames.set(importer, names);
      }
    }
    return lostNames;
  }

  #brokenIn(importer: string): Breakage[] {
    const record = this.#after.record(importer);
    if (!record?.isParsed) {
      this.unchecked.add(importer);
      return [];
    }
    const found = new Map<string, Breakage>();
    let lines: LineIndex | undefined;
    const members = record.imports.some((use) => this.#isNamespace(importer, use)) ? record.members() : [];
    for (const use of [...record.imports, ...members].sort((a, b) => a.offset - b.offset)) {
      const loss = this.#lossOf(importer, use);
      if (!loss || loss.path === importer || found.has(`${loss.path}\0${loss.symbol}`)) continue;
      const { line } = (lines ??= new LineIndex(this.#after.text(importer)!)).position(use.offset);
      found.set(`${loss.path}\0${loss.symbol}`, {
        path: loss.path,
        symbol: loss.symbol,
        importer,
        line,
        chain: [...loss.chain, importer],
      });
    }
    const named = new Set([...found.values()].filter(({ symbol }) => symbol !== "*").map((breakage) => breakage.path));
    return [...found.values()].filter((breakage) => breakage.symbol !== "*" || !named.has(breakage.path));
  }

  /** True when the use stood for a whole module, whose members are then exports too. */
  #isNamespace(importer: string, { specifier, names }: Use): boolean {
    const former = this.#formerTarget(importer, specifier);
    if (former === undefined || !this.#affected.has(former)) return false;
    return this.#before.trace({ path: former, names }, () => false)?.at(-1)!.names.length === 0;
  }

  #lossOf(importer: string, { specifier, names }: Use): Omit<Breakage, "importer" | "line"> | undefined {
    const [former, present] = [
      this.#formerTarget(importer, specifier),
      this.#after.resolver.resolve(importer, specifier),
    ];
    if (former === undefined || (former === present && !this.#affected.has(former))) return undefined;
    const key = [former, present, ...names].join("\0");
    if (!this.#lost.has(key)) this.#lost.set(key, this.#traceLoss(former, present, names));
    return this.#lost.get(key);
  }

  #traceLoss(
    former: string,
    present: string | undefined,
    names: readonly string[],
  ): Omit<Breakage, "importer" | "line"> | undefined {
    const isThere = (hop: Hop): boolean => this.#after.trace(hop, this.#isNewlyOpaque) !== undefined;
    if (present !== undefined && isThere({ path: present, names })) return undefined;
    const hops =
      this.#before.trace({ path: former, names }, () => false) ??
      (present === undefined ? [{ path: former, names }] : undefined);
    if (!hops) return undefined;
    // The loss is at the hop nearest the definition that no longer answers, or at the first when it cannot be reached.
    const at =
      present === undefined
        ? 0
        : Math.max(
            0,
            hops.findLastIndex((hop) => !isThere(hop)),
          );
    return {
      path: hops[at]!.path,
      symbol: hops[at]!.names[0] ?? "*",
      chain: hops
        .slice(0, at + 1)
        .map((hop) => hop.path)
        .reverse(),
    };
  }

  /** A name that had a known home cannot have come from what was already opaque. It may have gone to what is newly so. */
  readonly #isNewlyOpaque: Trust = (file, specifier) => {
    if (!this.#changes.has(file)) return false;
    if (specifier === undefined) return true;
    return this.#formerTarget(file, specifier) === undefined && !this.#before.record(file)?.stars.includes(specifier);
  };
}
