import type * as Protocol from "vscode-languageserver-protocol";
import { TxError } from "../../base/error.ts";
import { move, remove } from "../../stage/file-operations.ts";
import type { Stage } from "../../stage/stage.ts";
import type { Splice } from "../../text/splice.ts";
import { assertWritable } from "../../tree/project.ts";
import type { RenameResult } from "../symbol-request.ts";
import type { Session } from "./session.ts";

type Operation = NonNullable<Protocol.WorkspaceEdit["documentChanges"]>[number];
type FileOperation = Exclude<Operation, Protocol.TextDocumentEdit>;

/** An edit's steps, in order. */
export function operationsOf(edit: Protocol.WorkspaceEdit | null | undefined): Operation[] {
  return (
    edit?.documentChanges ??
    Object.entries(edit?.changes ?? {}).map(([uri, edits]) => ({ textDocument: { uri, version: null }, edits }))
  );
}

export function toSplices(session: Session, text: string, { edits }: Protocol.TextDocumentEdit): Splice[] {
  const positions = session.positions(text);
  const splices = edits.map((edit) => {
    if (!("newText" in edit))
      throw new TxError(
        "SCRIPT",
        `${session.connection.name} answered with a snippet, which needs a person to fill it in`,
        "Make this change with tx.edit.",
      );
    // A bare LF takes the ending of the line that it replaces.
    return { ...positions.span(edit.range), text: edit.newText.replaceAll("\r\n", "\n") };
  });
  // A server may report one replacement once for each way it reached the file. Equal insertions are meant.
  const keyOf = (splice: Splice, index: number): unknown =>
    splice.start === splice.end ? index : JSON.stringify(splice);
  return [...new Map(splices.map((splice, index) => [keyOf(splice, index), splice])).values()];
}

/** Positions mean something only in the text that the server saw. */
export function assertSeen(stage: Stage, session: Session, file: string): void {
  assertWritable(stage.project, file);
  if (session.copy.text(file) === stage.open(file).text.toWellFormed()) return;
  throw new TxError(
    "COLLISION",
    `${stage.shown(file)} changed while ${session.connection.name} was working on it`,
    "Await each language server call before editing the files that it may touch.",
  );
}

/** The file that an operation reads, and the one that it writes. They differ only for a rename. */
function filesOf({ copy }: Session, operation: Operation): { from: string; file: string } {
  if ("oldUri" in operation) return { from: copy.fileOf(operation.oldUri), file: copy.fileOf(operation.newUri) };
  const file = copy.fileOf("textDocument" in operation ? operation.textDocument.uri : operation.uri);
  return { from: file, file };
}

/** Stages text edits, creates, renames and deletes, all or none. */
export function stageOperations(stage: Stage, session: Session, operations: readonly Operation[]): RenameResult {
  const files = new Set<string>();
  let count = 0;
  for (const operation of operations) {
    const { from } = filesOf(session, operation);
    const { entry } = stage.locate(from);
    if (entry.kind === "file" && !entry.content.isBinary) assertSeen(stage, session, from);
  }
  stage.overlay.atomically(() => {
    for (const operation of operations) {
      const { revision } = stage.overlay;
      const { from, file } = filesOf(session, operation);
      if ("textDocument" in operation) {
        const opened = stage.open(file);
        stage.splice(opened, toSplices(session, opened.text, operation));
      } else stageFileOperation(stage, operation, from, file);
      if (stage.overlay.revision === revision) continue;
      files.add(stage.scriptPath(file));
      count += "textDocument" in operation ? operation.edits.length : 1;
    }
  });
  return { files: [...files].sort(), count };
}

function stageFileOperation(stage: Stage, operation: FileOperation, from: string, file: string): void {
  const exists = stage.exists(file);
  if (operation.kind === "delete") {
    if (!exists && operation.options?.ignoreIfNotExists) return;
    const located = stage.locate(file, false);
    const holdsFiles = located.entry.kind === "directory" && stage.overlay.list(located.file).size > 0;
    if (!holdsFiles || operation.options?.recursive) return remove(stage, file);
    const message = `the language server would delete ${stage.shown(file)} as an empty folder, but it holds files`;
    throw new TxError("EXISTS", message, "Move or remove them first.");
  }
  const { overwrite, ignoreIfExists } = operation.options ?? {};
  if (exists && !overwrite) {
    if (ignoreIfExists) return;
    throw new TxError(
      "EXISTS",
      `the language server would make ${stage.shown(file)}, which already exists`,
      "Move or remove that file first, or choose another name.",
    );
  }
  if (operation.kind === "create") stage.write(file, "");
  else move(stage, from, file, { overwrite });
}
