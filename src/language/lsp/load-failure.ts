// A server that could not load the project still answers, from the part that it has.
import { type ErrorCode, TxError } from "../../base/error.ts";
import { shellWord, shortList } from "../../base/wording.ts";
import type { Stage, TextFile } from "../../stage/stage.ts";
import { LineIndex } from "../../text/lines.ts";
import { surroundingsAt } from "../surroundings.ts";
import { wordOffsets } from "../symbol-request.ts";
import type { Session } from "./session.ts";

const REFUSALS: readonly ErrorCode[] = ["NOT_FOUND", "NO_MATCH", "SCRIPT"];

export function couldNotLoad(server: string, reason: string): string {
  return `${server} could not load the whole project (${reason})`;
}

/** Says so where an answer about these files may be partial. */
export function noteLoadFailure(stage: Stage, session: Session, files: readonly string[]): void {
  const reason = files.map((file) => session.loadFailure(file)).find(Boolean);
  if (reason) stage.note(`${couldNotLoad(session.connection.name, reason)}, so its answer may be partial`);
}

/** Runs a call about a file. Where the server finds nothing or refuses, a failure to load is the likely cause. */
export async function withLoadFailure<T>(
  stage: Stage,
  session: Session,
  file: string,
  call: () => Promise<T>,
): Promise<T> {
  try {
    const result = await call();
    noteLoadFailure(stage, session, [file]);
    return result;
  } catch (error) {
    const reason = session.loadFailure(file);
    if (!reason || !(error instanceof TxError) || !REFUSALS.includes(error.code)) throw error;
    const message = `${error.message}; ${couldNotLoad(session.connection.name, reason)}`;
    throw new TxError(error.code, message, `Mend what it could not load, and run this again. ${error.hint}`);
  }
}

function usesInCode(opened: TextFile, name: string): string[] {
  const offsets = wordOffsets(opened.text, name);
  const surroundings = surroundingsAt(opened, offsets);
  const lines = new LineIndex(opened.text);
  return offsets
    .filter((_, at) => surroundings[at] === "code")
    .map((offset) => `${opened.path}:${lines.position(offset).line}`);
}

/**
 * Refuses a rename that leaves the old name in code that the server could not load. One that leaves none is whole,
 * whatever the server lacked. `holders` are the files that hold the name once the rename is staged.
 */
export function assertWholeRename(session: Session, holders: readonly TextFile[], name: string, newName: string): void {
  const doubted = holders.filter((opened) => session.loadFailure(opened.file) && usesInCode(opened, name).length > 0);
  if (!doubted[0]) return;
  const failure = couldNotLoad(session.connection.name, session.loadFailure(doubted[0].file)!);
  const left = new Set(doubted.flatMap((opened) => usesInCode(opened, name)));
  throw new TxError(
    "IO",
    `${failure}, and its rename leaves ${name} at ${shortList([...left])}; nothing was renamed`,
    `Mend what it names and run this again, or rename the word as text: txedit sub -w ${shellWord(name)} ${shellWord(newName)} FILES`,
  );
}
