import { AsyncLocalStorage } from "node:async_hooks";
import { TxError } from "../base/error.ts";
import { shortList } from "../base/wording.ts";
import { mergerFor } from "../language/merge/merger.ts";
import { mergeScope } from "../stage/merge-scope.ts";
import { Stage } from "../stage/stage.ts";
import type { ScopeOptions, Tx } from "./api.ts";
import { fileCalls } from "./calls/files.ts";
import { guarded } from "./calls/guard.ts";
import { keyCalls } from "./calls/keys.ts";
import { languageCalls } from "./calls/language.ts";
import { patchCalls } from "./calls/patch.ts";
import { patternCalls } from "./calls/pattern.ts";
import { checkArguments, TX_SIGNATURES } from "./calls/signatures.ts";
import { structureCalls } from "./calls/structure.ts";
import { textCalls } from "./calls/text.ts";

export interface TransactionOptions {
  payloads?: Readonly<Record<string, string>>;
  renameDetection?: boolean;
}

function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as PromiseLike<unknown> | undefined)?.then === "function";
}

/** One run's `tx`, and the scopes below its root stage. */
export class Transaction {
  readonly root: Stage;
  readonly tx: Tx;
  readonly #options: TransactionOptions;
  readonly #scopeOfCaller = new AsyncLocalStorage<Stage>();
  /** Each merged scope, with its revision at the merge. */
  readonly #merged = new Map<Stage, number>();
  readonly #usedPayloads = new Set<string>();
  #running = 0;
  #ended = false;

  constructor(root: Stage, options: TransactionOptions) {
    this.root = root;
    this.#options = options;
    const stage = (): Stage => {
      if (this.#ended)
        throw new TxError(
          "SCRIPT",
          "this transaction has ended, so the call would be lost",
          "Await all work on tx before the callback returns.",
        );
      return this.stage();
    };
    const calls = {
      ...fileCalls(stage),
      ...textCalls(stage),
      ...patchCalls(stage),
      ...structureCalls(stage),
      ...patternCalls(stage),
      ...keyCalls(stage),
      ...languageCalls(stage),
      payload: (name: string) => this.#payload(name),
    };
    this.tx = {
      ...guarded<Omit<Tx, "scope">>("tx", calls, TX_SIGNATURES, () => this.stage()),
      // What a scope returns or throws is the script's own, so only its arguments are checked.
      scope: <T>(...args: unknown[]) => {
        const [body, scopeOptions] = checkArguments("tx.scope", "body, { merge }", args);
        return this.#scope(body as () => T, scopeOptions as ScopeOptions | undefined);
      },
    };
  }

  /** The stage of the scope that the caller runs in. */
  stage(): Stage {
    return this.#scopeOfCaller.getStore() ?? this.root;
  }

  /** Ends the root. Work that a scope did after its merge would be lost, so it is an error. */
  async finish(): Promise<void> {
    for (const stage of [this.root, ...this.#merged.keys()]) await stage.finish();
    this.#ended = true;
    const unused = Object.keys(this.#options.payloads ?? {}).filter((name) => !this.#usedPayloads.has(name));
    if (unused.length > 0)
      this.root.note(
        `payload never used: ${shortList(unused)}. If its header was meant as text, choose another mark: __PAYLOADS__ %%%`,
      );
    this.#scopeOfCaller.disable();
    if (this.#running > 0)
      throw new TxError(
        "SCRIPT",
        "a scope is still running, so its edits would be lost",
        "Write `await tx.scope(async () => …)`.",
      );
    if ([...this.#merged].some(([scope, revision]) => scope.overlay.revision !== revision)) {
      throw new TxError(
        "SCRIPT",
        "a scope made edits after it had ended, and they would be lost",
        "Inside tx.scope, await every promise and stream before the body returns.",
      );
    }
  }

  #scope<T>(body: () => T, { merge: way = "lines" }: ScopeOptions = {}): T {
    if (typeof body !== "function")
      throw new TxError("SCRIPT", "tx.scope needs a function", "Write tx.scope(() => { … }).");
    if (way !== "lines" && way !== "syntax")
      throw new TxError("SCRIPT", `tx.scope cannot merge by "${String(way)}"`, 'Pass { merge: "syntax" } or "lines".');
    const parent = this.stage();
    const scope = new Stage(parent.run, parent);
    const merge = (): void => {
      const detectRenames = this.#options.renameDetection ?? true;
      mergeScope(parent, scope, { detectRenames, bySyntax: way === "syntax", mergerFor });
      this.#merged.set(scope, scope.overlay.revision);
    };
    const result = this.#scopeOfCaller.run(scope, body);
    if (!isThenable(result)) {
      merge();
      return result;
    }
    this.#running++;
    return (async () => {
      try {
        const value = await result;
        await this.#scopeOfCaller.run(scope, () => scope.finish());
        merge();
        return value;
      } finally {
        this.#running--;
      }
    })() as T;
  }

  #payload(name: string): string {
    const { payloads = {} } = this.#options;
    this.#usedPayloads.add(name);
    if (Object.hasOwn(payloads, name)) return payloads[name]!;
    const known = Object.keys(payloads);
    throw new TxError(
      "NOT_FOUND",
      `there is no payload named "${name}"`,
      known.length > 0
        ? `The payloads are: ${shortList(known)}.`
        : `End the script with a line __PAYLOADS__, then a line "@@@ ${name}" and the text.`,
    );
  }
}
