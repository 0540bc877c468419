import path from "node:path";
import type * as Protocol from "vscode-languageserver-protocol";
import { TxError } from "../../base/error.ts";
import { walkFiles } from "../../stage/find-files.ts";
import type { Stage } from "../../stage/stage.ts";
import { isInside } from "../../tree/root.ts";
import { Connection } from "./connection.ts";
import { asReason, GOPLS_OPTIONS, isMissingImport, messageOf, PROJECT_CHECKS } from "./habits.ts";
import { languageId } from "./known-servers.ts";
import { ServerCopy } from "./server-copy.ts";
import { POSITION_ENCODINGS, Positions } from "./positions.ts";
import type { ServerOptions } from "./types.ts";

const DEFAULT_TIMEOUT_SECONDS = 60;
const ACTION_KINDS = [
  "quickfix",
  "refactor",
  "refactor.extract",
  "refactor.inline",
  "refactor.rewrite",
  "source",
  "source.organizeImports",
  "source.fixAll",
];

const CAPABILITIES: Protocol.ClientCapabilities = {
  general: { positionEncodings: POSITION_ENCODINGS },
  window: { workDoneProgress: true },
  workspace: {
    applyEdit: true,
    configuration: true,
    workspaceFolders: true,
    executeCommand: {},
    workspaceEdit: {
      documentChanges: true,
      resourceOperations: ["create", "rename", "delete"],
      failureHandling: "transactional",
    },
  },
  textDocument: {
    rename: {},
    references: {},
    formatting: {},
    synchronization: {},
    // A server that can be asked for diagnostics does not spend its time checking every file that a search opens.
    publishDiagnostics: {},
    diagnostic: { dynamicRegistration: true },
    documentSymbol: { hierarchicalDocumentSymbolSupport: true },
    codeAction: {
      codeActionLiteralSupport: { codeActionKind: { valueSet: ACTION_KINDS } },
      dataSupport: true,
      disabledSupport: true,
      resolveSupport: { properties: ["edit"] },
    },
  },
  experimental: { serverStatusNotification: true },
};

const running = new Set<Session>();

function stopAll(): void {
  for (const session of running) session.stop();
}

/** A running server, its copy, and the documents that it has open. */
export class Session {
  readonly connection: Connection;
  readonly copy: ServerCopy;
  capabilities: Protocol.ServerCapabilities = {};
  /** Set while a command runs, to collect the edits that the server asks for. */
  requestedEdits: Protocol.WorkspaceEdit[] | undefined;
  /** True once an open document has changed, after which diagnostics that were pushed earlier may be out of date. */
  hasEdits = false;
  /** The title of the work in which the server checks the whole project, if it does. */
  projectCheck: RegExp | undefined;
  readonly #stage: Stage;
  readonly #command: readonly string[];
  readonly #options: ServerOptions;
  readonly #versions = new Map<string, number>();
  readonly #diagnostics = new Map<string, Protocol.Diagnostic[]>();
  #encoding = "utf-16";
  /** clangd goes on answering from the old text of an edited header for a while. */
  #followsEdits = true;

  constructor(stage: Stage, command: readonly string[], options: ServerOptions) {
    this.#stage = stage;
    this.#command = command;
    this.#options = options;
    this.copy = new ServerCopy(stage, command);
    const cwd = stage.run.cwd();
    const program = /[\\/]/.test(command[0]!) ? path.resolve(cwd, command[0]!) : command[0]!;
    const folder = isInside(stage.project.root, cwd) ? this.copy.pathOf(cwd) : this.copy.root;
    const timeout = options.timeout ?? DEFAULT_TIMEOUT_SECONDS;
    this.connection = new Connection(command.with(0, program), folder, timeout);
    if (running.size === 0) process.on("exit", stopAll);
    running.add(this);
    this.#answerServer();
  }

  async initialize(): Promise<void> {
    const uri = this.copy.uriOf(this.#stage.project.root);
    const result = await this.connection.request<Protocol.InitializeResult & { offsetEncoding?: string }>(
      "initialize",
      {
        processId: process.pid,
        clientInfo: { name: "txedit" },
        rootUri: uri,
        workspaceFolders: [{ uri, name: path.basename(this.copy.root) }],
        capabilities: CAPABILITIES,
        initializationOptions: this.#options.initializationOptions ?? this.#defaultOptions(),
      },
    );
    this.capabilities = result?.capabilities ?? {};
    this.#encoding = this.capabilities.positionEncoding ?? result?.offsetEncoding ?? this.#encoding;
    this.#followsEdits = result?.serverInfo?.name !== "clangd";
    this.projectCheck = PROJECT_CHECKS[result?.serverInfo?.name ?? ""];
    if (!POSITION_ENCODINGS.includes(this.#encoding)) {
      throw new TxError(
        "ENCODING",
        `${this.connection.name} counts columns in ${this.#encoding}`,
        `Set the server to one of ${POSITION_ENCODINGS.join(", ")}.`,
      );
    }
    this.connection.notify("initialized", {});
    this.connection.notify("workspace/didChangeConfiguration", { settings: this.#options.settings ?? {} });
    this.connection.touch();
  }

  /** Runs work on a second server of the same kind, which sees another stage. */
  async alongside<T>(stage: Stage, work: (session: Session) => Promise<T>): Promise<T> {
    const session = new Session(stage, this.#command, this.#options);
    try {
      await session.initialize();
      return await work(session);
    } finally {
      session.stop();
    }
  }

  stop(): void {
    if (!running.delete(this)) return;
    if (running.size === 0) process.off("exit", stopAll);
    this.connection.kill();
    this.copy.release();
  }

  /** The diagnostics that the server has sent unasked, by file. */
  get pushed(): ReadonlyMap<string, Protocol.Diagnostic[]> {
    return this.#diagnostics;
  }

  /** Why the server could not load the project, or else what `file` imports. */
  loadFailure(file = ""): string | undefined {
    const missing = this.#diagnostics.get(file)?.find(isMissingImport);
    const said = this.connection.loadFailure ?? (missing && `${this.#stage.shown(file)}: ${messageOf(missing)}`);
    return said && asReason(this.withOwnPaths(said));
  }

  /** A server's words, with the paths of its copy made relative to the root. */
  withOwnPaths(said: string): string {
    return said.replaceAll(this.copy.root + path.sep, "").replaceAll(this.copy.root, ".");
  }

  positions(text: string): Positions {
    return new Positions(text.toWellFormed(), this.#encoding);
  }

  /** Tells the server what was staged since the last call. False where only a new server is sure to take it all in. */
  catchUp(): boolean {
    const changed = this.copy.takeChanges();
    const isOpenText = (file: string): boolean => {
      const entry = this.#stage.overlay.entry(file);
      return this.#versions.has(file) && entry.kind === "file" && !entry.content.isBinary;
    };
    if (!this.connection.isAlive || (changed.length > 0 && !this.#followsEdits) || !changed.every(isOpenText))
      return false;
    for (const file of changed) this.#show(file, this.#stage.open(file).text);
    return true;
  }

  /** Opens a file as the copy holds it. */
  open(file: string): Protocol.TextDocumentIdentifier {
    const uri = this.copy.uriOf(file);
    if (!this.#versions.has(file)) {
      this.#versions.set(file, 1);
      this.connection.notify("textDocument/didOpen", {
        textDocument: { uri, languageId: languageId(file), version: 1, text: this.copy.text(file) ?? "" },
      });
      this.connection.touch();
    }
    return { uri };
  }

  #show(file: string, given: string): void {
    const text = given.toWellFormed();
    if (this.copy.text(file) === text) return;
    const { uri } = this.open(file);
    const version = this.#versions.get(file)! + 1;
    this.#versions.set(file, version);
    this.hasEdits = true;
    this.#diagnostics.clear();
    this.copy.write(file, text);
    this.connection.notify("textDocument/didChange", { textDocument: { uri, version }, contentChanges: [{ text }] });
    this.connection.touch();
  }

  /** A file's symbols. The answer also shows that the server has parsed the file. */
  async symbols(file: string): Promise<(Protocol.DocumentSymbol | Protocol.SymbolInformation)[]> {
    const textDocument = this.open(file);
    if (!this.capabilities.documentSymbolProvider) return [];
    return (await this.connection.request("textDocument/documentSymbol", { textDocument })) || [];
  }

  /** A file's diagnostics. A server that only pushes them may never do so for a sound file, so waiting for that is a choice. */
  async diagnostics(file: string, waitsForPush = false): Promise<Protocol.Diagnostic[]> {
    await this.symbols(file);
    const canPull = (): boolean => Boolean(this.capabilities.diagnosticProvider);
    if (waitsForPush)
      await this.connection.until(
        `report on ${this.#stage.shown(file)}`,
        () => canPull() || this.#diagnostics.has(file),
      );
    await this.connection.untilIdle();
    if (!canPull()) return this.#diagnostics.get(file) ?? [];
    const report = await this.connection.requestWhenIdle<{ items?: Protocol.Diagnostic[] } | null>(
      "textDocument/diagnostic",
      { textDocument: this.open(file) },
    );
    // rust-analyzer pushes the compiler's findings, and keeps its own for those who ask.
    const all = [...(report?.items ?? []), ...(this.#diagnostics.get(file) ?? [])];
    const distinct = new Map(all.map((found) => [JSON.stringify([found.range, found.message]), found]));
    return [...distinct.values()];
  }

  #defaultOptions(): object | undefined {
    const { name } = this.connection;
    if (name.startsWith("gopls")) return GOPLS_OPTIONS;
    return name.startsWith("clangd") ? this.#clangdOptions() : undefined;
  }

  /** Without a compilation database, clangd finds only the headers that stand beside their users, and takes a C header for C++. */
  #clangdOptions(): object {
    const files = walkFiles(this.#stage.overlay, this.#stage.project.root);
    const included = files.flatMap((file) => /^(?:.*\/)?include(?=\/)/.exec(file)?.[0] ?? []);
    const isAllC =
      files.some((file) => file.endsWith(".c")) && !files.some((file) => /^(objective-.*|cpp)$/.test(languageId(file)));
    return {
      fallbackFlags: [...new Set([".", "src", ...included])]
        .map((folder) => `-I${path.join(this.copy.root, folder)}`)
        .concat(isAllC ? ["-xc"] : []),
    };
  }

  #answerServer(): void {
    const { rpc } = this.connection;
    const setting = (section = ""): unknown => {
      let value: unknown = this.#options.settings;
      for (const key of section.split(".").filter(Boolean))
        value = (value as Record<string, unknown> | undefined)?.[key];
      return value ?? null;
    };
    rpc.onRequest("workspace/configuration", ({ items }: Protocol.ConfigurationParams) =>
      items.map(({ section }) => setting(section)),
    );
    rpc.onRequest("workspace/workspaceFolders", () => [
      { uri: this.copy.uriOf(this.#stage.project.root), name: path.basename(this.copy.root) },
    ]);
    rpc.onRequest("workspace/applyEdit", ({ edit }: Protocol.ApplyWorkspaceEditParams) => ({
      applied: this.requestedEdits?.push(edit) !== undefined,
    }));
    rpc.onRequest("client/registerCapability", ({ registrations }: Protocol.RegistrationParams) => {
      const pulled = registrations.find(({ method }) => method === "textDocument/diagnostic");
      if (pulled) this.capabilities.diagnosticProvider = { interFileDependencies: true, workspaceDiagnostics: false };
      return null;
    });
    // Refreshes and questions for a person: some servers stop if these fail.
    rpc.onRequest(() => null);
    rpc.onNotification("textDocument/publishDiagnostics", ({ uri, diagnostics }: Protocol.PublishDiagnosticsParams) => {
      if (!uri.startsWith("file:")) return;
      this.#diagnostics.set(this.copy.fileOf(uri), diagnostics);
      this.connection.touch();
    });
  }
}
