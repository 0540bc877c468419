import { chatCompletions } from "./chat-completions.mjs";

const provider = (baseUrl) => ({ baseUrl, api: "openai-completions", apiKey: "none", models: [{ id: "m" }] });

export const pi = {
  name: "pi",
  package: "@earendil-works/pi-coding-agent@1.10.0",
  node: 22,
  env: () => ({ PI_OFFLINE: "1", PI_TELEMETRY: "0" }),
  homeFiles: ({ url }) => ({ ".pi/agent/models.json": JSON.stringify({ providers: { mock: provider(url) } }) }),
  /** What `init` leaves to the person. */
  byHand: (installed) => ["pi", "install", installed],
  command: (prompt) => ["pi", "--provider", "mock", "--model", "m", "-p", prompt],

  shell: (command) => ({ name: "bash", args: { command } }),
  write: (path, _old, content) => ({ name: "write", args: { path, content } }),
  ...chatCompletions,
};
