import { chatCompletions } from "./chat-completions.mjs";

const settings = (baseURL) => ({
  autoupdate: false,
  share: "disabled",
  snapshot: false,
  lsp: false,
  formatter: false,
  permission: "allow",
  provider: { mock: { npm: "@ai-sdk/openai-compatible", options: { baseURL, apiKey: "none" }, models: { m: {} } } },
});

export const opencode = {
  name: "opencode",
  /** The program itself. opencode-ai only fetches this with an install script. */
  package: `opencode-linux-${process.arch}@1.19.5`,
  commands: `opencode-linux-${process.arch}/bin`,
  env: () => ({
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
    npm_config_offline: "true",
  }),
  homeFiles: ({ url }) => ({ ".config/opencode/opencode.json": JSON.stringify(settings(url)) }),
  command: (prompt) => ["opencode", "run", "-m", "mock/m", prompt],

  shell: (command) => ({ name: "bash", args: { command, description: "Run it" } }),
  write: (filePath, oldString, newString) => ({ name: "edit", args: { filePath, oldString, newString } }),
  mcp: (tool, args) => ({ name: `txedit_${tool}`, args }),
  ...chatCompletions,
};
