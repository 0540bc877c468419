import fs, { type Dirent, type Stats } from "node:fs";
import { errorCode } from "../base/error.ts";
import { byteSize } from "../base/wording.ts";
import { ancestorsOf } from "../change/changeset.ts";
import { sha256 } from "../change/content.ts";
import type { FolderRecord, StatCache } from "../store/stat-cache.ts";
import { IGNORED, sameNode, type TreeNode } from "../store/trees.ts";
import { ANOTHER_PROJECT, isLinkedWorktree, readIfAllowed } from "../tree/git-folder.ts";
import { globMatcher } from "../tree/glob-matcher.ts";
import { IGNORE_FILES, IgnoreRules } from "../tree/ignore.ts";
import type { Project } from "../tree/project.ts";
import { isTooDeepToEnter, TOO_DEEP, whyUnreadable } from "../tree/unreachable.ts";
import type { Counter } from "./guards.ts";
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
  "key" | "marks" | "matched" | "leaves" | "stamps" | "linked" | "files" | "bytes"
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

export interface SurveyOptions {
  /** Root-relative files to capture even if they are ignored. */
  named: readonly string[];
  counter: Counter;
  tracker?: ChangeTracker;
  /** Lists every folder, even one whose record still holds. */
  listsAll?: boolean;
}

/** What a folder takes over from the one above it. */
interface Inherited {
  above: IgnoreRules;
  /** An ignored folder is entered only on the way to something wanted. */
  isIgnored: boolean;
  /** Whether a rule matches the folder, which is entered all the same for the files in it that git tracks. */
  isTracked: boolean;
  /** For a tracker: all of this, and the named paths below, in one string. */
  context: string;
}

const MARKS = new Set<string>([...IGNORE_FILES, ".git"]);
const LANDING_TEMPORARY = /^\.txedit-[0-9a-f]+-\d+\.tmp$/;
const CHANGED_CODES = ["ENOENT", "ENOTDIR", "ELOOP", "EISDIR", "EINVAL", "ENXIO", "EAGAIN"];
const MAY_BE_ABSENT = { throwIfNoEntry: false };
export const CHANGED_MEANWHILE: TreeNode = ["unknown", "it changed while it was read"];
const WORKTREE: TreeNode = ["unknown", ANOTHER_PROJECT];

/** True for the node of a linked worktree. What happens in there is no business of this project's history. */
export function isWorktree(node: TreeNode | undefined): boolean {
  return sameNode(node, WORKTREE);
}

export function uncapturedFolder(folder: string, node: TreeNode): Scanned {
  return { node, files: 0, bytes: 0, unknown: [{ path: folder, reason: node[1] }] };
}

function pathIn(folder: string, name: string): string {
  return folder ? `${folder}/${name}` : name;
}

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
  readonly #project: Project;
  readonly #cache: StatCache;
  readonly #tracker: ChangeTracker | undefined;
  readonly #counter: Counter;
  readonly #listsAll: boolean;
  readonly #began = Date.now();
  readonly #settingsKey: string;
  /** For each folder, the names in it that are wanted whatever the rules say, or that lead to such a path. */
  readonly #wanted = new Map<string, Set<string>>();
  readonly #wantedKeys = new Map<string, string>();
  #captureGlobs: { matches: (path: string) => boolean; leadsThrough: string }[] | undefined;

  constructor(project: Project, cache: StatCache, { named, counter, tracker, listsAll = false }: SurveyOptions) {
    this.#project = project;
    this.#cache = cache;
    this.#tracker = tracker;
    this.#counter = counter;
    this.#listsAll = listsAll;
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

  run(): { root: SurveyedFolder; notes: string[] } {
    const above = rulesOnDisk(this.#project);
    const inherited = { above, isIgnored: false, isTracked: false, context: "" };
    const root = this.#visit("", fs.lstatSync(this.#project.root), inherited) as SurveyedFolder;
    return { root, notes: above.notes() };
  }

  #visit(folder: string, stats: Stats, inherited: Inherited): SurveyedFolder | Scanned {
    const { above, isIgnored, isTracked, context } = inherited;
    const absolute = `${this.#project.root}/${folder && `${folder}/`}`;
    const record = this.#cache.get(folder);
    // The watch comes before the look, so that no write falls between them.
    const isQuiet = this.#tracker?.watch(folder, stats) ?? false;
    const list = (): Dirent[] => fs.readdirSync(absolute, { withFileTypes: true });
    const hasSameNames = record && !this.#listsAll && (isQuiet || stampHolds(record.stamps, 0, stats));
    const entries = hasSameNames ? undefined : list();
    const marks = entries ? entries.map(({ name }) => name).filter((name) => MARKS.has(name)) : record!.marks;
    if (folder !== "" && marks.includes(".git") && isLinkedWorktree(absolute))
      return uncapturedFolder(folder, WORKTREE);
    const hasOwnRules = !isIgnored && (marks.length > 0 || isTracked);
    const rules = hasOwnRules ? above.enter(folder, (name) => marks.includes(name), isTracked) : above;
    const wanted = this.#wanted.get(folder);
    const key = `${rules.signature}${this.#settingsKey}${isIgnored}${wanted ? sha256([...wanted].join("/")) : ""}`;
    const hasSameChoice = hasSameNames && record.key === key && trackingHolds(folder, record, rules);
    const holds = hasSameChoice && (isQuiet || leavesHold(absolute, record));
    const fresh = holds
      ? undefined
      : this.#classify(folder, stats, entries ?? list(), rules, isIgnored, { key, marks });
    this.#counter.count(folder, fresh ?? record!);
    const surveyed: SurveyedFolder = { folder, stats, context, record, fresh, children: new Map() };
    this.#addChildren(surveyed, rules, isIgnored);
    return surveyed;
  }

  #addChildren({ folder, record, fresh, children }: SurveyedFolder, rules: IgnoreRules, isInIgnored: boolean): void {
    const wanted = this.#wanted.get(folder);
    const tracked = new Set((fresh ?? record!).matched.filter(([, , isTracked]) => isTracked).map(([name]) => name));
    const recorded = this.#tracker && new Map(record?.folders);
    const shared = this.#tracker && `${rules.signature}${rules.indexStamp}${this.#settingsKey}`;
    for (const name of fresh?.subfolders ?? record!.folders.map(([known]) => known)) {
      if (this.#counter.isHopeless?.(folder)) return;
      const child = pathIn(folder, name);
      const isAskedFor = wanted?.has(name) || this.#mayHoldCaptured(child);
      const isIgnored = isInIgnored || (isAskedFor && rules.ignoredBy(child, true) !== undefined);
      const context = shared ? `${shared}${isIgnored}${this.#wantedKeys.get(child) ?? ""}` : "";
      const settled = this.#tracker?.settled(child, context, recorded!.get(name));
      if (settled) this.#counter.count(child, settled);
      const inherited = { above: rules, isIgnored, isTracked: tracked.has(name), context };
      children.set(name, settled ?? this.#enter(child, inherited));
    }
  }

  #enter(folder: string, inherited: Inherited): SurveyedFolder | Scanned {
    if (isTooDeepToEnter(folder)) return uncapturedFolder(folder, ["unknown", TOO_DEEP]);
    try {
      const stats = fs.lstatSync(`${this.#project.root}/${folder}`);
      return stats.isDirectory() ? this.#visit(folder, stats, inherited) : uncapturedFolder(folder, CHANGED_MEANWHILE);
    } catch (error) {
      return uncapturedFolder(folder, unknownFor(error));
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
      matched: [],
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
      const file = pathIn(folder, name);
      const isFolder = entry.isDirectory();
      if (name[0] === "." && LANDING_TEMPORARY.test(name)) continue;
      // Listed, though never entered, so that a nested repository cannot vanish unnoticed.
      if (name === ".git" && folder !== "") fresh.uncaptured.set(name, IGNORED);
      if (rules.isReserved(file)) continue;
      const match = isIgnored ? undefined : rules.match(file, isFolder);
      if (match?.isTracked !== undefined) fresh.matched.push([name, isFolder, match.isTracked]);
      const isLeftOut =
        (isIgnored || (match !== undefined && !match.isTracked)) &&
        !wanted?.has(name) &&
        !(isFolder ? this.#mayHoldCaptured(file) : this.#globs().some(({ matches }) => matches(file)));
      if (isLeftOut) fresh.uncaptured.set(name, isFolder && isLinkedWorktree(`${root}/${file}`) ? WORKTREE : IGNORED);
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

/** False once git has begun or ceased to track an entry that a rule matches. Nothing else in the index matters. */
function trackingHolds(folder: string, { matched }: FolderRecord, rules: IgnoreRules): boolean {
  return matched.every(([name, isFolder, wasTracked]) => rules.tracks(pathIn(folder, name), isFolder) === wasTracked);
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
