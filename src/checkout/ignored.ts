// Brings what the project ignores into the copy, and decides what stays of the things that commands built there.
import fs from "node:fs";
import path from "node:path";
import { printable } from "../base/wording.ts";
import { lstatIfPresent } from "../tree/disk-entry.ts";
import { isLinkedWorktree } from "../tree/git-folder.ts";
import type { Project } from "../tree/project.ts";
import { isInside } from "../tree/root.ts";
import { Copier, fitsIn, signatureOf, UNSURE } from "./copier.ts";
import { makeLink, removeInside, removeTree } from "./files.ts";
import { gitSignature, makePrivateGit } from "./git.ts";
import { holdsPackages, isCache, isCacheAmongPackages, isOutput } from "./kinds.ts";
import type { Held, Holding } from "./manifest.ts";
import { linkedPackages } from "./packages.ts";
import type { Site } from "./site.ts";
import type { Built } from "./times.ts";

/** The most that is copied of one ignored thing. More is allowed where sharing would let a build reach the project. */
const COPIED = { files: 1000, bytes: 64 << 20 };
const COPIED_IF_BUILT = { files: 10_000, bytes: 512 << 20 };
/** Older than any source, and yet a time that a zip file can hold. */
const LONG_AGO = Date.UTC(1981, 0);

export class IgnoredThings {
  /** By path from the root. */
  readonly held: Map<string, Held>;
  /** False while the manifest still holds. */
  hasChanged = false;
  readonly #site: Site;
  readonly #project: Project;
  readonly #copier: Copier;
  #hasNewOutputs = false;

  constructor(site: Site, project: Project, held: Iterable<[string, Held]>) {
    this.#site = site;
    this.#project = project;
    this.#copier = new Copier(site);
    this.held = new Map(held);
  }

  /**
   * Outputs are kept or reset as one, since one of them may be a tool's record of the others. They are kept for the
   * command that built them, while the project's own stay the same. Any other command sees the project's.
   */
  sync(wanted: readonly string[], leftovers: readonly string[], isSameCommand: boolean, lastUsed: number): Built {
    const gone = new Set(this.held.keys());
    const real = wanted.filter((file) => !isLinkedWorktree(this.#real(file)));
    for (const file of real) gone.delete(file);
    const isOutdated = new Set(real.filter((file) => !this.#matchesProject(file)));
    const isPartOfOutputs = (file: string): boolean => (this.held.get(file)?.as ?? this.#holding(file)) === "output";
    const keepsOutputs = isSameCommand && ![...gone, ...isOutdated].some(isPartOfOutputs);
    const kept = leftovers.filter(
      (file) => isCache(this.#project, this.#copy(file)) || (keepsOutputs && !gone.has(file)),
    );
    for (const file of leftovers) if (!kept.includes(file)) removeTree(this.#copy(file));
    for (const file of gone) this.held.delete(file);
    this.hasChanged = gone.size > 0;
    for (const file of real) {
      const mayDiffer = keepsOutputs && this.held.get(file)?.as === "output";
      if (isOutdated.has(file) || !(mayDiffer || this.isAsGiven(file))) this.#bring(file);
    }
    const outputs = [...this.held].filter(
      ([file, { as }]) => as === "output" || as === "cache" || this.#mayBeBuilt(file),
    );
    const hasOutputs = kept.length + outputs.length > 0;
    return {
      until: hasOutputs ? Math.max(lastUsed, this.#copier.newest) : undefined,
      isFromProject: this.#hasNewOutputs || outputs.some(([file]) => this.#mayBeBuilt(file)),
    };
  }

  /** False once a command has changed the copy. A cache is the checkout's own, so it only has to be there. */
  isAsGiven(file: string): boolean {
    const { as, copy } = this.held.get(file)!;
    if (as === "cache") return lstatIfPresent(this.#copy(file))?.isDirectory() === true;
    return copy === this.#copySignature(file, as);
  }

  #real(file: string): string {
    return path.join(this.#site.root, file);
  }

  #copy(file: string): string {
    return path.join(this.#site.copy, file);
  }

  /** The project's own folder, which a build there may have changed unseen. */
  #mayBeBuilt(file: string): boolean {
    return this.held.get(file)?.as === "shared" && !holdsPackages(this.#real(file));
  }

  #holding(file: string): Holding {
    const real = this.#real(file);
    if (path.basename(file) === ".git") return "git";
    const stats = lstatIfPresent(real);
    // A build folder that is a link to another disk would be shared like any other.
    const isFolder = stats?.isDirectory() || (stats?.isSymbolicLink() && fs.existsSync(real + path.sep));
    if (isFolder && isCache(this.#project, real)) return "cache";
    if (!isFolder) return fitsIn(real, COPIED_IF_BUILT) ? "output" : "shared";
    if (isOutput(real)) return fitsIn(this.#source(file, "output"), COPIED_IF_BUILT) ? "output" : "cache";
    if (!fitsIn(real, COPIED)) return "shared";
    return holdsPackages(real) ? "installed" : "output";
  }

  /** Where the things to copy stand: behind the link, for a build folder that is one. */
  #source(file: string, as: Holding): string {
    const real = this.#real(file);
    const isBuilt = as === "cache" || (as === "output" && isOutput(real));
    const behind = isBuilt && fs.existsSync(real + path.sep) ? fs.realpathSync(real) : real;
    return isInside(this.#site.root, behind) && as !== "cache" ? real : behind;
  }

  #matchesProject(file: string): boolean {
    const held = this.held.get(file);
    return held !== undefined && held.real !== UNSURE && held.real === this.#realSignature(file, held.as);
  }

  #realSignature(file: string, as: Holding, began = Date.now()): string {
    const real = this.#source(file, as);
    const copy = this.#copy(file);
    if (as === "git") return gitSignature(path.dirname(real), copy, began);
    const isLive = as === "shared" && (this.#site.isBound || !holdsPackages(real));
    if (as === "cache" || isLive) return String(lstatIfPresent(real)?.isDirectory());
    return signatureOf(real, { copy, began, skips: as === "output" ? undefined : isCacheAmongPackages });
  }

  #copySignature(file: string, as: Holding): string {
    const holdsCaches = as === "installed" || as === "shared";
    return signatureOf(this.#copy(file), { skips: holdsCaches ? isCacheAmongPackages : undefined });
  }

  #bring(file: string): void {
    const as = this.#holding(file);
    const copy = this.#copy(file);
    const isFolder = lstatIfPresent(copy)?.isDirectory() && lstatIfPresent(this.#real(file))?.isDirectory();
    if (isFolder && (as === "installed" || as === "shared")) removeInside(copy, isCacheAmongPackages);
    else removeTree(copy);
    const began = Date.now();
    const remark = this.#make(file, as, this.#source(file, as), copy);
    this.held.set(file, {
      as,
      real: this.#realSignature(file, as, began),
      copy: this.#copySignature(file, as),
      remark,
    });
    this.#hasNewOutputs ||= as === "output" || as === "cache";
    this.hasChanged = true;
  }

  /** Gives what must be said about it, if anything. */
  #make(file: string, as: Holding, real: string, copy: string): string | undefined {
    const { isBound, root } = this.#site;
    const skips = isCacheAmongPackages;
    if (as === "git") makePrivateGit(this.#site, path.dirname(real), copy);
    else if (as === "output") this.#copier.copy(real, copy);
    else if (as === "installed") this.#copier.copy(real, copy, { skips });
    else if (as === "cache") return this.#seed(file, real, copy);
    else if (!isBound && holdsPackages(real))
      this.#copier.copy(real, copy, { skips, links: linkedPackages(root, real) });
    else if (!isBound) this.#link(real, copy);
    else if (fs.statSync(real).isDirectory()) fs.mkdirSync(copy, { recursive: true });
    else fs.writeFileSync(copy, "");
    return undefined;
  }

  #link(real: string, copy: string): void {
    removeTree(copy);
    makeLink(real, copy);
  }

  /** What was built at another path may have that path inside it, so there it counts as older than every source. */
  #seed(file: string, real: string, copy: string): string | undefined {
    fs.mkdirSync(copy);
    if (!fitsIn(real, COPIED_IF_BUILT))
      return `${printable(file)} is too large to copy, so the copy has its own, which began empty`;
    return void this.#copier.copy(real, copy, { time: this.#site.isBound ? undefined : LONG_AGO });
  }
}
