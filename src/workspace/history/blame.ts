import { TxError } from "../../base/error.ts";
import { count, printable, shellWord } from "../../base/wording.ts";
import { describeKind, type FileEntry } from "../../change/entry.ts";
import { DiskView } from "../../land/disk-view.ts";
import { type OpenTurn, openTurns } from "../../store/open-turns.ts";
import type { Step } from "../../store/steps.ts";
import type { Store } from "../../store/store.ts";
import { splitLines, withoutEnding } from "../../text/lines.ts";
import type { Workspace } from "../workspace.ts";
import { LineOrigins, type Origin } from "./line-origins.ts";
import { eventsOf, pathInProject } from "./path-history.ts";

export interface BlameOptions {
  /** Only these lines, such as "25" or "25-30". */
  lines?: string;
}

export interface BlameLine {
  /** From 1. */
  line: number;
  text: string;
  /** A step wrote it; it was there when the history first saw the file; or it came since, by no step. */
  by: Origin["by"];
  step: string | null;
  /** ISO 8601. */
  time: string | null;
  /** The step itself if that is a turn, or else the turn that it happened in. */
  turn: string | null;
  session: string | null;
  /** The step's message, or without one its turn's. */
  message: string | null;
  /** The turn's message. */
  prompt: string | null;
  /** The undo, redo or restore that last put the line back. The other fields tell who first wrote it. */
  broughtBackBy: string | null;
}

export interface BlameResult {
  ok: true;
  path: string;
  lines: BlameLine[];
  notes: string[];
}

type Author = Omit<BlameLine, "line" | "text">;

function textFileAt({ project }: Workspace, file: string): FileEntry {
  const entry = new DiskView(project).entry(file);
  if (entry.kind === "file" && !entry.content.isBinary) return entry;
  throw new TxError(
    entry.kind === "absent" ? "NOT_FOUND" : "USAGE",
    `${printable(file || ".")} is ${entry.kind === "file" ? "binary" : describeKind(entry)}, so it has no lines`,
    `For the steps that touched it: txedit log ${shellWord(file || ".")}`,
  );
}

/** The first and the last line that are asked for. */
function rangeOf(given: string | undefined, total: number): { first: number; last: number } {
  if (given === undefined) return { first: 1, last: total };
  const [, from, to = from] = /^(\d+)(?:[-,](\d+))?$/.exec(given) ?? [];
  const range = { first: Number(from), last: Math.min(Number(to), total) };
  if (range.first >= 1 && range.first <= range.last) return range;
  const hint = `Give a line or a range, such as 25 or 25-30. The file has ${count(total, "line")}.`;
  throw new TxError("USAGE", `"${printable(String(given))}" names no line of the file`, hint);
}

/** What the turns under way have done so far. They stay open. */
async function stepsOfOpenTurns(workspace: Workspace, store: Store): Promise<Step[]> {
  if (openTurns(store).length === 0) return [];
  const { turnSoFar } = await import("../turns/turns.ts");
  return workspace.exclusively(async (held) => {
    const steps: Step[] = [];
    for (const turn of openTurns(held)) steps.push(await turnSoFar(workspace, turn, () => false));
    return steps;
  });
}

function authorOf(store: Store, open: readonly OpenTurn[], { by, step, broughtBackBy }: Origin): Author {
  const turnId = step?.kind === "turn" ? step.id : step?.parent;
  const turn = turnId === undefined ? undefined : (store.steps.byId(turnId) ?? open.find(({ id }) => id === turnId));
  return {
    by,
    step: step?.id ?? null,
    time: step ? new Date(step.time).toISOString() : null,
    turn: turnId ?? null,
    session: step?.session ?? null,
    message: step?.message ?? turn?.message ?? null,
    prompt: turn?.message ?? null,
    broughtBackBy: broughtBackBy?.id ?? null,
  };
}

/** Who wrote each line of a file as it is on disk. */
export async function blame(workspace: Workspace, given: string, options: BlameOptions = {}): Promise<BlameResult> {
  const store = await workspace.ready();
  const path = pathInProject(workspace.project, given);
  const entry = textFileAt(workspace, path);
  const texts = splitLines(entry.content.text, "\n");
  const { first, last } = rangeOf(options.lines, texts.length);
  const underWay = await stepsOfOpenTurns(workspace, store);
  const lines = store.database.transaction(() => {
    const history = new LineOrigins(store, eventsOf(store, path, underWay));
    history.see(entry, Infinity);
    const open = openTurns(store);
    const authors = new Map<Origin, Author>();
    return texts.slice(first - 1, last).map((text, index): BlameLine => {
      const origin = history.origins[first - 1 + index]!;
      if (!authors.has(origin)) authors.set(origin, authorOf(store, open, origin));
      return { line: first + index, text: withoutEnding(text), ...authors.get(origin)! };
    });
  }, "DEFERRED");
  return { ok: true, path, lines, notes: workspace.takeNotes() };
}
