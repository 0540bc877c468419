import { groupBy } from "../../base/collections.ts";
import { printable } from "../../base/wording.ts";
import { isProjectFolder } from "../../snapshot/guards.ts";
import { lastHook } from "../../store/last-hook.ts";
import { expectedFolder } from "../../store/location.ts";
import type { Check } from "../../workspace/upkeep/doctor.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { type Agent, AGENTS, isInUse, type Scope, SCOPES } from "./agents.ts";
import { isOwnPart, type PartState, partStates } from "./state.ts";

function initCommand({ name }: Agent, scope: Scope): string {
  return `txedit init --agent ${name}${scope === "user" ? " --scope user" : ""}`;
}

function partsOf(states: PartState[]): string[] {
  return [...new Set(states.map(({ part }) => part))];
}

/** The command names the parts, or it would add those that the person left out. */
function upgradesDue(agent: Agent, states: PartState[]): string[] {
  const outdated = states.filter(({ isOutdated }) => isOutdated);
  return Array.from(
    groupBy(outdated, ({ scope }) => scope),
    ([scope, list]) => {
      const parts = partsOf(list);
      const isEveryPart = states.every((state) => state.scope !== scope || parts.includes(state.part));
      const only = isEveryPart ? "" : ` --only ${parts.join(",")}`;
      return `an upgrade is due for ${parts.join(", ")} (${scope}). Run: ${initCommand(agent, scope)}${only}`;
    },
  );
}

/** Only a command that can no longer start is a fault. */
function checkAgent(agent: Agent, states: PartState[]): Check {
  const installed = states.filter(({ isInstalled }) => isInstalled);
  const absent = states.filter(({ part }) => !installed.some((other) => other.part === part));
  const byScope = groupBy(installed, ({ scope }) => scope);
  const summary = Array.from(byScope, ([scope, list]) => `${partsOf(list).join(", ")} (${scope})`);
  if (absent[0]) summary.push(`no ${partsOf(absent).join(", ")} (to add: ${initCommand(agent, absent[0].scope)})`);
  const broken = installed.flatMap(({ file, missing, scope }) =>
    missing === undefined ? [] : `${file} starts ${missing}, which is not there. Run: ${initCommand(agent, scope)}`,
  );
  const faults = states.flatMap(({ unreadable }) => unreadable ?? []);
  const lines = new Set([summary.join("; "), ...upgradesDue(agent, states), ...broken, ...faults]);
  return { name: agent.name, ok: broken.length === 0, detail: [...lines].join("\n") };
}

const EVENTS: Record<string, string> = {
  begin: "at a prompt",
  tool: "before a tool",
  "tool done": "after a tool",
  end: "at a stop",
};

function describeLastHook(folder: string): string {
  const last = lastHook(folder);
  if (!last) return "none has fired in this project; send the agent a prompt, and look again";
  const session = last.session === undefined ? "" : ` in session ${printable(last.session)}`;
  return `${last.time}: ${last.agent}, ${EVENTS[last.does]}${session}`;
}

/** One check for each agent that is in use, and one for the last hook, which needs a store that can be read. */
export function agentChecks(workspace: Workspace, storeIsSound: boolean): Check[] {
  const { root } = workspace.project;
  const scopes = isProjectFolder(root) ? SCOPES : (["user"] as const);
  const checks = AGENTS.flatMap((agent) => {
    const states = scopes.flatMap((scope) => partStates(agent, scope, root));
    return isInUse(agent, root) || states.some(isOwnPart) ? checkAgent(agent, states) : [];
  });
  if (checks.length === 0)
    return [{ name: "agents", ok: true, detail: "none was found; `txedit init --agent NAME` sets one up" }];
  if (!storeIsSound) return checks;
  return [...checks, { name: "last hook", ok: true, detail: describeLastHook(expectedFolder(workspace.project)) }];
}
