import os from "node:os";
import path from "node:path";
import { disk } from "../../base/disk.ts";
import { findOnPath } from "./launcher.ts";

export const AGENT_NAMES = ["claude", "codex", "gemini", "cursor", "claude-desktop"] as const;
export const SCOPES = ["project", "user"] as const;
export const PARTS = ["skill", "mcp", "hooks"] as const;

export type AgentName = (typeof AGENT_NAMES)[number];
export type Scope = (typeof SCOPES)[number];
export type Part = (typeof PARTS)[number];
/** The absolute path of the file that holds each part which an agent takes. */
export type Places = Partial<Record<Part, string>>;

export interface HookFormat {
  /** Each event, with the tools that it is limited to. */
  events: Record<string, string | undefined>;
  /** In the agent's own unit. */
  timeout: number;
  /** Cursor lists commands directly, in a file with a version. The others group them under a matcher. */
  isFlat?: boolean;
}

export interface Agent {
  name: AgentName;
  title: string;
  /** Started from a desktop, it does not have the shell's PATH. */
  isDesktopApp?: boolean;
  /** The program on PATH, and the folder in a project, that show it is in use. */
  program?: string;
  projectFolder?: string;
  userFolder(): string;
  places(scope: Scope, root: string): Places;
  hooks?: HookFormat;
  /** What follows `txedit mcp`. */
  serverArguments?: string[];
  /** The server entry's keys besides command and args. */
  serverFields?(): Record<string, unknown>;
  /** What the person must still do once a part is installed. */
  byHand(part: Part, scope: Scope): string | undefined;
}

/** The first snapshot of a large tree reads all of it. */
const HOOK_SECONDS = 120;
/** The variables that place txedit's store and settings. A server without them would keep a second history. */
const LOCATION_VARIABLES = ["TXEDIT_HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME"];

const home = (...segments: string[]): string => path.join(os.homedir(), ...segments);
const skillIn = (folder: string): string => path.join(folder, "skills", "txedit", "SKILL.md");
/** Codex and Gemini CLI both read this folder, and Gemini complains of a skill that it finds twice. */
const sharedSkill = (scope: Scope, root: string): string =>
  skillIn(scope === "user" ? home(".agents") : path.join(root, ".agents"));

function folderOf(agent: Agent, scope: Scope, root: string): string {
  return scope === "user" ? agent.userFolder() : path.join(root, agent.projectFolder!);
}

function desktopFolder(): string {
  if (process.platform === "darwin") return home("Library", "Application Support", "Claude");
  if (process.platform === "win32") return path.join(process.env.APPDATA || home("AppData", "Roaming"), "Claude");
  return path.join(process.env.XDG_CONFIG_HOME || home(".config"), "Claude");
}

export const AGENTS: readonly Agent[] = [
  {
    name: "claude",
    title: "Claude Code",
    program: "claude",
    projectFolder: ".claude",
    userFolder: () => path.resolve(process.env.CLAUDE_CONFIG_DIR || home(".claude")),
    places(scope, root) {
      const folder = folderOf(this, scope, root);
      const mcp =
        scope === "project"
          ? path.join(root, ".mcp.json")
          : path.resolve(process.env.CLAUDE_CONFIG_DIR || home(), ".claude.json");
      return { skill: skillIn(folder), mcp, hooks: path.join(folder, "settings.json") };
    },
    hooks: {
      events: {
        UserPromptSubmit: undefined,
        PreToolUse: "Bash|PowerShell|Edit|MultiEdit|Write|NotebookEdit",
        Stop: undefined,
      },
      timeout: HOOK_SECONDS,
    },
    byHand: (part, scope) =>
      part === "mcp" && scope === "project" ? "start it again, and approve the txedit server when it asks" : undefined,
  },
  {
    name: "codex",
    title: "Codex",
    program: "codex",
    projectFolder: ".codex",
    userFolder: () => path.resolve(process.env.CODEX_HOME || home(".codex")),
    places(scope, root) {
      const folder = folderOf(this, scope, root);
      return {
        skill: sharedSkill(scope, root),
        mcp: path.join(folder, "config.toml"),
        hooks: path.join(folder, "hooks.json"),
      };
    },
    hooks: {
      events: { UserPromptSubmit: undefined, PreToolUse: "Bash|apply_patch", Stop: undefined },
      timeout: HOOK_SECONDS,
    },
    serverFields: () => ({ env_vars: LOCATION_VARIABLES }),
    byHand(part, scope) {
      if (part === "hooks") return "type /hooks and approve txedit's hooks, which are skipped until then";
      return part === "mcp" && scope === "project" ? "trust this project, or its .codex folder is not read" : undefined;
    },
  },
  {
    name: "gemini",
    title: "Gemini CLI",
    program: "gemini",
    projectFolder: ".gemini",
    userFolder: () => home(".gemini"),
    places(scope, root) {
      const settings = path.join(folderOf(this, scope, root), "settings.json");
      return { skill: sharedSkill(scope, root), mcp: settings, hooks: settings };
    },
    hooks: {
      events: { BeforeAgent: undefined, BeforeTool: "^(run_shell_command|write_file|replace)$", AfterAgent: undefined },
      timeout: HOOK_SECONDS * 1000,
    },
    byHand: (_part, scope) => (scope === "project" ? "trust this folder, or its settings are not read" : undefined),
  },
  {
    name: "cursor",
    title: "Cursor",
    program: "cursor",
    projectFolder: ".cursor",
    isDesktopApp: true,
    userFolder: () => home(".cursor"),
    places(scope, root) {
      const folder = folderOf(this, scope, root);
      return { skill: skillIn(folder), mcp: path.join(folder, "mcp.json"), hooks: path.join(folder, "hooks.json") };
    },
    // No matcher, since the names of Cursor's editing tools differ from version to version.
    hooks: {
      events: { beforeSubmitPrompt: undefined, preToolUse: undefined, stop: undefined },
      timeout: HOOK_SECONDS,
      isFlat: true,
    },
    serverArguments: ["-C", "${workspaceFolder}"],
    serverFields: () => ({ type: "stdio" }),
    byHand: (part) => (part === "mcp" ? "turn the txedit server on in its MCP settings" : undefined),
  },
  {
    name: "claude-desktop",
    title: "Claude Desktop",
    isDesktopApp: true,
    userFolder: desktopFolder,
    places: (scope) => (scope === "user" ? { mcp: path.join(desktopFolder(), "claude_desktop_config.json") } : {}),
    serverFields() {
      const names = LOCATION_VARIABLES.filter((name) => process.env[name]);
      const env = Object.fromEntries(names.map((name) => [name, path.resolve(process.env[name]!)]));
      return names.length > 0 ? { env } : {};
    },
    byHand: () => "quit and reopen it, then name the project's folder in the chat",
  },
];

export function isInUse(agent: Agent, root: string): boolean {
  if (disk.existsSync(agent.userFolder())) return true;
  if (agent.projectFolder && disk.existsSync(path.join(root, agent.projectFolder))) return true;
  return agent.program !== undefined && findOnPath(agent.program) !== undefined;
}
