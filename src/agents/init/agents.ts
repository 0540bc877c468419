import path from "node:path";
import { disk } from "../../base/disk.ts";
import { packageFile } from "../../base/packages.ts";
import { shellWord } from "../../base/wording.ts";
import { applicationFolder, claudeDesktopFolder, folderFrom, home } from "./folders.ts";
import { hookEntries } from "./hook-entries.ts";
import {
  CLAUDE_HOOKS,
  CODEX_HOOKS,
  COPILOT_HOOKS,
  CURSOR_HOOKS,
  GEMINI_HOOKS,
  laterClaudeEvents,
  QWEN_HOOKS,
} from "./hook-formats.ts";
import type { Entry, Installer, Part } from "./installer.ts";
import { findOnPath } from "./launcher.ts";
import { OPENCODE_PLUGIN } from "./opencode-plugin.ts";
import { serverEntry } from "./server-entry.ts";
import { SKILL } from "./skill.ts";

export const AGENT_NAMES = [
  "claude",
  "codex",
  "gemini",
  "cursor",
  "copilot",
  "qwen",
  "opencode",
  "pi",
  "claude-desktop",
] as const;
export const SCOPES = ["project", "user"] as const;

export type AgentName = (typeof AGENT_NAMES)[number];
export type Scope = (typeof SCOPES)[number];

/** A file that holds one part. A part may take several files, and a file several parts. */
export interface Place extends Installer {
  /** An absolute path. */
  file: string;
  /** What the person must still do once this file is written. */
  byHand?: string;
}

export interface Agent {
  name: AgentName;
  title: string;
  /** Started from a desktop, it does not have the shell's PATH. */
  isDesktopApp?: boolean;
  /** The program on PATH, and the folder in a project, that show it is in use. */
  program?: string;
  projectFolder?: string;
  /** Other names in a project that show it. */
  projectMarks?: string[];
  userFolder(): string;
  places(scope: Scope, root: string): Place[];
  /** What the person must still do once a part is installed. */
  byHand?(part: Part, scope: Scope): string | undefined;
}

/** The variables that place txedit's store and settings. A server without them would keep a second history. */
const LOCATION_VARIABLES = ["TXEDIT_HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME"];

const at = (file: string, installer: Installer): Place => ({ ...installer, file });
const skillIn = (folder: string): Place => at(path.join(folder, "skills", "txedit", "SKILL.md"), SKILL);
/** Several agents read this folder, and Gemini CLI complains of a skill that it finds twice. */
const sharedSkill = (base: string): Place => skillIn(path.join(base, ".agents"));
const geminiHome = (): string => folderFrom("GEMINI_CLI_HOME");
const trustTheFolder: Agent["byHand"] = (_part, scope) =>
  scope === "project" ? "trust this folder, or its settings are not read" : undefined;

function folderOf(agent: Agent, scope: Scope, root: string): string {
  return scope === "user" ? agent.userFolder() : path.join(root, agent.projectFolder!);
}

/** For an application that passes on none of the shell's variables. */
function locationFields(): Entry {
  const names = LOCATION_VARIABLES.filter((name) => process.env[name]);
  const env = Object.fromEntries(names.map((name) => [name, path.resolve(process.env[name]!)]));
  return names.length > 0 ? { env } : {};
}

function claudeUserPlaces(folder: string): Place[] {
  const events = { ...CLAUDE_HOOKS.events, ...laterClaudeEvents() };
  return [
    skillIn(folder),
    at(path.join(folderFrom("CLAUDE_CONFIG_DIR"), ".claude.json"), serverEntry()),
    at(path.join(folder, "settings.json"), hookEntries({ ...CLAUDE_HOOKS, events })),
  ];
}

function claudeProjectPlaces(root: string): Place[] {
  const folder = path.join(root, ".claude");
  const laterHooks = hookEntries({ ...CLAUDE_HOOKS, events: laterClaudeEvents() });
  return [
    skillIn(folder),
    at(path.join(root, ".mcp.json"), serverEntry()),
    at(path.join(folder, "settings.json"), hookEntries(CLAUDE_HOOKS)),
    {
      ...at(path.join(folder, "settings.local.json"), laterHooks),
      byHand: "keep .claude/settings.local.json out of git, since an older Claude Code would skip all of it",
    },
  ];
}

const COPILOT_SERVER = serverEntry({ mayBeBare: true, fields: { type: "stdio", tools: ["*"] } });
const VS_CODE_SERVER = serverEntry({ key: "servers", fields: { type: "stdio" } });

function copilotUserPlaces(folder: string): Place[] {
  const vsCode = path.join(applicationFolder("Code"), "User");
  return [
    sharedSkill(home()),
    at(path.join(folder, "mcp-config.json"), COPILOT_SERVER),
    ...(disk.existsSync(vsCode) ? [at(path.join(vsCode, "mcp.json"), VS_CODE_SERVER)] : []),
    at(path.join(folder, "hooks", "txedit.json"), hookEntries(COPILOT_HOOKS)),
  ];
}

/** Copilot CLI and VS Code read the same skills and hooks, but neither reads the other's servers. */
function copilotProjectPlaces(root: string): Place[] {
  return [
    sharedSkill(root),
    at(path.join(root, ".github", "mcp.json"), COPILOT_SERVER),
    at(path.join(root, ".vscode", "mcp.json"), VS_CODE_SERVER),
    at(path.join(root, ".github", "hooks", "txedit.json"), hookEntries(COPILOT_HOOKS)),
  ];
}

const OPENCODE_SETTINGS = ["opencode.json", "opencode.jsonc"];

/** The settings file that is there, or else the usual one. */
function opencodeSettings(folder: string): string {
  const files = OPENCODE_SETTINGS.map((name) => path.join(folder, name));
  return files.find((file) => disk.existsSync(file)) ?? files[0]!;
}

export const AGENTS: readonly Agent[] = [
  {
    name: "claude",
    title: "Claude Code",
    program: "claude",
    projectFolder: ".claude",
    userFolder: () => folderFrom("CLAUDE_CONFIG_DIR", ".claude"),
    places(scope, root) {
      return scope === "user" ? claudeUserPlaces(this.userFolder()) : claudeProjectPlaces(root);
    },
    byHand: (part, scope) =>
      part === "mcp" && scope === "project" ? "start it again, and approve the txedit server when it asks" : undefined,
  },
  {
    name: "codex",
    title: "Codex",
    program: "codex",
    projectFolder: ".codex",
    userFolder: () => folderFrom("CODEX_HOME", ".codex"),
    places(scope, root) {
      const folder = folderOf(this, scope, root);
      return [
        sharedSkill(scope === "user" ? home() : root),
        at(path.join(folder, "config.toml"), serverEntry({ fields: { env_vars: LOCATION_VARIABLES } })),
        at(path.join(folder, "hooks.json"), hookEntries(CODEX_HOOKS)),
      ];
    },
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
    userFolder: () => path.join(geminiHome(), ".gemini"),
    places(scope, root) {
      const settings = path.join(folderOf(this, scope, root), "settings.json");
      return [
        sharedSkill(scope === "user" ? geminiHome() : root),
        at(settings, serverEntry()),
        at(settings, hookEntries(GEMINI_HOOKS)),
      ];
    },
    byHand: trustTheFolder,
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
      const server = serverEntry({ flags: ["-C", "${workspaceFolder}"], fields: { type: "stdio" } });
      return [
        skillIn(folder),
        at(path.join(folder, "mcp.json"), server),
        at(path.join(folder, "hooks.json"), hookEntries(CURSOR_HOOKS)),
      ];
    },
    byHand: (part) => (part === "mcp" ? "turn the txedit server on in its MCP settings" : undefined),
  },
  {
    name: "copilot",
    title: "Copilot",
    program: "copilot",
    projectMarks: [".github/copilot", ".github/copilot-instructions.md", ".github/hooks"],
    userFolder: () => folderFrom("COPILOT_HOME", ".copilot"),
    places(scope, root) {
      return scope === "user" ? copilotUserPlaces(this.userFolder()) : copilotProjectPlaces(root);
    },
    byHand: trustTheFolder,
  },
  {
    name: "qwen",
    title: "Qwen Code",
    program: "qwen",
    projectFolder: ".qwen",
    userFolder: () => folderFrom("QWEN_HOME", ".qwen"),
    places(scope, root) {
      const folder = folderOf(this, scope, root);
      const settings = path.join(folder, "settings.json");
      return [skillIn(folder), at(settings, serverEntry()), at(settings, hookEntries(QWEN_HOOKS))];
    },
    byHand: trustTheFolder,
  },
  {
    name: "opencode",
    title: "opencode",
    program: "opencode",
    projectFolder: ".opencode",
    projectMarks: OPENCODE_SETTINGS,
    userFolder: () => path.join(folderFrom("XDG_CONFIG_HOME", ".config"), "opencode"),
    places(scope, root) {
      const folder = folderOf(this, scope, root);
      const server = serverEntry({ key: "mcp", isOneList: true, fields: { type: "local" } });
      return [
        sharedSkill(scope === "user" ? home() : root),
        at(opencodeSettings(scope === "user" ? folder : root), server),
        at(path.join(folder, "plugins", "txedit.js"), OPENCODE_PLUGIN),
      ];
    },
  },
  {
    name: "pi",
    title: "pi",
    program: "pi",
    projectFolder: ".pi",
    userFolder: () => folderFrom("PI_CODING_AGENT_DIR", ".pi", "agent"),
    places(scope, root) {
      const server = at(path.join(folderOf(this, scope, root), "mcp.json"), serverEntry());
      return [sharedSkill(scope === "user" ? home() : root), server];
    },
    byHand: () => `to record its turns, add the extension once: pi install ${shellWord(packageFile())}`,
  },
  {
    name: "claude-desktop",
    title: "Claude Desktop",
    isDesktopApp: true,
    userFolder: claudeDesktopFolder,
    places(scope) {
      if (scope === "project") return [];
      return [
        at(path.join(this.userFolder(), "claude_desktop_config.json"), serverEntry({ fields: locationFields() })),
      ];
    },
    byHand: () => "quit and reopen it, then name the project's folder in the chat",
  },
];

export function isInUse(agent: Agent, root: string): boolean {
  if (disk.existsSync(agent.userFolder())) return true;
  const marks = [agent.projectFolder ?? [], agent.projectMarks ?? []].flat();
  if (marks.some((name) => disk.existsSync(path.join(root, name)))) return true;
  return agent.program !== undefined && findOnPath(agent.program) !== undefined;
}
