import type { HookEvent } from "./events.ts";

/**
 * What a hook prints after a tool, to add text to the model's next request. Some agents also run the hooks of others,
 * so the event's own shape counts before the name in the command.
 */
export function replyFor(agent: string, { name, roots, hasTimestamp }: HookEvent, text: string): string {
  const isCursor = agent === "cursor" || roots.length > 0;
  const forClaude = { hookSpecificOutput: { hookEventName: name, additionalContext: text } };
  // Copilot CLI reads the key at the top, and VS Code the one inside. Codex refuses any key that it does not know.
  const isCopilot = agent === "copilot" || (agent === "claude" && hasTimestamp);
  if (isCursor) return `${JSON.stringify({ additional_context: text })}\n`;
  return `${JSON.stringify(isCopilot ? { additionalContext: text, ...forClaude } : forClaude)}\n`;
}
