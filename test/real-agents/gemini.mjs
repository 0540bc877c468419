const settings = {
  security: { auth: { selectedType: "gemini-api-key" } },
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
  tools: { useRipgrep: false },
};

export const gemini = {
  name: "gemini",
  package: "@google/gemini-cli@0.72.0",
  env: ({ url }) => ({ GEMINI_API_KEY: "none", GOOGLE_GEMINI_BASE_URL: url }),
  homeFiles: ({ project }) => ({
    ".gemini/settings.json": JSON.stringify(settings),
    ".gemini/trustedFolders.json": JSON.stringify({ [project]: "TRUST_FOLDER" }),
  }),
  command: (prompt) => ["gemini", "-m", "gemini-2.5-pro", "--approval-mode", "yolo", "-p", prompt],

  shell: (command) => ({ name: "run_shell_command", args: { command } }),
  write: (file_path, _old, content) => ({ name: "write_file", args: { file_path, content } }),
  mcp: (tool, args) => ({ name: `mcp_txedit_${tool}`, args }),

  isStep: (url) => url.includes("streamGenerateContent"),
  reply: (functionCall) => [
    {
      candidates: [
        {
          content: { role: "model", parts: [functionCall ? { functionCall } : { text: "Done." }] },
          finishReason: "STOP",
        },
      ],
    },
  ],
  lastResult: (request) => JSON.stringify(JSON.parse(request).contents.at(-1)),
};
