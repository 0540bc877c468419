// Asks a server for the errors of one tree.
import path from "node:path";
import type * as Protocol from "vscode-languageserver-protocol";
import type { Problem } from "../../base/error.ts";
import { clip } from "../../base/wording.ts";
import type { Stage } from "../../stage/stage.ts";
import { LineIndex } from "../../text/lines.ts";
import { isInside } from "../../tree/root.ts";
import { asReason, isError, meansUnchecked, messageOf, withoutEchoes } from "./habits.ts";
import { isText } from "./reached-files.ts";
import { StagedLanguageServer } from "./server.ts";
import type { Session } from "./session.ts";
import { MOST_FILES_OPENED } from "./symbols.ts";
import type { ServerOptions } from "./types.ts";

const MESSAGE_LENGTH = 300;

/** Indexing ahead serves later questions, and a check asks none. */
const CHECKING_OPTIONS: Readonly<Record<string, ServerOptions>> = {
  "rust-analyzer": { initializationOptions: { cachePriming: { enable: false } } },
};

/** Its kind is its code and column. */
export type ServerProblem = Problem & { kind: string; code: Protocol.Diagnostic["code"] };

export interface Survey {
  /** By file, for the files that have any. */
  readonly errors: Map<string, ServerProblem[]>;
  /** Why a file was not checked. */
  readonly unchecked: Map<string, string>;
  readonly loadFailure: string | undefined;
}

export interface Asked {
  readonly files: readonly string[];
  /** More files, for a server that checks only those that are open. */
  readonly importers?: () => readonly string[];
}

function problemsIn(stage: Stage, session: Session, file: string, found: Protocol.Diagnostic[]): ServerProblem[] {
  const { text, path: shown } = stage.open(file);
  const positions = session.positions(text);
  const lines = new LineIndex(text);
  return withoutEchoes(found).map((diagnostic) => {
    const { code, range } = diagnostic;
    const { line, column } = lines.position(positions.offset(range.start));
    const message = clip(session.withOwnPaths(messageOf(diagnostic)).replace(/\s+/g, " "), MESSAGE_LENGTH);
    return { path: shown, line, column, message, code, kind: `${code} ${column}` };
  });
}

async function ask(stage: Stage, session: Session, { files, importers }: Asked): Promise<Survey> {
  const { connection, projectCheck } = session;
  const wanted = [...new Set([...files, ...((!projectCheck && importers?.()) || [])])];
  const opened = wanted.slice(0, MOST_FILES_OPENED);
  const beyond = projectCheck ? [] : wanted.slice(MOST_FILES_OPENED);
  const unchecked = new Map(beyond.map((file) => [file, `only ${MOST_FILES_OPENED} files are opened in a server`]));
  for (const file of opened) session.open(file);
  if (projectCheck) await connection.untilDone("check the project", projectCheck);
  const reports = new Map<string, Protocol.Diagnostic[]>();
  for (const file of opened) reports.set(file, await session.diagnostics(file, true));
  const errors = new Map<string, ServerProblem[]>();
  for (const [file, reported] of new Map([...session.pushed, ...reports])) {
    if (!isInside(stage.project.root, file) || !isText(stage, file)) continue;
    const excuse = reported.find(meansUnchecked);
    const reason = excuse && asReason(session.withOwnPaths(messageOf(excuse).split("\n")[0]!));
    if (reason) unchecked.set(file, `${connection.name} says "${reason}"`);
    const found = reported.filter((diagnostic) => isError(diagnostic) && !meansUnchecked(diagnostic));
    if (found.length > 0) errors.set(file, problemsIn(stage, session, file, found));
  }
  return { errors, unchecked, loadFailure: session.loadFailure() };
}

/** Starts a server on the stage, gathers its errors, and stops it. */
export async function survey(stage: Stage, command: readonly string[], asked: Asked): Promise<Survey> {
  const options = CHECKING_OPTIONS[path.basename(command[0]!)];
  const server = new StagedLanguageServer((work) => work(stage), command, options);
  try {
    return await server.withSession(stage, (session) => ask(stage, session, asked));
  } finally {
    server.close();
  }
}
