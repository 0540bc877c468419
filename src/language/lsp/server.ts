import type * as Protocol from "vscode-languageserver-protocol";
import { TxError } from "../../base/error.ts";
import { shortList } from "../../base/wording.ts";
import type { Stage, TextFile } from "../../stage/stage.ts";
import { LineIndex } from "../../text/lines.ts";
import type { Span } from "../../text/splice.ts";
import { assertWritable } from "../../tree/project.ts";
import {
  groupBy,
  type Reference,
  type RenameResult,
  type SymbolOptions,
  symbolRequest,
  toReferences,
} from "../symbol-request.ts";
import { commandWords } from "./known-servers.ts";
import { Session } from "./session.ts";
import { findSymbol, renameSymbol } from "./symbols.ts";
import type { ActionPlace, CodeAction, Diagnostic, FormatOptions, LanguageServer, ServerOptions } from "./types.ts";
import { assertSeen, operationsOf, stageOperations } from "./workspace-edit.ts";

/** A scope that throws never reaches its end, and its process may live on. An idle server stops, and the next call starts it again. */
const IDLE_MS = 10_000;
const SEVERITIES = ["error", "warning", "information", "hint"] as const;
const DEFAULT_TAB_SIZE = 4;

type Action = Protocol.CodeAction | Protocol.Command;

/** Runs work on the stage of the scope that is current when a call begins. */
export type OnStage = <T>(work: (stage: Stage) => Promise<T>) => Promise<T>;

function spanOf({ text, path }: TextFile, place: ActionPlace): Span {
  const index = new LineIndex(text);
  const [from, to] = place.lines ?? (place.line === undefined ? [] : [place.line, place.line]);
  const span =
    from === undefined || to === undefined
      ? { start: place.start ?? 0, end: place.end ?? place.start ?? text.length }
      : { start: index.start(from), end: index.start(to) + index.text(to).length };
  const linesFit =
    from === undefined ||
    (Number.isInteger(from) && Number.isInteger(to) && from >= 1 && to! <= Math.max(1, index.count));
  if (linesFit && span.start >= 0 && span.start <= span.end && span.end <= text.length) return span;
  throw new TxError(
    "SCRIPT",
    `${JSON.stringify(place)} is not a place in ${path}, which has ${index.count} lines`,
    "Pass { line }, { lines: [from, to] } or { start, end }.",
  );
}

/** One command's server for one stage. Calls take turns, since each may stage what the next must see. */
class StageServer {
  readonly #stage: Stage;
  readonly #command: readonly string[];
  readonly #options: ServerOptions;
  #session: Session | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #idle: NodeJS.Timeout | undefined;

  constructor(stage: Stage, command: readonly string[], options: ServerOptions) {
    this.#stage = stage;
    this.#command = command;
    this.#options = options;
  }

  /** `needsDiagnostics` asks for a server whose pushed diagnostics cannot be left over from older text. */
  use<T>(work: (session: Session) => Promise<T>, needsDiagnostics = false): Promise<T> {
    const result = this.#queue.then(async () => {
      clearTimeout(this.#idle);
      try {
        return await work(await this.#current(needsDiagnostics));
      } finally {
        if (this.#session?.connection.isAlive) this.#idle = setTimeout(() => this.stop(), IDLE_MS).unref();
        else this.stop();
      }
    });
    this.#queue = result.catch(() => {});
    return result;
  }

  stop(): void {
    clearTimeout(this.#idle);
    this.#session?.stop();
    this.#session = undefined;
  }

  async #current(needsDiagnostics: boolean): Promise<Session> {
    const running = this.#session;
    if (running?.catchUp() && !(needsDiagnostics && running.hasEdits && !running.capabilities.diagnosticProvider))
      return running;
    this.stop();
    const session = (this.#session = new Session(this.#stage, this.#command, this.#options));
    this.#stage.atEnd(() => this.stop());
    await session.initialize().catch((error: unknown) => {
      this.stop();
      throw error;
    });
    // The script may have staged more while the server was starting.
    return this.#current(needsDiagnostics);
  }
}

const servers = new WeakMap<Stage, Map<string, StageServer>>();

/** A handle on a command. Each scope that uses it gets a server of its own, as each has its own staged tree. */
export class StagedLanguageServer implements LanguageServer {
  readonly #onStage: OnStage;
  readonly #command: readonly string[];
  readonly #options: ServerOptions;
  readonly #used = new Set<StageServer>();

  constructor(onStage: OnStage, command: string | readonly string[], options: ServerOptions = {}) {
    if (typeof options !== "object" || options === null || (options.timeout !== undefined && !(options.timeout > 0))) {
      throw new TxError(
        "SCRIPT",
        `${JSON.stringify(options)} are not options for tx.lsp`,
        "Pass { timeout } in seconds above 0, { settings } or { initializationOptions }.",
      );
    }
    this.#onStage = onStage;
    this.#command = commandWords(command);
    this.#options = options;
  }

  start(stage: Stage): Promise<void> {
    return this.#serverOn(stage).use(async () => {});
  }

  renameSymbol(path: string, name: string, newName: string, options?: SymbolOptions): Promise<RenameResult> {
    return this.#call(path, "renameProvider", (stage, session) =>
      renameSymbol(stage, session, symbolRequest(stage, path, name, options), newName),
    );
  }

  references(path: string, name: string, options?: SymbolOptions): Promise<Reference[]> {
    return this.#call(path, "referencesProvider", async (stage, session) => {
      const byFile = groupBy(
        (await findSymbol(stage, session, symbolRequest(stage, path, name, options))).places,
        ({ file }) => file,
      );
      for (const file of byFile.keys()) assertSeen(stage, session, file);
      return toReferences(stage, byFile);
    });
  }

  codeActions(path: string, place: ActionPlace = {}): Promise<CodeAction[]> {
    return this.#call(path, "codeActionProvider", async (_stage, session, source) =>
      (await offeredActions(session, source, place)).map((action) => ({
        title: action.title,
        ...("kind" in action && { kind: action.kind }),
      })),
    );
  }

  codeAction(path: string, wanted: string | RegExp, place: ActionPlace = {}): Promise<RenameResult> {
    return this.#call(path, "codeActionProvider", async (stage, session, source) => {
      // Servers offer actions on a whole file only when asked for that kind.
      const only = typeof wanted === "string" && /^source(\.[\w.]+)?$/.test(wanted) ? [wanted] : undefined;
      const action = chooseAction(await offeredActions(session, source, place, only), wanted, source.path);
      return stageOperations(stage, session, (await editsOf(session, action)).flatMap(operationsOf));
    });
  }

  format(path: string, { tabSize, insertSpaces }: FormatOptions = {}): Promise<RenameResult> {
    return this.#call(path, "documentFormattingProvider", async (stage, session, { file, text }) => {
      const textDocument = { ...session.open(file), version: null };
      const options = {
        tabSize: tabSize ?? /^ {2,8}(?=[^\s*])/m.exec(text)?.[0].length ?? DEFAULT_TAB_SIZE,
        insertSpaces: insertSpaces ?? !/^\t/m.test(text),
      };
      const edits = await session.connection.request<Protocol.TextEdit[] | null>("textDocument/formatting", {
        textDocument: session.open(file),
        options,
      });
      return stageOperations(stage, session, [{ textDocument, edits: edits ?? [] }]);
    });
  }

  diagnostics(path: string): Promise<Diagnostic[]> {
    return this.#call(path, undefined, async (stage, session, { file, text }) => {
      const [positions, lines] = [session.positions(text), new LineIndex(text)];
      return (await session.diagnostics(file, true))
        .map(({ range, severity = 1, message, code }) => ({
          path: stage.scriptPath(file),
          ...lines.position(positions.offset(range.start)),
          severity: SEVERITIES[severity - 1] ?? "error",
          message: typeof message === "string" ? message : message.value,
          ...(code !== undefined && { code }),
        }))
        .sort((a, b) => a.line - b.line || a.column - b.column);
    });
  }

  close(): void {
    for (const server of this.#used) server.stop();
  }

  #serverOn(stage: Stage): StageServer {
    const own = servers.get(stage) ?? new Map<string, StageServer>();
    const key = JSON.stringify([this.#command, this.#options]);
    const server = own.get(key) ?? new StageServer(stage, this.#command, this.#options);
    servers.set(stage, own.set(key, server));
    this.#used.add(server);
    return server;
  }

  #call<T>(
    path: string,
    needs: keyof Protocol.ServerCapabilities | undefined,
    work: (stage: Stage, session: Session, source: TextFile) => Promise<T>,
  ): Promise<T> {
    return this.#onStage((stage) => {
      assertWritable(stage.project, stage.open(path).file);
      return this.#serverOn(stage).use(
        (session) => {
          if (needs === undefined || session.capabilities[needs]) return work(stage, session, stage.open(path));
          throw new TxError(
            "SCRIPT",
            `${session.connection.name} does not offer ${needs
              .replace(/^document|Provider$/g, "")
              .replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`)
              .trim()}`,
            needs === "documentFormattingProvider"
              ? "Name a formatter under `format` in txedit.json, and run with --format."
              : "Use another server, or tx.edit.",
          );
        },
        needs === undefined || needs === "codeActionProvider",
      );
    });
  }
}

async function offeredActions(
  session: Session,
  source: TextFile,
  place: ActionPlace,
  only?: string[],
): Promise<Action[]> {
  const positions = session.positions(source.text);
  const span = spanOf(source, place);
  const reported = await session.diagnostics(source.file);
  const diagnostics = reported.filter(
    ({ range }) => positions.offset(range.start) <= span.end && positions.offset(range.end) >= span.start,
  );
  const actions = await session.connection.requestWhenIdle<Action[] | null>("textDocument/codeAction", {
    textDocument: session.open(source.file),
    range: positions.range(span),
    context: { diagnostics, only },
  });
  return (actions ?? []).filter((action) => !("disabled" in action && action.disabled));
}

function chooseAction(actions: Action[], wanted: string | RegExp, path: string): Action {
  const kindOf = (action: Action): string => ("kind" in action && action.kind) || "";
  const tests: ((action: Action) => boolean)[] =
    typeof wanted === "string"
      ? [
          ({ title }) => title === wanted,
          (action) => `${kindOf(action)}.`.startsWith(`${wanted}.`),
          ({ title }) => title.includes(wanted),
        ]
      : [({ title }) => wanted instanceof RegExp && title.search(wanted) >= 0];
  const fitting = tests.map((test) => actions.filter(test)).find((found) => found.length > 0) ?? [];
  const titles = (listed: Action[]): string => shortList(listed.map(({ title }) => JSON.stringify(title)));
  if (fitting.length === 1) return fitting[0]!;
  if (fitting.length > 1)
    throw new TxError(
      "AMBIGUOUS",
      `${path}: ${fitting.length} actions fit ${String(wanted)}: ${titles(fitting)}`,
      "Give one's whole title, or pass { line }.",
    );
  throw new TxError(
    "NO_MATCH",
    `${path}: no action fits ${String(wanted)}`,
    actions.length > 0
      ? `Choose one of: ${titles(actions)}.`
      : "None is on offer there. Try another { line }, or select an expression with { start, end }.",
  );
}

/** An action holds its edit, or gives it when resolved, or runs a command during which the server sends it. */
async function editsOf(session: Session, offered: Action): Promise<Protocol.WorkspaceEdit[]> {
  const {
    connection,
    capabilities: { codeActionProvider },
  } = session;
  let action = (
    typeof offered.command === "string" ? { title: offered.title, command: offered } : offered
  ) as Protocol.CodeAction;
  if (
    !action.edit &&
    action === offered &&
    typeof codeActionProvider === "object" &&
    codeActionProvider.resolveProvider
  ) {
    action = await connection.request("codeAction/resolve", action);
  }
  const edits = action.edit ? [action.edit] : [];
  if (action.command) {
    session.requestedEdits = edits;
    try {
      await connection.request("workspace/executeCommand", {
        command: action.command.command,
        arguments: action.command.arguments,
      });
      // Some servers answer first and send the edit just after.
      connection.touch();
      await connection.untilIdle();
    } finally {
      session.requestedEdits = undefined;
    }
  }
  return edits;
}
