import { finishTool } from "../../workspace/turns/requests.ts";
import { checksOutFiles } from "../git-commands.ts";
import os from "node:os";
import { asTxError } from "../../base/error.ts";
import { printableLines } from "../../base/wording.ts";
import { beforeTool, beginTurn, endTurn, type ToolOptions } from "../../workspace/turns/turns.ts";
import type { Context, Pi, ToolEvent } from "./api.ts";
import { mark } from "./conversation.ts";
import type { Session, Sessions } from "./sessions.ts";

const coverage = "tool windows";
const READING_TOOLS = new Set(["read", "grep", "find", "ls"]);
const FILE_TOOLS = new Set(["edit", "write"]);

/** pi's tools drop a leading @, and expand ~. */
function pathsNamed(toolName: string, input: object): string[] {
  if (!FILE_TOOLS.has(toolName) || !("path" in input) || typeof input.path !== "string") return [];
  return [input.path.replace(/^@/, "").replace(/^~(?=[\\/])/, () => os.homedir())];
}

function optionsFor(session: string, { toolName, toolCallId, input }: ToolEvent): ToolOptions & { runsGit: boolean } {
  const runsGit = "command" in input && checksOutFiles(input.command);
  return { session, runsGit, coverage, key: toolCallId, paths: pathsNamed(toolName, input) };
}

export function recordTurns(pi: Pi, sessions: Sessions): void {
  const said = new Set<string>();
  let isOpen = false;

  /** It never throws, which would block pi's tool, and it says each thing once. */
  const record = async (context: Context, work: (session: Session) => Promise<{ notes: string[] }>): Promise<void> => {
    const notes = await sessions.use(context, work).then(
      (result) => result.notes,
      (thrown: unknown) => {
        const { message, hint } = asTxError(thrown);
        return [`/undo may miss this turn: ${message}. ${hint}`];
      },
    );
    for (const note of notes.filter((text) => !said.has(text))) {
      said.add(note);
      context.ui.notify(`txedit: ${printableLines(note)}`, "warning");
    }
  };
  const end = async (_event: unknown, context: Context): Promise<void> => {
    if (!isOpen) return;
    isOpen = false;
    await record(context, ({ workspace, session }) => endTurn(workspace, { session }));
  };

  pi.on("before_agent_start", ({ prompt }, context) =>
    record(context, async ({ workspace, session }) => {
      const turn = await beginTurn(workspace, { session, message: prompt, held: true, coverage });
      isOpen = true;
      mark(pi, "txedit-turn", { step: turn.id, prompt: prompt ?? "" });
      return turn;
    }),
  );
  pi.on("tool_call", async (event, context) => {
    if (READING_TOOLS.has(event.toolName)) return;
    isOpen = true;
    await record(context, ({ workspace, session }) => beforeTool(workspace, optionsFor(session, event)));
  });
  pi.on("tool_result", async (event, context) => {
    if (READING_TOOLS.has(event.toolName)) return undefined;
    let text: string | undefined;
    await record(context, async ({ workspace, session }) => {
      text = await finishTool(workspace, optionsFor(session, event));
      return { notes: workspace.takeNotes() };
    });
    return text === undefined ? undefined : { content: [...event.content, { type: "text", text }] };
  });
  pi.on("agent_settled", end);
  pi.on("session_shutdown", (event, context) => end(event, context).then(() => sessions.close()));
}
