import * as z from "zod";
import { blameText } from "../present/blame.ts";
import { blame } from "../workspace/history/blame.ts";
import { TxError } from "../base/error.ts";
import { count } from "../base/wording.ts";
import { renderSummary } from "../change/shorten.ts";
import { logText, showText, statusText, withTurnFindings } from "../present/history.ts";
import { log, show, status } from "../workspace/history/inspect.ts";
import { diff, snap } from "../workspace/history/snapshots.ts";
import { beginTurn, endTurn } from "../workspace/turns/turns.ts";
import { amount, globs, isCheckpoint, text } from "./edit-tools.ts";
import type { OpenProject } from "./projects.ts";
import { type Answer, type Call, EFFECTS, type Tool, tool } from "./tool.ts";

/** Fewer than the command lists, since a model may be given the JSON too. */
const LOG_LIMIT = 20;
const OWN_SESSION = `mcp-${process.pid}`;

async function begin({ workspace, project }: Call, message: string | undefined): Promise<Answer> {
  const session = project.namedSession ?? OWN_SESSION;
  const result = await beginTurn(workspace, { session, message, held: true });
  project.turnSession = session;
  return { result, text: `# txedit turn ${result.id} has begun\n` };
}

async function end(project: OpenProject): Promise<Answer> {
  const session = project.session;
  if (session === undefined)
    throw new TxError("NOT_FOUND", "no turn is open", 'Call turn with action "begin" before the edits.');
  const result = await endTurn(project.open(), { session });
  project.turnSession = undefined;
  if (result.id === null) return { result, text: "# txedit: the turn has ended, with no change left to record\n" };
  const closing = `# txedit turn ${result.id} recorded (to revert: txedit apply ${result.undoId})\n`;
  return { result, text: renderSummary(result.files) + closing };
}

export const HISTORY_TOOLS: Record<string, Tool> = {
  show: tool(
    "The diff of a plan, step or undoId, or of what changed since a checkpoint. maxOutput is in bytes; 0 for all.",
    EFFECTS.reads,
    { id: z.string(), include: globs, maxOutput: amount },
    async ({ id, include, maxOutput }, call) => {
      if (!(await isCheckpoint(call.workspace, id))) {
        const result = await show(call.workspace, id, { include, maxOutput });
        return { result: withTurnFindings(result), text: showText(result, result.diff) };
      }
      const result = await diff(call.workspace, id, undefined, { include, maxOutput });
      return { result, text: result.diff || `# txedit: nothing changed since ${result.from}\n` };
    },
  ),

  log: tool(
    "List steps with their ids, newest first. path: only its steps; with blame, who wrote each line.",
    EFFECTS.reads,
    { limit: amount, path: text, blame: z.boolean().optional(), lines: text },
    async ({ limit = LOG_LIMIT, path, blame: isBlame, lines }, { workspace }) => {
      if (isBlame || lines !== undefined) {
        if (path === undefined) throw new TxError("USAGE", "blame needs a file", "Give its path.");
        const result = await blame(workspace, path, { lines });
        return { result, text: blameText(result) };
      }
      const result = await log(workspace, { limit, path });
      return { result, text: logText(result) };
    },
  ),

  status: tool(
    "The project root, the last step and the plans not yet applied.",
    EFFECTS.reads,
    {},
    async (_args, { workspace }) => {
      const result = await status(workspace);
      return { result, text: statusText(result) };
    },
  ),

  checkpoint: tool(
    "Snapshot the project before risky work. Returns an id for show and undo.",
    EFFECTS.records,
    { message: text },
    async ({ message }, { workspace, project }) => {
      const result = await snap(workspace, { message, session: project.session });
      const files = count(result.files, "file");
      return { result, text: `# txedit checkpoint ${result.id}: ${files} (to go back to it: undo with this id)\n` };
    },
  ),

  turn: tool(
    "Group all edits between begin and end, made by any means (shell too), into one step for undo.",
    EFFECTS.records,
    { action: z.enum(["begin", "end"]), message: text },
    ({ action, message }, call) => (action === "begin" ? begin(call, message) : end(call.project)),
  ),
};

/** A turn that is still open when the client goes is recorded all the same. */
export async function endOpenTurn(project: OpenProject): Promise<void> {
  if (project.turnSession !== undefined) await end(project);
}
