import type { CommandContext, Pi, SessionEntry } from "./api.ts";

/** What txedit keeps in pi's session file, where it survives a restart. The model never sees it. */
interface Marks {
  /** Just before a prompt. */
  "txedit-turn": { step: string; prompt: string };
  /** Where an undo left the conversation, and the entry that it had reached before. */
  "txedit-undo": { step: string; leaf: string };
  /** pi reopens a session at its newest entry, so a move that adds none would be forgotten. */
  "txedit-redo": { step: string };
}

export function mark<Kind extends keyof Marks>(pi: Pi, kind: Kind, data: Marks[Kind]): void {
  pi.appendEntry(kind, data);
}

function findMark<Kind extends keyof Marks>(
  context: CommandContext,
  kind: Kind,
  step: string,
): { id: string; data: Marks[Kind]; later: SessionEntry[] } | undefined {
  const branch = context.sessionManager.getBranch();
  const at = branch.findLastIndex(
    ({ customType, data }) => customType === kind && (data as Marks[Kind] | undefined)?.step === step,
  );
  return at < 0
    ? undefined
    : { id: branch[at]!.id, data: branch[at]!.data as Marks[Kind], later: branch.slice(at + 1) };
}

/** Takes the conversation back to just before a turn's prompt, and puts that prompt in the editor. False where it could not go back. */
export async function rewind(pi: Pi, context: CommandContext, turn: string, undoStep: string): Promise<boolean> {
  const found = findMark(context, "txedit-turn", turn);
  const leaf = context.sessionManager.getLeafId();
  if (!found || leaf === null) return false;
  const { cancelled } = await context.navigateTree(found.id, { summarize: false });
  if (!cancelled) mark(pi, "txedit-undo", { step: undoStep, leaf });
  context.ui.setEditorText(found.data.prompt);
  return !cancelled;
}

/** The reverse of rewind, unless something has been said since. */
export async function windForward(pi: Pi, context: CommandContext, undoStep: string): Promise<boolean> {
  const found = findMark(context, "txedit-undo", undoStep);
  if (!found || found.later.some(({ type }) => type === "message")) return false;
  const { cancelled } = await context.navigateTree(found.data.leaf, { summarize: false });
  if (!cancelled) mark(pi, "txedit-redo", { step: undoStep });
  return !cancelled;
}

/** Where the conversation stays as it is, the model must learn that the files have not. */
export function tellModel(pi: Pi, content: string): void {
  pi.sendMessage({ customType: "txedit", content, display: true }, { deliverAs: "nextTurn" });
}
