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
import { type Agent, AGENT_NAMES, type AgentName, AGENTS, isInUse, type Part, PARTS, type Scope } from "./agents.ts";
import { absoluteLauncher, shortestLauncher } from "./launcher.ts";
import { INSTALLERS } from "./parts.ts";
import { StagedSettings } from "./staging.ts";
import { partStates } from "./state.ts";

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
  const taking = wanted.filter((agent) => Object.keys(agent.places(scope, root)).length > 0);
  for (const agent of wanted.filter((one) => !taking.includes(one))) {
    const { name, title } = agent;
    const [cause, command] = [
      `${title} has no settings for one project`,
      `txedit init --scope user --agent ${name}${remove ? " --remove" : ""}`,
    ];
    if (isNamed || taking.length === 0) throw new TxError("USAGE", cause, `Run: ${command}`);
    if (!remove && !partStates(agent, "user", root).some(({ isInstalled }) => isInstalled))
      notes.push(`${cause} (to set it up: ${command})`);
  }
  if (taking.length === 0)
    throw new TxError(
      "NOT_FOUND",
      "no agent was found here or in the home folder",
      `Name one with --agent: ${AGENT_NAMES.join(", ")}.`,
    );
  return taking;
}

function nearestRealFolder(file: string): string {
  if (!disk.existsSync(file)) return nearestRealFolder(path.dirname(file));
  const real = disk.realpathSync(file);
  return disk.statSync(real).isDirectory() ? real : path.dirname(real);
}

/** Another agent that reads the same skill file, and keeps txedit. */
function otherReader(file: string, leaving: readonly Agent[], scope: Scope, root: string): Agent | undefined {
  return AGENTS.find(
    (agent) =>
      !leaving.includes(agent) &&
      agent.places(scope, root).skill === file &&
      partStates(agent, scope, root).some(({ part, isInstalled }) => part !== "skill" && isInstalled),
  );
}

function aboutLauncher(scope: Scope, namesPaths: boolean): string[] {
  if (entryFile("txedit").split(path.sep).includes("_npx"))
    return [
      "this txedit is in npx's cache, which may be emptied: `npm install -g txedit`, then run `txedit init` again",
    ];
  return scope === "project" && namesPaths
    ? ["the commands name paths on this machine, so whoever shares these files runs `txedit init` too"]
    : [];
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
      const landed = steps
        .filter(({ applied }) => applied)
        .map((step) => `the files below ${step.root} were written (to revert: ${step.command} apply ${step.undoId})`);
      const { code, message, hint, details } = asTxError(error);
      throw withDetails(
        new TxError(
          code,
          message,
          hint.replace(/txedit(?= (apply|show) )/g, () => command),
          details,
        ),
        { notes: landed },
      );
    });
    steps.push({ ...result, root, command });
  }
  return steps;
}

/**
 * Installs or removes txedit's skill, MCP server and hooks. All files are staged before any is written.
 * User scope lands in the home folder's own store, so no project's `undo` ever takes it back by surprise.
 */
export async function init(workspace: Workspace, options: InitOptions = {}): Promise<InitResult> {
  const { scope = "project", remove = false, only = [] } = options;
  const { root } = workspace.project;
  if (scope === "project" && !isProjectFolder(root))
    throw new TxError(
      "USAGE",
      `${root} is not a project`,
      "Run this in a project, or for all projects: txedit init --scope user",
    );
  const notes: string[] = [];
  const chosen = chooseAgents(root, options, notes);
  const base = scope === "project" ? workspace : new Workspace(realHome());
  await base.ready();
  const roots = [new StagedSettings(base)];
  const stagedFor = async (file: string): Promise<StagedSettings> => {
    const folder = nearestRealFolder(file);
    const known =
      scope === "project" ? roots[0] : roots.find((staged) => isInside(staged.workspace.project.root, folder));
    if (known) return known;
    const other = new Workspace(folder);
    await other.ready();
    return roots[roots.push(new StagedSettings(other)) - 1]!;
  };

  const agents: InitResult["agents"] = [];
  const byHand = new Set<string>();
  const changedFiles = new Set<string>();
  let namesPaths = false;
  for (const agent of chosen) {
    const places = agent.places(scope, root);
    const launcher = scope === "user" || agent.isDesktopApp ? absoluteLauncher() : shortestLauncher();
    const report = { name: agent.name, title: agent.title, changed: [] as Part[], unchanged: [] as Part[] };
    // Parts that share a file come out last first, so that each finds the text that it left.
    for (const part of (remove ? PARTS.toReversed() : PARTS).filter(
      (name) => only.length === 0 || only.includes(name),
    )) {
      const file = places[part];
      if (file === undefined || (remove && !disk.existsSync(file))) continue;
      const reader = remove && part === "skill" ? otherReader(file, chosen, scope, root) : undefined;
      if (reader) notes.push(`the skill stays, since ${reader.title} reads it too`);
      const installer = INSTALLERS[part];
      const isChanged =
        !reader &&
        (await stagedFor(file)).change(file, (found) =>
          remove ? installer.remove(found, agent) : installer.install(found, agent, launcher),
        );
      report[isChanged || (part === "skill" && changedFiles.has(file)) ? "changed" : "unchanged"][
        remove ? "unshift" : "push"
      ](part);
      if (!isChanged) continue;
      changedFiles.add(file);
      namesPaths ||= launcher.length > 1;
      const step = remove ? undefined : agent.byHand(part, scope);
      if (step) byHand.add(`${agent.title}: ${step}`);
    }
    // A shared skill says nothing of an agent that is not here.
    if (!remove || report.changed.some((part) => part !== "skill" || isInUse(agent, root))) agents.push(report);
  }
  if (!remove && changedFiles.size > 0) notes.push(...aboutLauncher(scope, namesPaths));

  const [first = { ...nothingChanged(base, {}), root: base.project.root, command: "txedit" }, ...otherSteps] =
    await landAll(roots, root, options);
  return {
    ...first,
    notes: [...first.notes, ...otherSteps.flatMap((step) => step.notes), ...notes],
    otherSteps,
    agents,
    byHand: [...byHand],
  };
}
