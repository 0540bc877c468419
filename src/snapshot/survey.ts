import fs, { type Dirent, type Stats } from "node:fs";
import { errorCode } from "../base/error.ts";
import { byteSize } from "../base/wording.ts";
import { ancestorsOf } from "../change/changeset.ts";
import { sha256 } from "../change/content.ts";
import type { FolderRecord, StatCache } from "../store/stat-cache.ts";
import { IGNORED, type TreeNode } from "../store/trees.ts";
import { readIfAllowed } from "../tree/git-folder.ts";
import { globMatcher } from "../tree/glob.ts";
import { IGNORE_FILES, IgnoreRules } from "../tree/ignore.ts";
import type { Project } from "../tree/project.ts";
import { isTooDeepToEnter, TOO_DEEP, whyUnreadable } from "../tree/unreachable.ts";
import { assertWithinLimits } from "./guards.ts";
import { quickStat } from "./quick-stat.ts";
import { STAMP_LENGTH, stampHolds, writeStamp } from "./stamps.ts";
import type { ChangeTracker } from "./tracker.ts";

export interface UnknownPath {
  path: string;
  reason: string;
}

/** A folder and all below it, once stored. */
export interface Scanned {
  node: TreeNode;
  files: number;
  bytes: number;
  /** What could not be captured, apart from what is ignored. */
  unknown: UnknownPath[];
}

/** A folder that has been listed afresh. Its files are not read yet. */
export interface FreshListing extends Pick<
  FolderRecord,
  "key" | "marks" | "leaves" | "stamps" | "linked" | "files" | "bytes"
> {
  /** The nodes that need no reading: what is ignored, too large or no file at all. */
  uncaptured: Map<string, TreeNode>;
  subfolders: string[];
}

export interface SurveyedFolder {
  folder: string;
  stats: Stats;
  /** What the folder inherits: rules, and named paths. */
  context: string;
  record: FolderRecord | undefined;
  /** Undefined when the record still holds. */
  fresh: FreshListing | undefined;
  children: Map<string, SurveyedFolder | Scanned>;
}

const MARKS = new Set<string>([...IGNORE_FILES, ".git"]);
const LANDING_TEMPORARY = /^\.txedit-[0-9a-f]+-\d+\.tmp$/;
const CHANGED_CODES = ["ENOENT", "ENOTDIR", "ELOOP", "EISDIR", "EINVAL", "ENXIO", "EAGAIN"];
const MAY_BE_ABSENT = { throwIfNoEntry: false };
export const CHANGED_MEANWHILE: TreeNode = ["unknown", "it changed while it was read"];

/** The node for something that could not be read. A failure that is not about that path is thrown on. */
export function unknownFor(error: unknown): TreeNode {
  const unreadable = whyUnreadable(error);
  if (unreadable) return ["unknown", unreadable];
  if (CHANGED_CODES.includes(errorCode(error) ?? "")) return CHANGED_MEANWHILE;
  throw error;
}

export function rulesOnDisk(project: Project): IgnoreRules {
  // Git does not follow a symlink to a rule file.
  const read = (file: string): string | undefined =>
    fs.lstatSync(file, MAY_BE_ABSENT)?.isFile() ? readIfAllowed(file) : undefined;
  return IgnoreRules.of(project, (file) => read(`${project.root}/${file}`));
}

/** The first half of a scan: it looks at names and stamps only, so a tree past the limits is refused before anything is read. Run it on the real disk. */
export class Survey {
  files = 0;
  bytes = 0;
  readonly #project: Project;
  readonly #cache: StatCache;
  readonly #tracker: ChangeTracker | undefined;
  readonly #began = Date.now();
  readonly #settingsKey: string;
  /** For each folder, the names in it that are wanted whatever the rules say, or that lead to such a path. */
  readonly #wanted = new Map<string, Set<string>>();
  readonly #wantedKeys = new Map<string, string>();
  #captureGlobs: { matches: (path: string) => boolean; leadsThrough: string }[] | undefined;

  constructor(project: Project, cache: StatCache, named: readonly string[], tracker?: ChangeTracker) {
    this.#project = project;
    this.#cache = cache;
    this.#tracker = tracker;
    const { captureIgnored, maxFileBytes } = project.settings.snapshot;
    this.#settingsKey = JSON.stringify([captureIgnored, maxFileBytes]);
    for (const file of [...new Set(named)].sort()) {
      let below = file;
      for (const folder of [...ancestorsOf(file), ""]) {
        this.#wanted.set(
          folder,
          (this.#wanted.get(folder) ?? new Set<string>()).add(below.slice(folder ? folder.length + 1 : 0)),
        );
        this.#wantedKeys.set(folder, `${this.#wantedKeys.get(folder) ?? ""}\n${file}`);
        below = folder;
      }
    }
  }

  run(): SurveyedFolder {
    const rules = rulesOnDisk(this.#project);
    return this.#visit("", fs.lstatSync(this.#project.root), rules, false, "");
  }

  #count({ files, bytes }: { files: number; bytes: number }, folder: string): void {
    assertWithinLimits(this.#project, (this.files += files), (this.bytes += bytes), folder);
  }

  #visit(folder: string, stats: Stats, above: IgnoreRules, isIgnored: boolean, context: string): SurveyedFolder {
    const absolute = `${this.#project.root}/${folder && `${folder}/`}`;
    const record = this.#cache.get(folder);
    // The watch comes before the look, so that no write falls between them.
    const isQuiet = this.#tracker?.watch(folder, stats) ?? false;
    const list = (): Dirent[] => fs.readdirSync(absolute, { withFileTypes: true });
    const entries = record && (isQuiet || stampHolds(record.stamps, 0, stats)) ? undefined : list();
    const marks = entries ? entries.map(({ name }) => name).filter((name) => MARKS.has(name)) : record!.marks;
    const rules = marks.length === 0 || isIgnored ? above : above.enter(folder, (name) => marks.includes(name));
    const wanted = this.#wanted.get(folder);
    const key = `${rules.signature}${this.#settingsKey}${isIgnored}${wanted ? sha256([...wanted].join("/")) : ""}`;
    const holds = !entries && record!.key === key && (isQuiet || leavesHold(absolute, record!));
    const fresh = holds
      ? undefined
      : this.#classify(folder, stats, entries ?? list(), rules, isIgnored, { key, marks });
    this.#count(fresh ?? record!, folder);

    const children = new Map<string, SurveyedFolder | Scanned>();
    const recorded = this.#tracker && new Map(record?.folders);
    for (const name of fresh?.subfolders ?? record!.folders.map(([known]) => known)) {
      const child = folder ? `${folder}/${name}` : name;
      // An ignored folder is entered only on the way to something wanted.
      const childIsIgnored =
        isIgnored ||
        ((wanted?.has(name) || this.#mayHoldCaptured(child)) && rules.ignoredBy(child, true) !== undefined);
      const inherited = this.#tracker
        ? `${rules.signature}${this.#settingsKey}${childIsIgnored}${this.#wantedKeys.get(child) ?? ""}`
        : "";
      const settled = this.#tracker?.settled(child, inherited, recorded!.get(name));
      if (settled) this.#count(settled, child);
      children.set(name, settled ?? this.#enter(child, rules, childIsIgnored, inherited));
    }
    return { folder, stats, context, record, fresh, children };
  }

  #enter(folder: string, rules: IgnoreRules, isIgnored: boolean, context: string): SurveyedFolder | Scanned {
    const unknown = (node: TreeNode): Scanned => ({
      node,
      files: 0,
      bytes: 0,
      unknown: [{ path: folder, reason: node[1] }],
    });
    if (isTooDeepToEnter(folder)) return unknown(["unknown", TOO_DEEP]);
    try {
      const stats = fs.lstatSync(`${this.#project.root}/${folder}`);
      return stats.isDirectory() ? this.#visit(folder, stats, rules, isIgnored, context) : unknown(CHANGED_MEANWHILE);
    } catch (error) {
      return unknown(unknownFor(error));
    }
  }

  /** True for a folder that a captureIgnored glob spells out, as "config/local/*.json" does config and config/local. */
  #mayHoldCaptured(folder: string): boolean {
    return this.#globs().some(
      ({ leadsThrough }) =>
        leadsThrough !== "" && (leadsThrough.startsWith(`${folder}/`) || folder.startsWith(leadsThrough)),
    );
  }

  #globs(): { matches: (path: string) => boolean; leadsThrough: string }[] {
    return (this.#captureGlobs ??= this.#project.settings.snapshot.captureIgnored.map((glob) => {
      let matcher: ((path: string) => boolean) | undefined;
      return {
        matches: (path) => (matcher ??= globMatcher(glob))(path),
        leadsThrough: /^(?:[^*?[{/]+\/)*/.exec(glob)![0],
      };
    }));
  }

  #classify(
    folder: string,
    own: Stats,
    entries: Dirent[],
    rules: IgnoreRules,
    isIgnored: boolean,
    known: Pick<FreshListing, "key" | "marks">,
  ): FreshListing {
    const { root } = this.#project;
    const stamps = new Float64Array((entries.length + 1) * STAMP_LENGTH);
    const fresh: FreshListing = {
      ...known,
      leaves: [],
      subfolders: [],
      uncaptured: new Map(),
      stamps,
      linked: false,
      files: 0,
      bytes: 0,
    };
    const wanted = this.#wanted.get(folder);
    writeStamp(stamps, 0, own, this.#began);
    for (const entry of entries) {
      const { name } = entry;
      const file = folder ? `${folder}/${name}` : name;
      const isFolder = entry.isDirectory();
      if (name[0] === "." && LANDING_TEMPORARY.test(name)) continue;
      // Listed, though never entered, so that a nested repository cannot vanish unnoticed.
      if (name === ".git" && folder !== "") fresh.uncaptured.set(name, IGNORED);
      if (rules.isReserved(file)) continue;
      const isLeftOut =
        (isIgnored || rules.ignoredBy(file, isFolder) !== undefined) &&
        !wanted?.has(name) &&
        !(isFolder ? this.#mayHoldCaptured(file) : this.#globs().some(({ matches }) => matches(file)));
      if (isLeftOut) fresh.uncaptured.set(name, IGNORED);
      else if (name.includes("\ufffd") && !fs.lstatSync(`${root}/${file}`, MAY_BE_ABSENT))
        fresh.uncaptured.set(name, ["unknown", "its name is not UTF-8"]);
      else if (isFolder) fresh.subfolders.push(name);
      else this.#addLeaf(fresh, name, `${root}/${file}`);
    }
    fresh.stamps = stamps.subarray(0, (fresh.leaves.length + 1) * STAMP_LENGTH);
    return fresh;
  }

  #addLeaf(fresh: FreshListing, name: string, file: string): void {
    const index = fresh.leaves.push(name);
    try {
      const stats = fs.lstatSync(file);
      writeStamp(fresh.stamps, index, stats, this.#began);
      const unknown = whyUncaptured(stats, this.#project.settings.snapshot.maxFileBytes);
      if (unknown) return void fresh.uncaptured.set(name, unknown);
      fresh.files++;
      fresh.bytes += stats.size;
      fresh.linked ||= stats.nlink > 1;
    } catch (error) {
      fresh.uncaptured.set(name, unknownFor(error));
    }
  }
}

function whyUncaptured(stats: Stats, maxFileBytes: number): TreeNode | undefined {
  if (stats.isSymbolicLink()) return undefined;
  if (stats.isDirectory()) return CHANGED_MEANWHILE;
  if (!stats.isFile()) return ["unknown", "a socket, pipe or device"];
  if (stats.size <= maxFileBytes) return undefined;
  return ["unknown", `over ${byteSize(maxFileBytes)}, the snapshot.maxFileBytes setting`];
}

/** The hot loop of an unchanged scan. */
function leavesHold(absolute: string, { leaves, stamps }: FolderRecord): boolean {
  try {
    for (let index = 0; index < leaves.length; index++) {
      if (!stampHolds(stamps, index + 1, quickStat(absolute + leaves[index]!))) return false;
    }
    return true;
  } catch {
    // The fresh listing meets the same failure, and records it.
    return false;
  }
}
