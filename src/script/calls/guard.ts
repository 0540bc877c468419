import { asTxError } from "../../base/error.ts";
import { rememberSpans } from "../../stage/given-spans.ts";
import type { Stage } from "../../stage/stage.ts";
import { checkArguments, type Signature } from "./signatures.ts";

type Call = (...args: unknown[]) => unknown;

/** A system error, such as a file that cannot be read, leaves a call as the one error type. */
function rethrow(error: unknown): never {
  throw error instanceof Error && "syscall" in error ? asTxError(error) : error;
}

function guard(name: string, signature: Signature, call: Call, stage: () => Stage): Call {
  function run(...given: unknown[]): unknown {
    const args = checkArguments(name, signature, given);
    const { encoding } = (args.at(-1) ?? {}) as { encoding?: string };
    function handOver<T>(value: T): T {
      // A file's own data may look like a span.
      if (name !== "tx.get") rememberSpans(stage, value, args[0], encoding);
      return value;
    }
    // A callback is handed spans too.
    const watch = (arg: unknown): unknown =>
      typeof arg === "function" ? (...passed: unknown[]) => arg(...handOver(passed)) : arg;
    try {
      const result = call(...args.map(watch));
      return result instanceof Promise ? result.then(handOver).catch(rethrow) : handOver(result);
    } catch (error) {
      rethrow(error);
    }
  }
  // A call that gives a promise also refuses its arguments through that promise.
  return call.constructor.name === "AsyncFunction" ? async (...given) => await run(...given) : run;
}

/**
 * The calls as a script gets them. Each refuses an argument that its signature lacks, and throws the one error type.
 * The spans that it hands over are remembered, so that they are refused once they have gone stale.
 */
export function guarded<T>(owner: string, calls: T, signatures: Record<keyof T, Signature>, stage: () => Stage): T {
  const entries = Object.entries<Signature>(signatures).map(([name, signature]) => {
    const call = (calls[name as keyof T] as Call).bind(calls);
    return [name, guard(`${owner}.${name}`, signature, call, stage)];
  });
  return Object.fromEntries(entries) as T;
}
