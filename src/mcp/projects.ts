import os from "node:os";
import path from "node:path";
import { LastingWorkspace } from "../host/lasting-workspace.ts";
import { disk } from "../base/disk.ts";
import { TxError } from "../base/error.ts";
import { isProjectFolder } from "../snapshot/guards.ts";
import { isRepository, shareRepository } from "../tree/git-folder.ts";
import { findRoot, foldersUpFrom, isInside } from "../tree/root.ts";
import type { Workspace } from "../workspace/workspace.ts";

/** A project that this server has worked in. */
export class OpenProject {
  readonly folder: string;
  /** From --session. Steps are then recorded in it, and undo keeps to it. */
  readonly namedSession: string | undefined;
  /** The session of the turn that the `turn` tool has open. */
  turnSession: string | undefined;
  readonly #workspace = new LastingWorkspace();

  constructor(folder: string, namedSession: string | undefined) {
    this.folder = folder;
    this.namedSession = namedSession;
  }

  /** Without one, a landing joins the turn that the agent's hooks have open. */
  get session(): string | undefined {
    return this.turnSession ?? this.namedSession;
  }

  open(): Workspace {
    return this.#workspace.at(this.folder);
  }

  close(): void {
    this.#workspace.stopWatching();
  }
}

function isProject(folder: string): boolean {
  return isProjectFolder(findRoot(folder));
}

/** Whether `folder` is the project at `start` as another worktree of its repository has it, or lies in that. */
function isInOtherWorktree(start: string, folder: string): boolean {
  const ownTop = foldersUpFrom(start).find(isRepository);
  const top = foldersUpFrom(folder).find(isRepository);
  if (ownTop === undefined || top === undefined || top === ownTop || !shareRepository(top, ownTop)) return false;
  const counterpart = path.join(top, path.relative(ownTop, findRoot(start)));
  return isInside(counterpart, findRoot(folder)) && isProject(folder);
}

function realFolder(named: unknown): string {
  const folder = typeof named === "string" ? named.replace(/^~(?=$|[\\/])/, () => os.homedir()) : "";
  if (path.isAbsolute(folder) && disk.existsSync(folder) && disk.statSync(folder).isDirectory())
    return disk.realpathSync(folder);
  const message = `project: ${JSON.stringify(named)} is not the absolute path of a folder`;
  throw new TxError("USAGE", message, "Ask the user where the project is.");
}

/** Which project a call means. A server that started in one keeps to it and its worktrees. Any other must be told. */
export class Projects {
  readonly fixed: OpenProject | undefined;
  readonly #start: string;
  readonly #session: string | undefined;
  readonly #opened = new Map<string, OpenProject>();

  constructor(start: string, session: string | undefined) {
    this.#start = disk.realpathSync(start);
    this.#session = session;
    this.fixed = isProject(this.#start) ? this.#at(this.#start) : undefined;
  }

  get all(): OpenProject[] {
    return [...this.#opened.values()];
  }

  async choose(named: unknown, clientFolders: () => Promise<string[]>): Promise<OpenProject> {
    if (this.fixed) return named === undefined ? this.fixed : this.#fixedOrWorktree(realFolder(named));
    const offered = named === undefined ? await clientFolders() : [named];
    const folder = offered.length === 1 ? realFolder(offered[0]) : undefined;
    if (folder !== undefined && isProject(folder)) return this.#at(folder);
    const choice = offered.length > 1 ? `: one of ${offered.join(", ")}` : " (ask the user)";
    const hint = `Pass \`project\`, the absolute path of the project's folder${choice}.`;
    throw new TxError("USAGE", `${folder ?? this.#start} is not a project, so txedit does not work there`, hint);
  }

  #fixedOrWorktree(folder: string): OpenProject {
    if (folder === this.#start || isInOtherWorktree(this.#start, folder)) return this.#at(folder);
    const hint = "Leave `project` out. For another project, start a server with txedit mcp -C and its folder.";
    throw new TxError("OUTSIDE_ROOT", `this server works only in ${this.#start} and its git worktrees`, hint);
  }

  #at(folder: string): OpenProject {
    if (!this.#opened.has(folder)) this.#opened.set(folder, new OpenProject(folder, this.#session));
    return this.#opened.get(folder)!;
  }
}
