import { posix } from "node:path";
import type * as Morph from "ts-morph";
import { TxError } from "../../../base/error.ts";
import { defaultMode, type Entry, isLeaf, sameEntry } from "../../../change/entry.ts";
import { copy, move } from "../../../stage/file-operations.ts";
import type { Stage } from "../../../stage/stage.ts";
import { isSource } from "../file-kinds.ts";
import { carryChange } from "./carry-change.ts";
import { sourceRedirects } from "./redirects.ts";
import { classicOptions, morphPackage } from "./classic.ts";
import { Layout } from "./layout.ts";
import { OverlayHost } from "./morph-host.ts";
import { NativeCompiler } from "./native.ts";
import { checkingOptions } from "./options.ts";
import { compilerPath, isInstalled } from "./sources.ts";

/** Enough files to tell a project's habits. */
const FILES_SAMPLED = 20;

function collision(path: string, cause: string): TxError {
  return new TxError(
    "COLLISION",
    `${path}: ${cause}`,
    "Call `await project.save()` before other edits to this file, and `await tx.project()` again after them, so that each sees the other's work.",
  );
}

/** A ts-morph project whose saves go to the stage, merged with whatever else the script has staged meanwhile. */
export class StagedProject {
  readonly project: Morph.Project;
  readonly #stage: Stage;
  /** Each file's text as the project last knew it; undefined where it knew of none. */
  readonly #bases = new Map<string, string | undefined>();
  /** Each source file by the path that it is staged at, which a move in the project leaves behind. */
  readonly #homes = new Map<string, Morph.SourceFile>();
  #stagedAtStart: ReadonlyMap<string, Entry>;

  constructor(stage: Stage) {
    this.#stage = stage;
    this.#stagedAtStart = new Map(stage.overlay.staged);
    const { layout, options } = NativeCompiler.use(stage.overlay, (compiler) => {
      const found = new Layout(stage.overlay, compiler);
      const here = `${compilerPath(stage.run.cwd())}/index.ts`;
      const largest = found.groups.toSorted((a, b) => b.files.length - a.files.length)[0];
      const nearest = found.configFor(here);
      return { layout: found, options: checkingOptions(found, nearest?.fileNames.size ? nearest : largest?.config) };
    });
    const fileSystem = new OverlayHost(
      stage.overlay,
      {
        cwd: stage.run.cwd,
        read: (file) => this.#read(file),
        write: (file, text) => this.#write(file, text),
        remove: (file) => this.#remove(file),
        makeFolder: (folder) => this.#makeFolder(folder),
        move: (from, to) => this.#move(from, to),
        copy: (from, to) => this.#copy(from, to),
      },
      sourceRedirects(layout),
    );
    this.project = new (morphPackage().Project)({
      fileSystem,
      compilerOptions: { ...classicOptions(options), allowJs: true, noEmit: false },
    });
    this.#add(layout.files);
    this.#adoptStyle();
  }

  /** Stages the project's unsaved changes: all of them, or none. */
  save(): void {
    this.#stage.overlay.atomically(() => this.project.saveSync());
  }

  /** After a save, shows the project what other calls have staged. The nodes of the changed files are forgotten. */
  refresh(): void {
    for (const sourceFile of this.project.getSourceFiles()) {
      const file = sourceFile.getFilePath();
      if (!this.#bases.has(file) || !sourceFile.isSaved() || this.#current(file) === this.#bases.get(file)) continue;
      this.#bases.set(file, this.#current(file));
      sourceFile.refreshFromFileSystemSync();
    }
    const { staged } = this.#stage.overlay;
    this.#add(
      [...staged]
        .filter(([file, entry]) => entry !== this.#stagedAtStart.get(file))
        .map(([file]) => compilerPath(file)),
    );
    this.#stagedAtStart = new Map(staged);
  }

  #add(files: readonly string[]): void {
    const root = compilerPath(this.#stage.project.root);
    for (const file of files.filter((name) => isSource(name) && !isInstalled(root, name))) {
      const sourceFile =
        this.#stage.overlay.locate(file, false).entry.kind === "file" && this.project.addSourceFileAtPathIfExists(file);
      if (sourceFile) this.#homes.set(file, sourceFile);
    }
  }

  /** ts-morph writes four spaces and double quotes unless it is told otherwise. */
  #adoptStyle(): void {
    const { IndentationText, QuoteKind } = morphPackage();
    const sample = [...this.#homes.values()]
      .slice(0, FILES_SAMPLED)
      .map((sourceFile) => sourceFile.getFullText())
      .join("\n");
    const times = (pattern: RegExp): number => sample.match(pattern)?.length ?? 0;
    const twos = times(/^\S.*\{\r?\n {2}\S/gm);
    const fours = times(/^\S.*\{\r?\n {4}\S/gm);
    const spaces = fours > twos ? IndentationText.FourSpaces : IndentationText.TwoSpaces;
    const usesTabs = times(/^\S.*\{\r?\n\t/gm) > Math.max(twos, fours);
    const usesSingleQuotes = times(/(from |import |require\()'/g) > times(/(from |import |require\()"/g);
    this.project.manipulationSettings.set({
      indentationText: usesTabs ? IndentationText.Tab : spaces,
      quoteKind: usesSingleQuotes ? QuoteKind.Single : QuoteKind.Double,
    });
  }

  #current(file: string): string | undefined {
    const { entry } = this.#stage.overlay.locate(file);
    return entry.kind === "file" && !entry.content.isBinary ? this.#stage.open(file).text : undefined;
  }

  #read(file: string): string | undefined {
    const text = this.#current(file);
    // A later read, by the compiler or the script, does not mean that the project's own copy has caught up.
    if (this.#bases.get(file) === undefined && this.project?.getSourceFile(file) === undefined)
      this.#bases.set(file, text);
    return text;
  }

  #changedBehindIt(file: string): boolean {
    if (this.#bases.has(file)) return this.#current(file) !== this.#bases.get(file);
    const { overlay } = this.#stage;
    const located = overlay.locate(file, false);
    return !sameEntry(located.entry, this.#stagedAtStart.get(located.file) ?? overlay.base.entry(located.file));
  }

  #write(given: string, text: string): void {
    const stage = this.#stage;
    const file = compilerPath(stage.locate(given).file);
    const current = this.#current(file);
    const shown = stage.shown(file);
    const base = this.#changedBehindIt(file) ? this.#bases.get(file) : current;
    if (base === text || current === text) return void this.#bases.set(file, text);
    if (current === undefined && base !== undefined)
      throw collision(shown, "tx.project() changed this file, and another call moved or removed it");
    if (current !== undefined && base === undefined)
      throw collision(shown, "tx.project() and another call both wrote this file");
    if (base === undefined || current === undefined) stage.write(file, text);
    else {
      const carried = carryChange({ base, mine: text, current }, stage.project.settings);
      if ("collidesAt" in carried)
        throw collision(`${shown}:${carried.collidesAt}`, "tx.project() and another edit both changed this line");
      stage.splice(stage.open(file), carried.splices);
    }
    this.#bases.set(file, text);
  }

  #leaves(top: string): string[] {
    const { overlay } = this.#stage;
    return [...overlay.subtree(overlay.locate(top, false).file)]
      .filter((file) => isLeaf(overlay.entry(file)))
      .map(compilerPath);
  }

  #remove(target: string): void {
    const stage = this.#stage;
    if (!stage.exists(target)) return;
    for (const file of this.#leaves(target)) {
      // ts-morph moves a file by deleting it and writing another. A real move keeps its mode, encoding and other edits.
      const sourceFile = this.#homes.get(file);
      const destination = sourceFile && !sourceFile.wasForgotten() ? sourceFile.getFilePath() : file;
      if (destination !== file && !stage.exists(destination)) this.#moveFile(file, destination);
      else if (this.#changedBehindIt(file))
        throw collision(stage.shown(file), "tx.project() removed this file, and another call changed it");
      this.#bases.set(file, undefined);
    }
    if (stage.exists(target)) stage.overlay.removeTree(stage.locate(target, false).file);
  }

  #moveFile(from: string, to: string): void {
    move(this.#stage, from, to);
    this.#bases.set(to, this.#bases.has(from) ? this.#bases.get(from) : this.#current(to)).set(from, undefined);
    const sourceFile = this.#homes.get(from);
    if (sourceFile) this.#homes.set(to, sourceFile).delete(from);
  }

  #move(from: string, to: string): void {
    for (const file of this.#leaves(from)) this.#moveFile(file, to + file.slice(from.length));
    const { overlay } = this.#stage;
    for (const folder of [...overlay.subtree(overlay.locate(from, false).file)].reverse()) {
      if (overlay.entry(folder).kind === "directory" && overlay.list(folder).size === 0) overlay.removeTree(folder);
    }
  }

  #copy(from: string, to: string): void {
    for (const file of this.#leaves(from)) {
      const target = to + file.slice(from.length);
      copy(this.#stage, file, target);
      this.#bases.set(target, this.#bases.get(file) ?? this.#current(target));
    }
  }

  #makeFolder(folder: string): void {
    const { overlay } = this.#stage;
    const { file, entry } = this.#stage.locateTarget(posix.normalize(folder));
    if (entry.kind !== "absent") return;
    overlay.makeParents(file);
    overlay.put(file, { kind: "directory", mode: defaultMode("directory") });
  }
}
