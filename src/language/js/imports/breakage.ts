import { posix } from "node:path";
import { groupBy } from "../../../base/collections.ts";
import { type Changeset, comparePaths } from "../../../change/changeset.ts";
import { isLeaf } from "../../../change/entry.ts";
import { Overlay } from "../../../stage/overlay.ts";
import { LineIndex } from "../../../text/lines.ts";
import { DiskTree } from "../../../tree/disk-tree.ts";
import type { Project } from "../../../tree/project.ts";
import { ChangedTree } from "../../../tree/view.ts";
import { Layout } from "../compiler/layout.ts";
import { NativeCompiler } from "../compiler/native.ts";
import { compilerPath, textAt } from "../compiler/sources.ts";
import { mayImport } from "../file-kinds.ts";
import { type Hop, MAY_PASS_ON, ModuleGraph, type Trust } from "./module-graph.ts";
import type { Use } from "./module-record.ts";
import { ImportJudge } from "./new-imports.ts";
import { isRelative, possibleSpecifiers } from "./specifiers.ts";

export interface Breakage {
  /** The file that goes, or that stops exporting the symbol. */
  path: string;
  /** "*" where only the file itself is asked for. */
  symbol: string;
  importer: string;
  line: number;
  /** From `path`, through any barrels, to `importer`. */
  chain: string[];
  /** As it is written, for an import that the change itself brings. `path` is then where it points. */
  specifier?: string;
}

/** A file that imports a broken importer, directly or through others. */
export interface Dependent {
  path: string;
  /** The next file on the way to the broken import. */
  through: string;
}

export interface Found {
  broken: Breakage[];
  dependents: Dependent[];
  unchecked: string[];
}

type Link = { importer: string; specifier: string; file: string | undefined };
type Loss = Omit<Breakage, "importer" | "line">;

/** A config with none of these keys has no say in where a specifier leads, so the compiler need not start. */
const BEARS_ON_SPECIFIERS = /"(?:paths|baseUrl|rootDirs|extends|references|composite)"/;

function graphOf(disk: DiskTree, changes: Changeset, side: "before" | "after"): ModuleGraph {
  const root = compilerPath(disk.project.root);
  const overlay = new Overlay(new ChangedTree(disk, changes, side));
  // The compiler reads configs from the disk, unless one is staged.
  for (const { path, after } of side === "after" ? changes : [])
    if (path.endsWith(".json") && after.kind !== "unknown")
      overlay.put(overlay.locate(`${root}/${path}`, false).file, after);
  const changed = changes.filter((change) => isLeaf(change[side])).map(({ path }) => `${root}/${path}`);
  return NativeCompiler.use(overlay, (compiler) => {
    const parseConfig = (file: string) =>
      BEARS_ON_SPECIFIERS.test(textAt(overlay, file) ?? "")
        ? compiler.parseConfig(file)
        : { options: {}, fileNames: [], errors: [] };
    return new ModuleGraph(new Layout(overlay, { parseConfig }, changed));
  });
}

/** The tree before and after a changeset, and the imports that work in the first and not in the second. */
export class BreakageSearch {
  readonly #root: string;
  readonly #before: ModuleGraph;
  readonly #after: ModuleGraph;
  /** Each changed file, with the path that it had before. */
  readonly #origins: ReadonlyMap<string, string>;
  readonly #losses = new Map<string, Loss | undefined>();
  /** The losers and the barrels that pass them on. */
  readonly #affected = new Set<string>();
  #judge: ImportJudge | undefined;

  constructor(project: Project, changes: Changeset) {
    const disk = new DiskTree(project, { light: true });
    this.#root = `${compilerPath(project.root)}/`;
    this.#before = graphOf(disk, changes, "before");
    this.#after = graphOf(disk, changes, "after");
    this.#origins = new Map(changes.map(({ path, from = path }) => [this.#root + path, this.#root + from]));
  }

  /**
   * `losers` are the files that go, or lose an export, and `gainers` those with a new import. `unchecked` could not be
   * read or parsed.
   */
  find(losers: readonly string[], gainers: readonly string[]): Found {
    for (const path of losers) this.#affected.add(this.#root + path);
    const moved = [...this.#origins.keys()].filter((file) => this.#origins.get(file) !== file && mayImport(file));
    const suspects = losers.length > 0 ? this.#suspects() : [];
    const importing = gainers.map((path) => this.#root + path);
    const lost = [...new Set([...moved, ...suspects, ...importing])].flatMap((importer) => this.#brokenIn(importer));
    const broken = [...lost, ...importing.flatMap((file) => this.#brokenFromTheStart(file))];
    broken.sort(
      (a, b) =>
        comparePaths(a.path, b.path) || comparePaths(a.symbol, b.symbol) || comparePaths(a.importer, b.importer),
    );
    const unchecked = [...this.#after.unchecked, ...this.#before.unchecked].map(this.#shown);
    return { broken, dependents: this.#dependentsOf(broken), unchecked };
  }

  /** The new imports of a file that lead to no file, or to one without the name. */
  #brokenFromTheStart(file: string): Breakage[] {
    const judge = (this.#judge ??= new ImportJudge(this.#before, this.#after));
    const keyOf = ({ specifier, names }: Use): string => `${specifier}\0${names[0]}`;
    const old = this.#before.record(this.#origins.get(file) ?? file)?.imports ?? [];
    const oldKeys = new Set(old.map(keyOf));
    const importer = this.#shown(file);
    const lines = new LineIndex(this.#after.text(file) ?? "");
    const found = new Map<string, Breakage>();
    for (const use of this.#after.record(file)?.imports ?? []) {
      const { specifier, names, offset } = use;
      if (oldKeys.has(keyOf(use)) || this.#lossOf(use, file)) continue;
      const isNewModule = !old.some((one) => one.specifier === specifier);
      const lacking = judge.lacking(use, file);
      if (lacking === undefined && !(isNewModule && judge.leadsNowhere(specifier, file))) continue;
      const pointed = isRelative(specifier) ? posix.join(posix.dirname(importer), specifier) : specifier;
      const path = lacking === undefined ? pointed : this.#shown(lacking);
      const symbol = lacking === undefined ? "*" : names[0]!;
      const { line } = lines.position(offset);
      const key = `${path}\0${symbol}`;
      if (!found.has(key)) found.set(key, { path, symbol, importer, line, chain: [path, importer], specifier });
    }
    return [...found.values()];
  }

  /** The files that import the broken importers, to any depth, the nearest first. */
  #dependentsOf(broken: readonly Breakage[]): Dependent[] {
    if (broken.length === 0) return [];
    const links = this.#links((specifier, importer) => this.#after.resolve(specifier, importer));
    const linksTo = groupBy(links, ({ file }) => file);
    const reached = new Set(broken.map(({ importer }) => this.#root + importer));
    const dependents: Dependent[] = [];
    for (const file of reached) {
      for (const { importer, specifier } of linksTo.get(file) ?? []) {
        if (reached.has(importer)) continue;
        if (!this.#after.record(importer)?.imports.some((use) => use.specifier === specifier)) continue;
        reached.add(importer);
        dependents.push({ path: this.#shown(importer), through: this.#shown(file) });
      }
    }
    return dependents;
  }

  /** All that looks like an import in the tree after the change, with the file that `resolve` gives for it. */
  #links(resolve: (specifier: string, importer: string) => string | undefined): Link[] {
    return this.#after.layout.files.filter(mayImport).flatMap((importer) =>
      possibleSpecifiers(this.#after.text(importer) ?? "").map(({ text }) => ({
        importer,
        specifier: text,
        file: resolve(text, importer),
      })),
    );
  }

  readonly #shown = (file: string): string => file.slice(this.#root.length);

  /** What a specifier meant before the change, in a file that may have moved since. */
  #formerTarget(specifier: string, importer: string): string | undefined {
    const origin = this.#origins.get(importer) ?? importer;
    return this.#before.resolve(specifier, origin) ?? this.#before.resolve(specifier, importer);
  }

  /** The importers that are worth parsing. On the way, each barrel that passes an affected file on joins those. */
  #suspects(): string[] {
    const links = this.#links((specifier, importer) => this.#formerTarget(specifier, importer));
    const linksTo = groupBy(links, ({ file }) => file);
    const lostNames = new Set([...this.#affected].flatMap((file) => this.#namesLostIn(file)));
    for (const file of this.#affected) {
      for (const { importer } of linksTo.get(file) ?? []) {
        const record = MAY_PASS_ON.test(this.#after.text(importer)!) ? this.#after.record(importer) : undefined;
        const leadsHere = (specifier: string): boolean => this.#formerTarget(specifier, importer) === file;
        const passed = record?.exports.filter(({ from }) => from && leadsHere(from.specifier)) ?? [];
        if (passed.length > 0 || record?.stars.some(leadsHere)) this.#affected.add(importer);
        for (const { name, from } of passed) if (name !== from!.names[0] || !this.#after.has(file)) lostNames.add(name);
      }
    }
    // Only a default import need not spell its name out.
    const words = lostNames.has("default") ? [""] : [...lostNames];
    const mayUseOne = (importer: string): boolean => words.some((word) => this.#after.text(importer)!.includes(word));
    return links
      .filter(({ file, importer }) => this.#affected.has(file!) && (!this.#after.has(file!) || mayUseOne(importer)))
      .map(({ importer }) => importer);
  }

  /** The names that a file exported, and does not define now. */
  #namesLostIn(file: string): string[] {
    const kept = new Set(this.#after.record(file)?.exports.map(({ name, from }) => (from ? undefined : name)));
    return this.#before.allExports(file).filter((name) => !kept.has(name));
  }

  #brokenIn(file: string): Breakage[] {
    const { imports = [], members = [] } = this.#after.record(file) ?? {};
    const importer = this.#shown(file);
    const lines = new LineIndex(this.#after.text(file) ?? "");
    const found = new Map<string, Breakage>();
    for (const use of [...imports, ...members].sort((a, b) => a.offset - b.offset)) {
      const loss = this.#lossOf(use, file);
      const key = `${loss?.path}\0${loss?.symbol}`;
      if (!loss || loss.path === importer || found.has(key)) continue;
      const { path, symbol, chain } = loss;
      found.set(key, { path, symbol, importer, line: lines.position(use.offset).line, chain: [...chain, importer] });
    }
    const named = new Set([...found.values()].filter(({ symbol }) => symbol !== "*").map(({ path }) => path));
    return [...found.values()].filter(({ path, symbol }) => symbol !== "*" || !named.has(path));
  }

  #lossOf({ specifier, names }: Use, importer: string): Loss | undefined {
    const former = this.#formerTarget(specifier, importer);
    const present = this.#after.resolve(specifier, importer);
    if (former === undefined || (former === present && !this.#affected.has(former))) return undefined;
    const key = [former, present, ...names].join("\0");
    if (!this.#losses.has(key)) this.#losses.set(key, this.#traceLoss({ path: former, names }, present));
    return this.#losses.get(key);
  }

  #traceLoss(first: Hop, present: string | undefined): Loss | undefined {
    const lossAt = (way: readonly Hop[]): Loss => {
      const chain = way.map(({ path }) => this.#shown(path)).reverse();
      return { path: chain[0]!, symbol: way.at(-1)!.names[0] ?? "*", chain };
    };
    const isGone = (hop: Hop): boolean => !this.#after.trace(hop, this.#isNewlyOpaque);
    if (present === undefined) return lossAt([first]);
    if (!isGone({ path: present, names: first.names })) return undefined;
    const hops = this.#before.trace(first, () => false);
    // The loss is at the hop nearest the definition that no longer answers.
    return hops && lossAt(hops.slice(0, Math.max(0, hops.findLastIndex(isGone)) + 1));
  }

  /** A name with a known home did not come from what was already opaque. It may have gone to what is newly so. */
  readonly #isNewlyOpaque: Trust = (file, specifier) => {
    if (!this.#origins.has(file)) return false;
    if (specifier === undefined) return true;
    return this.#formerTarget(specifier, file) === undefined && !this.#before.record(file)?.stars.includes(specifier);
  };
}
