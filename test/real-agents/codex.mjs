const settings = ({ url, project }) => `model = "gpt-5.5"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false
features.apps = false
sandbox_workspace_write.exclude_slash_tmp = true

[model_providers.mock]
name = "mock"
base_url = "${url}"
wire_api = "responses"

[projects.${JSON.stringify(project)}]
trust_level = "trusted"
`;

export const codex = {
  name: "codex",
  package: "@openai/codex@0.177.3",
  /** Its shell is a login shell, which would reset PATH. */
  homeFiles: (trial) => ({ ".codex/config.toml": settings(trial), ".bash_profile": `export PATH=${trial.PATH}\n` }),
  command: (prompt) => ["codex", "exec", "-s", "workspace-write", "--dangerously-bypass-hook-trust", prompt],

  shell: (cmd) => ({
    type: "function_call",
    name: "exec_command",
    arguments: JSON.stringify({ cmd, yield_time_ms: 30_000 }),
  }),
  write: (file, old, fresh) => ({
    type: "custom_tool_call",
    name: "apply_patch",
    input: `*** Begin Patch\n*** Update File: ${file}\n@@\n-${old}+${fresh}*** End Patch\n`,
  }),
  /** It refuses a tool that writes, since nobody is there to approve it. */
  mcp: (name, args) => ({ type: "function_call", namespace: "mcp__txedit", name, arguments: JSON.stringify(args) }),

  isStep: (url) => url.endsWith("/responses"),
  reply(call, number) {
    const item = call
      ? { ...call, call_id: `call-${number}` }
      : { type: "message", role: "assistant", content: [{ type: "output_text", text: "Done." }] };
    return [
      { type: "response.created", response: { id: `response-${number}` } },
      { type: "response.output_item.done", item },
      { type: "response.completed", response: { id: `response-${number}` } },
    ];
  },
  /** What the model was told of the call before this request. */
  lastResult(request) {
    const { input } = JSON.parse(request);
    return JSON.stringify(input.slice(input.findLastIndex(({ type }) => type?.endsWith("_call")) + 1));
  },
};
