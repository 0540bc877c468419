// The part of opencode's plugin API that txedit uses, so that opencode need not be installed to build txedit.
// test/agents/published-types proves these against the published ones. Properties, not methods, so that the proof is strict.

export interface PluginInput {
  directory: string;
  client: { session: { get: (request: { path: { id: string } }) => Promise<{ data?: { parentID?: string } }> } };
}

export interface ToolCall {
  tool: string;
  sessionID: string;
  callID: string;
}

export type ToolArguments = Record<string, unknown>;

/** A built-in tool gives `output`. An MCP tool gives the server's own result, which has `content`. */
export interface ToolResult {
  output?: string;
  content?: { type: string; text?: string }[];
}

export interface MessagePart {
  type: string;
  text?: string;
  /** Written by opencode, not by the person. */
  synthetic?: boolean;
}

/** What `event.properties` holds for the two kinds of event that txedit reads. */
export interface EventProperties {
  "session.idle": { sessionID: string };
  "message.part.updated": { part: { type: string } | ToolPart };
}

export interface ToolPart extends ToolCall {
  type: "tool";
  state: { status: string };
}

export interface Hooks {
  "chat.message": (input: { sessionID: string }, output: { parts: MessagePart[] }) => Promise<void>;
  "tool.execute.before": (call: ToolCall, output: { args: ToolArguments }) => Promise<void>;
  "tool.execute.after": (call: ToolCall, result: ToolResult | undefined) => Promise<void>;
  event: (input: { event: { type: string; properties: unknown } }) => Promise<void>;
  dispose: () => Promise<void>;
}
