// For each agent, the pinned packages that publish its types, and TypeScript that compiles only if txedit fits them.

/** A literal is checked for unknown keys too. The second line fails if the type was not found, and so takes anything. */
function fits(value, type) {
  return `(${JSON.stringify(value)}) satisfies ${type};
// @ts-expect-error
(0) satisfies ${type};
`;
}

function oneOf(names) {
  return names.map((name) => JSON.stringify(name)).join(" | ") || "never";
}

function namesIn(text, pattern) {
  return Array.from(text.matchAll(pattern), ([, name]) => name);
}

const claude = {
  packages: { "@anthropic-ai/claude-agent-sdk": "0.3.358" },
  proof({ written }) {
    const settings = [written(".claude/settings.json"), written(".claude/settings.local.json")];
    const events = settings.flatMap(({ hooks }) => Object.keys(hooks));
    return `import type { HookEvent, McpStdioServerConfig, Settings } from "@anthropic-ai/claude-agent-sdk";
${fits(settings, 'Pick<Settings, "hooks">[]')}
${fits(events, "HookEvent[]")}
${fits(written(".mcp.json").mcpServers.txedit, "McpStdioServerConfig")}`;
  },
};

const cursor = {
  packages: { "@cursor/sdk": "1.0.18" },
  proof({ written, scripts }) {
    const [table = ""] =
      /\{beforeShellExecution:"beforeShellExecution"[^}]*/.exec(scripts("@cursor/sdk/dist/esm")) ?? [];
    return `import type { McpServerConfig } from "@cursor/sdk";
${fits(Object.keys(written(".cursor/hooks.json").hooks), `(${oneOf(namesIn(table, /"(\w+)"/g))})[]`)}
${fits(written(".cursor/mcp.json").mcpServers.txedit, "McpServerConfig")}`;
  },
};

/** The types have Copilot's own names for events. Its hooks reference pairs them with the names that init writes. */
function copilotEvent(name) {
  const renamed = { UserPromptSubmit: "userPromptSubmitted", Stop: "agentStop" };
  return renamed[name] ?? name[0].toLowerCase() + name.slice(1);
}

const copilot = {
  packages: { "@github/copilot-sdk": "1.0.15" },
  proof: ({ written }) => `import type { MCPStdioServerConfig } from "@github/copilot-sdk";
import type { HookType } from "./node_modules/@github/copilot-sdk/dist/generated/rpc.js";
${fits(Object.keys(written(".github/hooks/txedit.json").hooks).map(copilotEvent), "HookType[]")}
${fits(written(".github/mcp.json").mcpServers.txedit, "MCPStdioServerConfig")}`,
};

const qwen = {
  packages: { "@qwen-code/sdk": "0.1.14" },
  proof({ written, scripts }) {
    const { hooks, mcpServers } = written(".qwen/settings.json");
    const events = namesIn(scripts("@qwen-code/sdk/dist/cli"), /HookEventName\d*\["(\w+)"\] =/g);
    return `import type { McpServerConfig } from "@qwen-code/sdk";
${fits(Object.keys(hooks), `(${oneOf(events)})[]`)}
${fits(mcpServers.txedit, "McpServerConfig")}`;
  },
};

const opencode = {
  packages: { "@opencode-ai/plugin": "1.19.3", "@opencode-ai/sdk": "1.19.3" },
  proof: ({ source, written }) => `import type { Hooks, Plugin } from "@opencode-ai/plugin";
import type { Config, Event, ToolPart } from "@opencode-ai/sdk";
import type * as Own from ${source("agents/opencode/api.ts")};
import { txedit } from ${source("agents/opencode/plugin.ts")};

type RealProperties = { [Name in keyof Own.EventProperties]: Extract<Event, { type: Name }>["properties"] };
export const plugin: Plugin = txedit;
export const hookName = (name: keyof Own.Hooks): keyof Hooks => name;
export const properties = (real: RealProperties): Own.EventProperties => real;
export const toolPart = (real: ToolPart): Own.ToolPart => real;
// @ts-expect-error Had the types not been found, everything would fit them.
export const misfit: Plugin = async (_input: { noSuchField: string }) => ({});
${fits(written("opencode.json"), "Config")}`,
};

const pi = {
  packages: { "@earendil-works/pi-coding-agent": "1.10.0" },
  proof: ({ source, written }) => `import type * as Real from "@earendil-works/pi-coding-agent";
import extension from ${source("agents/pi.entry.ts")};
import type { CommandContext, Handler } from ${source("agents/pi/api.ts")};

export const factory: Real.ExtensionFactory = extension;
export const context = (real: Real.ExtensionCommandContext): CommandContext => real;
// @ts-expect-error Had pi's types not been found, everything would fit them.
export const misfit = (pi: Real.ExtensionAPI, handler: Handler<{ noSuchField: string }>) => pi.on("before_agent_start", handler);
${fits(written(".pi/mcp.json").mcpServers.txedit, "Real.McpServerConfig")}`,
};

export const PROOFS = { claude, cursor, copilot, qwen, opencode, pi };
