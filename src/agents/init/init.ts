import path from "node:path";
import { disk } from "../../base/disk.ts";
import { asTxError, TxError, withDetails } from "../../base/error.ts";
import { entryFile } from "../../base/packages.ts";
import { shellWord } from "../../base/wording.ts";
import { isProjectFolder } from "../../snapshot/guards.ts";
import { isInside, realHome } from "../../tree/root.ts";
import { land } from "../../workspace/land/landing.ts";
import type { ApplyOptions } from "../../workspace/options.ts";
import { type EditResult, nothingChanged } from "../../workspace/result.ts";
import { Workspace } from "../../workspace/workspace.ts";
import { type Agent, AGENT_NAMES, type AgentName, AGENTS, isInUse, type Place, type Scope } from "./agents.ts";
import { type Part, PARTS } from "./installer.ts";
import { absoluteLauncher, type Launcher, shortestLauncher } from "./launcher.ts";
import { StagedSettings } from "./staging.ts";
import { isOwnPart, partStates } from "./state.ts";

export interface InitOptions extends Pick<ApplyOptions, "dryRun" | "context" | "signal"> {
  /** By default those that are in use, or all of them with `remove`. */
  agents?: readonly AgentName[];
  scope?: Scope;
  only?: readonly Part[];
  remove?: boolean;
}

/** One root's landing or plan. Its ids are in that root's store. */
export interface InitStep extends EditResult {
  root: string;
  /** What comes before `apply ID` to reach that store from here, such as "txedit -C /home/me". */
  command: string;
}

/** The first step's fields, and the rest of the story. */
export interface InitResult extends InitStep {
  /** Steps for files that lie outside the home folder, by a link or a variable such as CODEX_HOME. */
  otherSteps: InitStep[];
  agents: { name: AgentName; title: string; changed: Part[]; unchanged: Part[] }[];
  byHand: string[];
}

function chooseAgents(root: string, { agents = [], scope = "project", remove }: InitOptions, notes: string[]): Agent[] {
  const isNamed = agents.length > 0;
  const wanted = AGENTS.filter((agent) => (isNamed ? agents.includes(agent.name) : remove || isInUse(agent, root)));
  const taking = wanted.filter((agent) => agent.places(scope, root).length > 0);
  for (const agent of wanted.filter((one) => !taking.includes(one))) {
    const cause = `${agent.title} has no settings for one project`;
    const command = `txedit init --scope user --agent ${agent.name}${remove ? " --remove" : ""}`;
    if (isNamed || taking.length === 0) throw new TxError("USAGE", cause, `Run: ${command}`);
    if (!remove && !partStates(agent, "user", root).some(({ isInstalled }) => isInstalled))
      notes.push(`${cause} (to set it up: ${command})`);
  }
  if (taking.length > 0) return taking;
  const hint = `Name one with --agent: ${AGENT_NAMES.join(", ")}.`;
  throw new TxError("NOT_FOUND", "no agent was found here or in the home folder", hint);
}

function nearestRealFolder(file: string): string {
  if (!disk.existsSync(file)) return nearestRealFolder(path.dirname(file));
  const real = disk.realpathSync(file);
  return disk.statSync(real).isDirectory() ? real : path.dirname(real);
}

/** Another agent that reads the same skill file, and keeps txedit. */
function otherReader(file: string, leaving: readonly Agent[], scope: Scope, root: string): Agent | undefined {
  const staying = AGENTS.filter((agent) => !leaving.includes(agent));
  const readers = staying.filter((agent) => agent.places(scope, root).some((place) => place.file === file));
  return readers.find((agent) => partStates(agent, scope, root).some(isOwnPart));
}

function launcherNote(scope: Scope, namesPaths: boolean): string | undefined {
  if (entryFile("txedit").split(path.sep).includes("_npx"))
    return "this txedit is in npx's cache, which may be emptied: `npm install -g txedit`, then run `txedit init` again";
  if (scope !== "project" || !namesPaths) return undefined;
  return "the commands name paths on this machine, so whoever shares these files runs `txedit init` too";
}

/** One root's failure, with hints that reach its store, and notes on the roots that landed before it. */
function landingFailure(error: unknown, command: string, earlier: readonly InitStep[]): TxError {
  const { code, message, hint, details } = asTxError(error);
  const ownHint = hint.replace(/txedit(?= (apply|show) )/g, () => command);
  const notes = earlier
    .filter(({ applied }) => applied)
    .map((step) => `the files below ${step.root} were written (to revert: ${step.command} apply ${step.undoId})`);
  return withDetails(new TxError(code, message, ownHint, details), { notes });
}

async function landAll(roots: StagedSettings[], here: string, options: InitOptions): Promise<InitStep[]> {
  const { scope = "project", remove } = options;
  const steps: InitStep[] = [];
  // A person's own settings hold keys and tokens, which lines of context would print.
  const context = options.context ?? (scope === "user" ? 0 : undefined);
  for (const { workspace, stage, blanks } of roots) {
    const changes = stage.overlay.changeset();
    if (changes.length === 0) continue;
    const { root } = workspace.project;
    const command = root === here ? "txedit" : `txedit -C ${shellWord(root)}`;
    // Every file has just been parsed in its own dialect, so the syntax gate has nothing to add.
    const result = await land(
      workspace,
      (store) => {
        blanks.save(store);
        return { changes, flawed: [], message: `txedit init${remove ? " --remove" : ""}` };
      },
      { dryRun: options.dryRun, signal: options.signal, context, maxOutput: 0 },
    ).catch((error: unknown) => {
      throw landingFailure(error, command, steps);
    });
    steps.push({ ...result, root, command });
  }
  return steps;
}

/** Stages the agents' parts, and gathers what the person is told about them. */
class Setup {
  readonly roots: StagedSettings[];
  readonly agents: InitResult["agents"] = [];
  readonly byHand = new Set<string>();
  readonly notes: string[] = [];
  readonly #changedFiles = new Set<string>();
  readonly #root: string;
  readonly #options: Required<Pick<InitOptions, "scope" | "remove" | "only">>;

  constructor(base: Workspace, root: string, { scope = "project", remove = false, only = [] }: InitOptions) {
    this.roots = [new StagedSettings(base)];
    this.#root = root;
    this.#options = { scope, remove, only };
  }

  async stage(chosen: readonly Agent[]): Promise<void> {
    const { scope, remove } = this.#options;
    let namesPaths = false;
    for (const agent of chosen) {
      const launcher = scope === "user" || agent.isDesktopApp ? absoluteLauncher() : shortestLauncher();
      if (await this.#stageAgent(agent, launcher, chosen)) namesPaths ||= launcher.length > 1;
    }
    const note = remove || this.#changedFiles.size === 0 ? undefined : launcherNote(scope, namesPaths);
    if (note) this.notes.push(note);
  }

  /** Tells whether any file changed. */
  async #stageAgent(agent: Agent, launcher: Launcher, chosen: readonly Agent[]): Promise<boolean> {
    const { scope, remove, only } = this.#options;
    const wanted = agent.places(scope, this.#root).filter(({ part }) => only.length === 0 || only.includes(part));
    // Parts that share a file come out last first, so that each finds the text that it left.
    const places = remove ? wanted.filter(({ file }) => disk.existsSync(file)).toReversed() : wanted;
    const staged = new Set<Part>();
    for (const place of places) {
      const hasChanged = remove ? await this.#remove(place, chosen) : await this.#install(place, agent, launcher);
      if (!hasChanged) continue;
      staged.add(place.part);
      this.#changedFiles.add(place.file);
      const step = remove ? undefined : (place.byHand ?? agent.byHand?.(place.part, scope));
      if (step) this.byHand.add(`${agent.title}: ${step}`);
    }
    // A shared skill changes for each of its readers, but says nothing of an agent that is not here.
    const skillChanged = places.some(({ part, file }) => part === "skill" && this.#changedFiles.has(file));
    const parts = PARTS.filter((part) => places.some((place) => place.part === part));
    const changed = parts.filter((part) => (part === "skill" ? skillChanged : staged.has(part)));
    const unchanged = parts.filter((part) => !changed.includes(part));
    const isWorthTelling = !remove || changed.some((part) => part !== "skill" || isInUse(agent, this.#root));
    if (isWorthTelling) this.agents.push({ name: agent.name, title: agent.title, changed, unchanged });
    return staged.size > 0;
  }

  async #install(place: Place, agent: Agent, launcher: Launcher): Promise<boolean> {
    const states = partStates(agent, this.#options.scope, this.#root);
    const isUpgrade = states.some(({ part, isInstalled }) => part === "hooks" && isInstalled);
    // The model types the skill's commands in a shell, which has the person's PATH.
    const words = place.part === "skill" ? shortestLauncher() : launcher;
    const settings = await this.#settingsFor(place.file);
    return settings.change(place.file, (found) => place.install({ ...found, isUpgrade }, words));
  }

  async #remove(place: Place, leaving: readonly Agent[]): Promise<boolean> {
    const reader = place.part === "skill" && otherReader(place.file, leaving, this.#options.scope, this.#root);
    if (!reader) return (await this.#settingsFor(place.file)).change(place.file, place.remove);
    this.notes.push(`the skill stays, since ${reader.title} reads it too`);
    return false;
  }

  async #settingsFor(file: string): Promise<StagedSettings> {
    const folder = nearestRealFolder(file);
    if (this.#options.scope === "project") return this.roots[0]!;
    const known = this.roots.find(({ workspace }) => isInside(workspace.project.root, folder));
    if (known) return known;
    const other = new Workspace(folder);
    await other.ready();
    this.roots.push(new StagedSettings(other));
    return this.roots.at(-1)!;
  }
}

/**
 * Installs or removes txedit's skill, MCP server and hooks. All files are staged before any is written.
 * User scope lands in the home folder's own store, so no project's `undo` ever takes it back by surprise.
 */
export async function init(workspace: Workspace, options: InitOptions = {}): Promise<InitResult> {
  const { scope = "project" } = options;
  const { root } = workspace.project;
  if (scope === "project" && !isProjectFolder(root)) {
    const hint = "Run this in a project, or for all projects: txedit init --scope user";
    throw new TxError("USAGE", `${root} is not a project`, hint);
  }
  const notes: string[] = [];
  const chosen = chooseAgents(root, options, notes);
  const base = scope === "project" ? workspace : new Workspace(realHome());
  await base.ready();
  const setup = new Setup(base, root, options);
  await setup.stage(chosen);
  const steps = await landAll(setup.roots, root, options);
  if (steps.length === 0) steps.push({ ...nothingChanged(base, {}), root: base.project.root, command: "txedit" });
  return {
    ...steps[0]!,
    notes: [...new Set([...steps.flatMap((step) => step.notes), ...notes, ...setup.notes])],
    otherSteps: steps.slice(1),
    agents: setup.agents,
    byHand: [...setup.byHand],
  };
}
