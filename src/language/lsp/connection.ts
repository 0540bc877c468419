import path from "node:path";
import type Stream from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type * as Protocol from "vscode-languageserver-protocol/node";
import { errorCode, errorMessage, TxError } from "../../base/error.ts";
import { loadPackage } from "../../base/packages.ts";
import { Child, type Ending } from "../../base/programs.ts";
import { clip, printable } from "../../base/wording.ts";
import { failureIn, LOAD_FAILURE_TITLE, type ServerStatus } from "./habits.ts";
import { installHint } from "./known-servers.ts";

const MS_PER_SECOND = 1000;
const POLL_MS = 10;
/** How long a server must report no work before it is believed. One phase of indexing often follows another after a short gap. */
const QUIET_MS = 150;
const ASK_AGAIN_MS = 100;
const STDERR_SHOWN = 300;
/** ContentModified, ServerCancelled, RequestCancelled and ServerNotInitialized: a busy server's ways to say "ask again". */
const ASK_AGAIN_CODES = [-32801, -32802, -32800, -32002];

interface Progress {
  token: unknown;
  value?: { kind?: string; title?: string; message?: string };
}

function deathOf(program: string, { error, how }: Ending, stderr: string): TxError {
  const advice = installHint(program);
  if (error) {
    const isMissing = errorCode(error) === "ENOENT";
    return new TxError(
      isMissing ? "NOT_FOUND" : "IO",
      `the language server ${program} ${isMissing ? "is not installed" : how}`,
      `${advice ?? "Install it"}, or give its full path. txedit never downloads a server.`,
    );
  }
  const [firstParagraph] = stderr.trim().split(/\n\s*\n/);
  const said = firstParagraph ? `: ${printable(clip(firstParagraph, STDERR_SHOWN))}` : "";
  const check = advice ? `${advice} if it is incomplete, and check` : "Check";
  return new TxError(
    "IO",
    `the language server ${path.basename(program)} ${how}${said}`,
    `${check} that the command serves on standard input and output; many need --stdio.`,
  );
}

/** One server process. Every wait ends: with an answer, the server's death or the time limit. Only a wait keeps the event loop alive. */
export class Connection {
  readonly name: string;
  readonly rpc: Protocol.MessageConnection;
  readonly #child: Child;
  readonly #seconds: number;
  /** The titles of the work in progress, by token. */
  readonly #work = new Map<unknown, string>();
  /** The titles of the work that has ended. */
  readonly #done = new Set<string>();
  /** What the server says that it could not load, by token. */
  readonly #loadFailures = new Map<unknown, string | undefined>();
  #lastActivity = performance.now();
  #workBegun = 0;
  #failure: TxError | undefined;

  constructor(command: readonly string[], cwd: string, seconds: number) {
    this.name = path.basename(command[0]!);
    this.#seconds = seconds;
    const { createMessageConnection, StreamMessageReader, StreamMessageWriter } = loadPackage<typeof Protocol>(
      "vscode-languageserver-protocol/node",
    );
    const { Writable } = loadPackage<typeof Stream>("node:stream");
    const child = (this.#child = new Child(command, { cwd, stdio: ["pipe", "pipe", "tail"] }));
    void child.ended.then((ending) => (this.#failure ??= deathOf(command[0]!, ending, child.tail)));
    const [stdin, stdout] = child.pipes;
    // A write to a dead server fails, which must not be taken for a fault in the protocol.
    const input = new Writable({
      write(chunk: Buffer, _encoding, done) {
        stdin!.write(chunk);
        done();
      },
    });
    const reader = new StreamMessageReader(stdout!);
    reader.partialMessageTimeout = 0;
    this.rpc = createMessageConnection(reader, new StreamMessageWriter(input));
    this.rpc.onError(([error]) => {
      this.#failure ??= new TxError(
        "IO",
        `${this.name} does not speak the language server protocol: ${printable(clip(error.message, STDERR_SHOWN))}`,
        "Give the command that serves on standard input and output; many need --stdio.",
      );
    });
    this.#followProgress();
    this.rpc.listen();
    child.unref();
  }

  get isAlive(): boolean {
    return this.#failure === undefined;
  }

  get loadFailure(): string | undefined {
    return [...this.#loadFailures.values()].find(Boolean);
  }

  notify(method: string, params: object): void {
    try {
      this.rpc.sendNotification(method, params).catch(() => {});
    } catch {
      // The connection is closed, and the next wait says why.
    }
  }

  /** Waits for a condition. `what` completes "did not …". */
  async until(
    what: string,
    isDone: () => boolean,
    deadline = this.#deadline(),
    wake?: Promise<unknown>,
  ): Promise<void> {
    while (!isDone()) {
      if (this.#failure) throw this.#failure;
      if (performance.now() > deadline) {
        const busy =
          this.#work.size > 0 ? `; it is still busy with: ${printable([...this.#work.values()].join(", "))}` : "";
        throw (this.#failure = new TxError(
          "TIMEOUT",
          `the language server ${this.name} did not ${what} in ${this.#seconds} s${busy}`,
          "Give it longer: `const server = await tx.lsp(command, { timeout: 240 })`, then call the server's own method.",
        ));
      }
      await (wake ? Promise.race([wake, sleep(POLL_MS)]) : sleep(POLL_MS));
    }
  }

  /** Marks the moment from which a server must stay quiet to count as idle. */
  touch(): void {
    this.#lastActivity = performance.now();
  }

  untilIdle(deadline = this.#deadline()): Promise<void> {
    return this.until(
      "finish indexing",
      () => this.#work.size === 0 && performance.now() - this.#lastActivity >= QUIET_MS,
      deadline,
    );
  }

  /** Waits for work that is sure to come, unless the project did not load, although it may not have begun. */
  async untilDone(what: string, title: RegExp): Promise<void> {
    await this.until(what, () => this.loadFailure !== undefined || [...this.#done].some((done) => title.test(done)));
    await this.untilIdle();
  }

  async request<Result>(method: string, params: object, deadline = this.#deadline()): Promise<Result> {
    for (;;) {
      let outcome: { result: Result } | { error: unknown } | undefined;
      const answered = (async () => this.rpc.sendRequest<Result>(method, params))().then(
        (result) => (outcome = { result }),
        (error: unknown) => (outcome = { error }),
      );
      await this.until(`answer ${method}`, () => outcome !== undefined, deadline, answered);
      if ("result" in outcome!) return outcome.result;
      const { error } = outcome!;
      await sleep(ASK_AGAIN_MS);
      if (this.#child.hasExited) await this.#child.ended;
      if (this.#failure) throw this.#failure;
      if (!ASK_AGAIN_CODES.includes((error as { code: number }).code)) {
        throw new TxError(
          "SCRIPT",
          `${this.name} refused ${method}: ${printable(clip(errorMessage(error), STDERR_SHOWN))}`,
          "Mend what it names, or make the change with tx.edit or tx.rewrite.",
        );
      }
      await this.until(`get ready for ${method}`, () => performance.now() <= deadline, deadline);
    }
  }

  /** For questions about the whole project, which a server that is still indexing answers in part and without saying so. */
  async requestWhenIdle<Result>(method: string, params: object): Promise<Result> {
    const deadline = this.#deadline();
    const doubted = new Set<string>();
    for (;;) {
      await this.untilIdle(deadline);
      const begun = this.#workBegun;
      const result = await this.request<Result>(method, params, deadline);
      // Some servers report the request itself as work, so an answer that comes twice stands.
      if (begun === this.#workBegun || doubted.has(JSON.stringify(result))) return result;
      doubted.add(JSON.stringify(result));
    }
  }

  /** There is nothing for a server to save, since its whole tree is thrown away. */
  kill(): void {
    this.#failure ??= new TxError(
      "SCRIPT",
      `the language server ${this.name} was closed while a call was waiting for it`,
      "Await each call before the script or its scope ends.",
    );
    this.rpc.dispose();
    this.#child.stop();
  }

  #deadline(): number {
    return performance.now() + this.#seconds * MS_PER_SECOND;
  }

  #followProgress(): void {
    const setWork = (token: unknown, title: string | undefined): void => {
      this.touch();
      if (title === undefined) {
        this.#done.add(this.#work.get(token) ?? "");
        return void this.#work.delete(token);
      }
      this.#work.set(token, title);
      this.#workBegun++;
    };
    this.rpc.onRequest("window/workDoneProgress/create", () => this.touch());
    this.rpc.onUnhandledProgress(({ token, value }: Progress) => {
      if (value?.title === LOAD_FAILURE_TITLE) this.#loadFailures.set(token, value.message || value.title);
      else if (value?.kind === "begin") setWork(token, value.title || "indexing");
      if (value?.kind !== "end") return;
      this.#loadFailures.delete(token);
      setWork(token, undefined);
    });
    // rust-analyzer's own signal, which also spans the gaps between its phases.
    this.rpc.onNotification("experimental/serverStatus", (status: ServerStatus) => {
      this.#loadFailures.set("status", failureIn(status));
      setWork("status", status.quiescent ? undefined : "loading the workspace");
    });
  }
}
