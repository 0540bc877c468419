import type * as Protocol from "vscode-languageserver-protocol";
import { TxError } from "../../base/error.ts";
import { shortList } from "../../base/wording.ts";
import { assertInPlace } from "../../stage/given-spans.ts";
import type { Stage, TextFile } from "../../stage/stage.ts";
import { LineIndex } from "../../text/lines.ts";
import type { Span } from "../../text/splice.ts";
import { assertWritable } from "../../tree/project.ts";
import type { SymbolOptions } from "../symbol-name.ts";
import {
  type Reference,
  type RenameOptions,
  type RenameResult,
  symbolRequest,
  toReferences,
} from "../symbol-request.ts";
import { commandWords } from "./known-servers.ts";
import { withLoadFailure } from "./load-failure.ts";
import { Session } from "./session.ts";
import { findSymbol, renameSymbol } from "./symbols.ts";
import type { ActionPlace, CodeAction, Diagnostic, FormatOptions, LanguageServer, ServerOptions } from "./types.ts";
import { assertSeen, operationsOf, stageOperations } from "./workspace-edit.ts";

/** A scope that throws never reaches its end, so an idle server stops by itself. The next call starts it again. */
const IDLE_MS = 10_000;
const SEVERITIES = ["error", "warning", "information", "hint"] as const;
const DEFAULT_TAB_SIZE = 4;
const OFFERS = {
  renameProvider: "rename",
  referencesProvider: "references",
  codeActionProvider: "code action",
  documentFormattingProvider: "formatting",
};
const USE_A_FORMATTER = "Name a formatter under `format` in txedit.json, and run with --format.";

type Action = Protocol.CodeAction | Protocol.Command;
type Work<T> = (stage: Stage, session: Session, source: TextFile) => Promise<T>;

/** Runs work on the stage of the scope that is current when a call begins. */
export type OnStage = <T>(work: (stage: Stage) => Promise<T>) => Promise<T>;

function spanOf(stage: Stage, source: TextFile, place: ActionPlace): Span {
  const { text, path } = source;
  const index = new LineIndex(text);
  const [from, to] = place.lines ?? [place.line, place.line];
  const isLine = (line = 0): line is number => Number.isInteger(line) && line >= 1 && line <= Math.max(1, index.count);
  if (isLine(from) && isLine(to) && from <= to)
    return { start: index.start(from), end: index.start(to) + index.text(to).length };
  const span = { start: place.start ?? 0, end: place.end ?? place.start ?? text.length };
  if (place.end !== undefined) assertInPlace(stage, source, [span]);
  if (from === undefined && span.start >= 0 && span.start <= span.end && span.end <= text.length) return span;
  const hint = "Pass { line }, { lines: [from, to] } or { start, end }.";
  throw new TxError(
    "SCRIPT",
    `${JSON.stringify(place)} is not a place in ${path}, which has ${index.count} lines`,
    hint,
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
    if (options.timeout !== undefined && !(options.timeout > 0)) {
      throw new TxError("SCRIPT", `timeout cannot be ${String(options.timeout)}`, "Give a number of seconds above 0.");
    }
    this.#onStage = onStage;
    this.#command = commandWords(command);
    this.#options = options;
  }

  start(stage: Stage): Promise<void> {
    return this.withSession(stage, async () => {});
  }

  withSession<T>(stage: Stage, work: (session: Session) => Promise<T>): Promise<T> {
    return this.#serverOn(stage).use(work);
  }

  async renameSymbol(path: string, name: string, newName: string, options?: RenameOptions): Promise<RenameResult> {
    return this.#call(path, "renameProvider", (stage, session) =>
      renameSymbol(stage, session, symbolRequest(stage, path, name, options), newName),
    );
  }

  async references(path: string, name: string, options?: SymbolOptions): Promise<Reference[]> {
    return this.#call(path, "referencesProvider", async (stage, session) => {
      const { places } = await findSymbol(stage, session, symbolRequest(stage, path, name, options));
      for (const file of new Set(places.map((place) => place.file))) assertSeen(stage, session, file);
      return toReferences(stage, places);
    });
  }

  async codeActions(path: string, place: ActionPlace = {}): Promise<CodeAction[]> {
    return this.#call(path, "codeActionProvider", async (stage, session, source) =>
      (await offeredActions(session, source, spanOf(stage, source, place))).map((action) => ({
        title: action.title,
        ...("kind" in action && { kind: action.kind }),
      })),
    );
  }

  async codeAction(path: string, wanted: string | RegExp, place: ActionPlace = {}): Promise<RenameResult> {
    return this.#call(path, "codeActionProvider", async (stage, session, source) => {
      // Servers offer actions on a whole file only when asked for that kind.
      const only = typeof wanted === "string" && /^source(\.[\w.]+)?$/.test(wanted) ? [wanted] : undefined;
      const offered = await offeredActions(session, source, spanOf(stage, source, place), only);
      const action = chooseAction(offered, wanted, source.path);
      return stageOperations(stage, session, (await editsOf(session, action)).flatMap(operationsOf));
    });
  }

  async format(path: string, { tabSize, insertSpaces }: FormatOptions = {}): Promise<RenameResult> {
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

  async diagnostics(path: string): Promise<Diagnostic[]> {
    return this.#call(path, undefined, async (stage, session, { file, text }) => {
      const positions = session.positions(text);
      const lines = new LineIndex(text);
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

  #call<T>(path: string, needs: keyof typeof OFFERS | undefined, work: Work<T>): Promise<T> {
    const needsDiagnostics = needs === undefined || needs === "codeActionProvider";
    return this.#onStage((stage) => {
      assertWritable(stage.project, stage.open(path).file);
      return this.#serverOn(stage).use(async (session) => {
        if (needs === undefined || session.capabilities[needs]) {
          const source = stage.open(path);
          return withLoadFailure(stage, session, source.file, () => work(stage, session, source));
        }
        const hint = needs === "documentFormattingProvider" ? USE_A_FORMATTER : "Use another server, or tx.edit.";
        throw new TxError("SCRIPT", `${session.connection.name} does not offer ${OFFERS[needs]}`, hint);
      }, needsDiagnostics);
    });
  }
}

async function offeredActions(session: Session, source: TextFile, span: Span, only?: string[]): Promise<Action[]> {
  const positions = session.positions(source.text);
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
  const { connection } = session;
  const provider = session.capabilities.codeActionProvider;
  const isCommand = typeof offered.command === "string";
  let action = (isCommand ? { title: offered.title, command: offered } : offered) as Protocol.CodeAction;
  const canResolve = !isCommand && typeof provider === "object" && provider.resolveProvider;
  if (!action.edit && canResolve) action = await connection.request("codeAction/resolve", action);
  const edits = action.edit ? [action.edit] : [];
  if (!action.command) return edits;
  const { command, arguments: given } = action.command;
  session.requestedEdits = edits;
  try {
    await connection.request("workspace/executeCommand", { command, arguments: given });
    // Some servers answer first and send the edit just after.
    connection.touch();
    await connection.untilIdle();
  } finally {
    session.requestedEdits = undefined;
  }
  return edits;
}
