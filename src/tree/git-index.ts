// Which paths git tracks. libgit2 takes as long to list them as a whole hook may, so its list is kept in the store's
// folder until the index changes.
import path from "node:path";
import { disk, PRIVATE_FILE } from "../base/disk.ts";
import { errorMessage } from "../base/error.ts";
import { askEsGit, withoutGitSettings } from "../base/es-git.ts";
import { sha256 } from "../change/content.ts";
import { readIfAllowed } from "./git-folder.ts";
import { holdsPath, type PathList } from "./path-list.ts";
import { expectedFolder, type Project } from "./project.ts";

export interface IndexRequest {
  index: string;
  ignoreCase: boolean;
}

/** What one version of an index gave. */
export interface IndexAnswer {
  paths: PathList;
  /** Why libgit2 refused it. */
  problem?: string;
}

/** The first line of a cache file. The paths follow it. */
interface Header {
  stamp: string;
  /** Tells a file that a crash cut short. */
  length: number;
  problem?: string;
}

const NO_INDEX = "none";

/** The newest answer for each index, since one script may glob many times. */
const remembered = new Map<string, { stamp: string; answer: IndexAnswer }>();

/** git never writes into an index. It renames a new file over it, which its stat always shows. */
function stampOf({ index, ignoreCase }: IndexRequest): string {
  try {
    const stats = disk.statSync(index, { throwIfNoEntry: false });
    return stats ? [stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs, ignoreCase].join() : NO_INDEX;
  } catch {
    // Reading it fails too, and says why.
    return "unreachable";
  }
}

function readCache(file: string, stamp: string): IndexAnswer | undefined {
  const text = readIfAllowed(file) ?? "";
  const headerEnd = text.indexOf("\n");
  try {
    const header = JSON.parse(text.slice(0, headerEnd)) as Header;
    const paths = text.slice(headerEnd + 1);
    return header.stamp === stamp && header.length === paths.length ? { paths, problem: header.problem } : undefined;
  } catch {
    return undefined;
  }
}

function writeCache(file: string, stamp: string, { paths, problem }: IndexAnswer): void {
  const header: Header = { stamp, length: paths.length, problem };
  const draft = `${file}.${process.pid}`;
  try {
    disk.writeFileSync(draft, `${JSON.stringify(header)}\n${paths}`, { mode: PRIVATE_FILE });
    disk.renameSync(draft, file);
  } catch {
    // There is no store yet, or no room in it. The next command asks libgit2 again.
    if (disk.existsSync(draft)) disk.rmSync(draft, { force: true });
  }
}

function askLibgit2(request: IndexRequest): IndexAnswer {
  const reply = withoutGitSettings(() => askEsGit<IndexAnswer>(request));
  if ("failure" in reply) throw new Error(reply.failure);
  return reply;
}

/** One repository's index, for the length of one walk. Nothing is read before the first question. */
export class GitIndex {
  readonly #request: IndexRequest;
  readonly #project: Project;
  #stamp: string | undefined;
  #answer: IndexAnswer | undefined;

  constructor(request: IndexRequest, project: Project) {
    this.#request = request;
    this.#project = project;
  }

  get file(): string {
    return this.#request.index;
  }

  /** Changes whenever the index does. */
  get stamp(): string {
    return (this.#stamp ??= stampOf(this.#request));
  }

  /** Why the questions so far were all answered with no, if the index could not be read. */
  get problem(): string | undefined {
    return this.#answer?.problem;
  }

  /** Whether git tracks this file, or anything in this folder. The path is from the top of the repository. */
  tracks(file: string, isFolder: boolean): boolean {
    this.#answer ??= this.#read();
    return holdsPath(this.#answer.paths, file, isFolder, this.#request.ignoreCase);
  }

  #read(): IndexAnswer {
    const { file, stamp } = this;
    if (stamp === NO_INDEX) return { paths: "" };
    const known = remembered.get(file);
    if (known?.stamp === stamp) return known.answer;
    try {
      const answer = this.#readThroughCache();
      remembered.set(file, { stamp, answer });
      return answer;
    } catch (error) {
      // This is no verdict on the index, and may pass as a full disk does, so it is not kept.
      return { paths: "", problem: errorMessage(error).split("\n")[0] };
    }
  }

  #readThroughCache(): IndexAnswer {
    const cache = path.join(expectedFolder(this.#project), `tracked-${sha256(this.file)}`);
    const cached = readCache(cache, this.stamp);
    if (cached) return cached;
    const answer = askLibgit2(this.#request);
    writeCache(cache, this.stamp, answer);
    return answer;
  }
}
