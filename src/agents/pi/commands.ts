import { asTxError, TxError } from "../../base/error.ts";
import { printableLines, shortList } from "../../base/wording.ts";
import { renderSummary } from "../../change/shorten.ts";
import { errorText, notesText, problemsText } from "../../present/results.ts";
import type { ConflictPolicy } from "../../land/prepare.ts";
import { apply, undo } from "../../workspace/land/apply.ts";
import { entryOf, log, type LogEntry, show, status } from "../../workspace/history/inspect.ts";
import type { EditResult } from "../../workspace/result.ts";
import { diff } from "../../workspace/history/snapshots.ts";
import { endTurn } from "../../workspace/turns/turns.ts";
import type { CommandContext, Pi } from "./api.ts";
import { rewind, tellModel, windForward } from "./conversation.ts";
import type { Session, Sessions } from "./sessions.ts";

const CONFLICT_CHOICES: Record<string, ConflictPolicy> = {
  "Leave those files, and restore the rest": "skip",
  "Write both sides, with conflict markers": "markers",
  "Overwrite the later edits": "overwrite",
};

const filesOf = ({ files }: EditResult): string => shortList(files.map(({ path }) => path));

/** The session's newest turn or undo that changed something and has not been taken back. */
async function newestStanding({ workspace, session }: Session, kind: "turn" | "undo"): Promise<LogEntry | undefined> {
  const { entries } = await log(workspace, { session, limit: 0 });
  return entries.find((entry) => entry.kind === kind && entry.files > 0 && entry.state !== "undone");
}

async function stopAgent(context: CommandContext): Promise<void> {
  if (context.isIdle()) return;
  context.abort();
  await context.waitForIdle();
}

/** Takes a step back once the person has seen what that does. Undefined when they decline, or the files are so already. */
async function takeBack(
  context: CommandContext,
  { workspace, session }: Session,
  id: string | undefined,
  verb: string,
): Promise<{ result: EditResult; step: LogEntry } | undefined> {
  const plan = await undo(workspace, id, { session, dryRun: true }).catch(async (error: unknown) => {
    if (!(error instanceof TxError) || error.code !== "CONFLICT" || !context.hasUI) throw error;
    const onConflict =
      CONFLICT_CHOICES[(await context.ui.select(printableLines(error.message), Object.keys(CONFLICT_CHOICES))) ?? ""];
    return onConflict && undo(workspace, id, { session, dryRun: true, onConflict });
  });
  if (!plan) return undefined;
  if (plan.id === null) {
    // This is recorded, so that the next /undo goes on to the step before.
    await undo(workspace, id, { session, onConflict: "skip" });
    context.ui.notify(`${notesText(plan.notes)}No file was changed.`, "info");
    return undefined;
  }
  const preview = renderSummary(plan.files) + notesText(plan.notes) + problemsText(plan.problems);
  if (context.hasUI && !(await context.ui.confirm(`${verb} these changes?`, preview.trimEnd()))) return undefined;
  const result = await apply(workspace, plan.id, { session });
  return result.undoId === null ? undefined : { result, step: await entryOf(workspace, result.undoId) };
}

async function undoCommand(pi: Pi, context: CommandContext, session: Session, id: string | undefined): Promise<void> {
  const done = await takeBack(context, session, id, "Undo");
  if (!done) return;
  const { result, step } = done;
  const wentBack = id === undefined && (await rewind(pi, context, step.reverses!, step.id));
  if (!wentBack)
    tellModel(pi, `The user undid earlier changes to ${filesOf(result)}. Read those files again before you edit them.`);
  context.ui.notify(`Restored ${filesOf(result)} (/redo reverses this)`, "info");
}

async function redoCommand(pi: Pi, context: CommandContext, session: Session): Promise<void> {
  // The workspace's own redo would take the newest undo of any session.
  const undone = await newestStanding(session, "undo");
  if (!undone)
    throw new TxError(
      "NOT_FOUND",
      "there is nothing to redo in this session",
      "/undo takes back a turn; `txedit log` lists all steps.",
    );
  const done = await takeBack(context, session, undone.id, "Redo");
  if (!done) return;
  if (await windForward(pi, context, undone.id)) context.ui.setEditorText("");
  else
    tellModel(
      pi,
      `The user put undone changes to ${filesOf(done.result)} back. Read those files again before you edit them.`,
    );
  context.ui.notify(`Redid ${filesOf(done.result)}`, "info");
}

async function changesOfTurn(current: Session, id: string | undefined): Promise<EditResult> {
  const { workspace, session } = current;
  if (id !== undefined)
    return (await entryOf(workspace, id)).kind === "snapshot" ? diff(workspace, id) : show(workspace, id);
  const open = (await status(workspace)).openTurns.find((turn) => turn.session === session);
  if (open) return diff(workspace, open.start);
  const last = await newestStanding(current, "turn");
  if (!last)
    throw new TxError(
      "NOT_FOUND",
      "no turn of this session has changes that stand",
      "/diff ID shows any step that `txedit log` lists.",
    );
  return show(workspace, last.id);
}

async function diffCommand({ ui, mode }: CommandContext, session: Session, id: string | undefined): Promise<void> {
  const result = await changesOfTurn(session, id);
  const text = printableLines(result.diff);
  const shown =
    mode === "tui"
      ? text.replace(/^[-+].*/gm, (line) => ui.theme.fg(line[0] === "+" ? "toolDiffAdded" : "toolDiffRemoved", line))
      : text;
  ui.notify((notesText(result.notes) + (shown || "Nothing has changed.")).trimEnd(), "info");
}

export function registerCommands(pi: Pi, sessions: Sessions): void {
  const register = (
    name: string,
    description: string,
    writes: boolean,
    run: (context: CommandContext, session: Session, id: string | undefined) => Promise<void>,
  ): void => {
    const handler = async (args: string, context: CommandContext): Promise<void> => {
      try {
        // Before the session is taken, since the agent's last events need it too.
        if (writes) await stopAgent(context);
        await sessions.use(context, async (session) => {
          if (writes) await endTurn(session.workspace, { session: session.session });
          await run(context, session, args.trim() || undefined);
        });
      } catch (error) {
        context.ui.notify(errorText(asTxError(error).toJSON()).trimEnd(), "error");
      }
    };
    pi.registerCommand(name, { description, handler });
  };
  register(
    "undo",
    "Take back the last turn's changes and return its prompt (or /undo ID)",
    true,
    (context, session, id) => undoCommand(pi, context, session, id),
  );
  register("redo", "Reverse the last /undo", true, (context, session) => redoCommand(pi, context, session));
  register("diff", "Show what the last turn changed (or /diff ID)", false, diffCommand);
}
