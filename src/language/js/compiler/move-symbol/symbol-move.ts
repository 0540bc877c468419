// What the steps of one move share.
import { TxError } from "../../../../base/error.ts";
import { printable } from "../../../../base/wording.ts";
import type { Stage } from "../../../../stage/stage.ts";
import { isJavaScript, isSource, mayImport } from "../../file-kinds.ts";
import { ModuleGraph } from "../../imports/module-graph.ts";
import { isRelative, withoutQuery } from "../../imports/specifiers.ts";
import type { Layout } from "../layout.ts";
import { type Import, importsIn } from "../move.ts";
import { type Form, Resolver } from "../resolver.ts";
import { respell, spellLike } from "../respell.ts";
import { jsonAt } from "../sources.ts";
import type { Division } from "./division.ts";
import { LinkEdit, styleOf } from "./link-edit.ts";
import { type Link, ParsedModule } from "./parsed-module.ts";
import { ts } from "./syntax.ts";

/** Where a name is defined: a file of the project, or else a package. */
export interface Origin {
  readonly module: string;
  readonly name: string;
}

export class SymbolMove {
  readonly stage: Stage;
  readonly layout: Layout;
  readonly resolver: Resolver;
  readonly graph: ModuleGraph;
  readonly division: Division;
  /** All that looks like an import of one of the project's files. */
  readonly imports: readonly Import[];
  readonly source: LinkEdit;
  readonly target: LinkEdit;
  readonly edits = new Map<string, LinkEdit>();

  constructor(stage: Stage, layout: Layout, source: ParsedModule, target: ParsedModule, division: Division) {
    this.stage = stage;
    this.layout = layout;
    this.resolver = new Resolver(layout);
    this.graph = new ModuleGraph(layout);
    this.division = division;
    this.imports = importsIn(stage, layout);
    const neighbour = this.imports.find(({ resolution }) => resolution?.file === source.file)?.importer;
    const usual = neighbour === undefined ? undefined : styleOf(new ParsedModule(stage.open(neighbour)));
    this.source = this.#begin(source, styleOf(source, usual));
    this.target = this.#begin(target, styleOf(target, this.source.style));
  }

  editOf(file: string): LinkEdit {
    if (this.edits.has(file)) return this.edits.get(file)!;
    const module = new ParsedModule(this.stage.open(file));
    return this.#begin(module, styleOf(module));
  }

  /** The file that a specifier leads to, or else the specifier. */
  moduleOf(specifier: string, importer: string): string {
    return this.resolver.resolve(specifier, importer)?.file ?? specifier;
  }

  /** Follows a link through any barrels. */
  originOf({ specifier, taken }: Pick<Link, "specifier" | "taken">, importer: string): Origin {
    const module = this.moduleOf(specifier, importer);
    const isTraceable = taken !== "*" && module !== specifier && mayImport(module);
    const last = isTraceable ? this.graph.trace({ path: module, names: [taken] }, () => false)?.at(-1) : undefined;
    return last ? { module: last.path, name: last.names[0] ?? "*" } : { module, name: taken };
  }

  /** An importer's specifier for the source, changed to reach the target; undefined where none can. */
  towardTarget(specifier: string, importer: string): string | undefined {
    const resolution = this.resolver.resolve(specifier, importer);
    return resolution && spellLike({ path: specifier, resolution }, importer, this.target.module.file, this.resolver);
  }

  /** One of the source's specifiers, as the target has to write it. */
  carried(specifier: string): string {
    const importer = this.source.module.file;
    const path = withoutQuery(specifier);
    const resolution = this.resolver.resolve(path, importer);
    const old = { importer, path, resolution };
    const spelled = respell(old, this.resolver, (file) => file, this.target.module.file);
    return (spelled ?? this.between(this.target, resolution!.file)) + specifier.slice(path.length);
  }

  /** A specifier for a new import, spelled like the importer's others, or else like the project's. */
  between({ module }: LinkEdit, file: string): string {
    const importer = module.file;
    const usable = this.imports.filter(
      ({ resolution, isPlainPath }) =>
        resolution && !isPlainPath && isSource(resolution.file) && !resolution.alias?.crossesPackages,
    );
    const nearby = [importer, this.source.module.file].map((one) => usable.filter((old) => old.importer === one));
    const ofSource = usable.filter(({ resolution }) => resolution!.file === this.source.module.file);
    const models = [...nearby, ofSource].find(({ length }) => length > 0) ?? [];
    const model = models.find(({ path }) => isRelative(path)) ?? models[0];
    const resolution = model?.resolution ?? { file, written: file, form: this.#usualForm(importer) };
    const spelled = spellLike({ path: model?.path ?? "./", resolution }, importer, file, this.resolver);
    if (spelled !== undefined) return spelled;
    const message = `no specifier leads from ${printable(module.opened.path)} to ${printable(this.stage.shown(file))}`;
    throw new TxError("SCRIPT", message, "Choose another target file.");
  }

  #usualForm(importer: string): Form {
    const options = this.layout.configFor(importer)?.options;
    if (isJavaScript(importer) || options?.allowImportingTsExtensions) return "exact";
    if (!options) return jsonAt(this.layout.overlay, `${this.layout.root}/package.json`).type ? "output" : "bare";
    const kind: number = options.module ?? 0;
    return kind >= ts.ModuleKind.Node16 && kind <= ts.ModuleKind.NodeNext ? "output" : "bare";
  }

  #begin(module: ParsedModule, style: LinkEdit["style"]): LinkEdit {
    const edit = new LinkEdit(module, style, (specifier) => this.moduleOf(specifier, module.file));
    this.edits.set(module.file, edit);
    return edit;
  }
}
