import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { ErrorObject } from "../../base/error.ts";
import type { Api } from "../api.ts";

export type Answer<Name extends keyof Api> = Awaited<ReturnType<Api[Name]>>;
export type Failure = Pick<ErrorObject, "message" | "hint">;

/** How often what is compared with the disk is read again. */
export const DISK_REFRESH_MS = 2000;
const POLL_MS = 300;
const RETRY_MS = 1500;
const UNREACHABLE: Failure = {
  message: "The studio is not answering.",
  hint: "If it has stopped, run `txedit studio` again and open the new address.",
};
const token = new URLSearchParams(location.search).get("token") ?? "";

/** Rejects with a Failure. */
export async function call<Name extends keyof Api>(name: Name, fields: object): Promise<Answer<Name>> {
  const answer: { result: Answer<Name>; error?: Failure } = await fetch(`/api/${name}`, {
    method: "POST",
    headers: { authorization: `Bearer ${encodeURIComponent(token)}` },
    body: JSON.stringify(fields),
  })
    .then((response) => response.json())
    .catch(() => ({ error: UNREACHABLE }));
  if (answer.error) throw answer.error;
  return answer.result;
}

export interface Loaded<T> {
  /** While the next one loads this is still the last, so that nothing flickers. */
  value?: T;
  failure?: Failure;
  /** Whether `value` or `failure` answers what is asked now. */
  isCurrent: boolean;
}

/** Runs `action` after a while, or if the tab is hidden by then, once it is looked at again. */
function later(action: () => void, milliseconds: number): void {
  setTimeout(() => {
    if (document.hidden) document.addEventListener("visibilitychange", action, { once: true });
    else action();
  }, milliseconds);
}

/**
 * Calls whenever `fields` change, and with `refreshMs` again that long after each answer.
 * One call is under way at a time, so a fast scrub skips the steps that it passes.
 */
export function useCall<Name extends keyof Api>(
  name: Name,
  fields: object | undefined,
  refreshMs?: number,
): Loaded<Answer<Name>> {
  const asked = JSON.stringify(fields);
  const [state, setState] = useState<{ asked?: string; value?: Answer<Name>; failure?: Failure }>({});
  const queue = useRef(Promise.resolve());
  useLayoutEffect(() => {
    if (!fields) return setState({});
    let isWanted = true;
    const load = async (): Promise<void> => {
      if (!isWanted) return;
      const outcome = await call(name, fields).then(
        (value) => ({ value }),
        (failure: Failure) => ({ failure }),
      );
      setState({ asked, ...outcome });
      if (refreshMs !== undefined) later(enqueue, refreshMs);
    };
    const enqueue = (): void => void (queue.current = queue.current.then(load));
    enqueue();
    return () => (isWanted = false);
  }, [name, asked]);
  if (!fields) return { isCurrent: false };
  return { value: state.value, failure: state.failure, isCurrent: state.asked === asked };
}

/** The timeline, read again whenever its revision changes. */
export function useTimeline(): Omit<Loaded<Answer<"timeline">>, "isCurrent"> {
  const [state, setState] = useState<{ value?: Answer<"timeline">; failure?: Failure }>({});
  useLayoutEffect(() => {
    const ask = async (known?: string): Promise<void> => {
      try {
        const isSame = known !== undefined && known === (await call("revision", {}));
        const value = isSame ? undefined : await call("timeline", {});
        if (value) setState({ value });
        later(() => void ask(value?.revision ?? known), POLL_MS);
      } catch (failure) {
        setState(({ value }) => ({ value, failure: failure as Failure }));
        later(() => void ask(), RETRY_MS);
      }
    };
    void ask();
  }, []);
  return state;
}
