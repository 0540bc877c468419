import fs from "node:fs";
import path from "node:path";
import { makeTree, writeTree } from "../support/tree.ts";

const AGENT_FOLDER_VARIABLES = [
  "CLAUDE_CONFIG_DIR",
  "CODEX_HOME",
  "GEMINI_CLI_HOME",
  "COPILOT_HOME",
  "QWEN_HOME",
  "PI_CODING_AGENT_DIR",
];

/** A project and a home folder with spaces and a quote in their paths, and a PATH that holds Node and no agent. */
export function setUp(projectFiles = {}, homeFiles = {}) {
  const top = makeTree({ "my app/.git": { folder: true }, "Ann O'Neil": { folder: true }, bin: { folder: true } });
  const [root, home, bin] = ["my app", "Ann O'Neil", "bin"].map((name) => path.join(top, name));
  fs.symlinkSync(process.execPath, path.join(bin, "node"));
  return {
    root: writeTree(root, projectFiles),
    home: writeTree(home, homeFiles),
    bin,
    env: { HOME: home, PATH: bin, ...Object.fromEntries(AGENT_FOLDER_VARIABLES.map((name) => [name, ""])) },
  };
}

const CODEX_CONFIG = `# How I like Codex
model = "gpt-5"
developer_instructions = """
[mcp_servers.txedit]
is only text here
"""

[mcp_servers.docs]   # internal
command = "docs-server"
args = [
  "--port", "4000", # fixed
]
# the end, with no newline`;

export const PROJECT_SETTINGS = {
  ".claude/settings.json": `{
    "permissions": { "allow": ["Bash(npm test:*)", "Read(./docs/**)"] },
    "hooks": {
        "PreToolUse": [
            {"matcher": "Bash", "hooks": [{"type": "command", "command": "./guard.sh"}]}
        ],
        "Stop": []
    }
}
`,
  ".mcp.json": '{\n\t"mcpServers": { }\n}',
  ".codex/config.toml": CODEX_CONFIG,
  ".gemini/settings.json":
    '\ufeff{\r\n  // Looks\r\n  "ui": { "theme": "Dracula" }, // easier at night\r\n  /* "sandbox": true, */\r\n}\r\n',
  ".cursor/mcp.json": '{"mcpServers":{"db":{"url":"http://localhost:3000/é"}}}',
};

const DESKTOP = process.platform === "darwin" ? "Library/Application Support/Claude" : ".config/Claude";

export const USER_SETTINGS = {
  ".claude.json": {
    mode: 0o600,
    content: JSON.stringify(
      { numStartups: 412, mcpServers: { github: { command: "gh-mcp", env: { TOKEN: "s3cret" } } }, apiKey: "s3cret" },
      null,
      2,
    ),
  },
  "dotfiles/claude.json": '{\n  "model": "opus"\n}\n',
  ".claude/settings.json": { link: "../dotfiles/claude.json" },
  ".claude/skills/review/SKILL.md": "---\nname: review\n---\n",
  ".codex/config.toml": `${CODEX_CONFIG}\n`.replaceAll("\n", "\r\n"),
  ".codex/hooks.json": '{\n  "description": "mine",\n  "hooks": {}\n}\n',
  ".gemini/settings.json": "// nothing yet\n",
  ".cursor/hooks.json": '{\n  "version": 1,\n  "hooks": {\n    "stop": [{ "command": "./notify.sh" }]\n  }\n}\n',
  [`${DESKTOP}/claude_desktop_config.json`]: '{\n  "globalShortcut": "Alt+Space"\n}',
};
