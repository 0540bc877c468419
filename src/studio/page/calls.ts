import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { ErrorObject } from "../../base/error.ts";
import type { Api } from "../api.ts";

export type Answer<Name extends keyof Api> = Awaited<ReturnType<Api[Name]>>;
export type Failure = Pick<ErrorObject, "message" | "hint">;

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

/** Calls whenever `fields` change. One call is under way at a time, so a fast scrub skips the steps that it passes. */
export function useCall<Name extends keyof Api>(name: Name, fields: object | undefined): Loaded<Answer<Name>> {
  const asked = JSON.stringify(fields);
  const [state, setState] = useState<{ asked?: string; value?: Answer<Name>; failure?: Failure }>({});
  const queue = useRef(Promise.resolve());
  useLayoutEffect(() => {
    if (!fields) return setState({});
    let isWanted = true;
    queue.current = queue.current.then(async () => {
      if (!isWanted) return;
      const outcome = await call(name, fields).then(
        (value) => ({ value }),
        (failure: Failure) => ({ failure }),
      );
      setState({ asked, ...outcome });
    });
    return () => (isWanted = false);
  }, [name, asked]);
  if (!fields) return { isCurrent: false };
  return { value: state.value, failure: state.failure, isCurrent: state.asked === asked };
}

/** The timeline, kept current by a call that answers when it changes. A hidden tab leaves the connection to others. */
export function useTimeline(): Omit<Loaded<Answer<"timeline">>, "isCurrent"> {
  const [state, setState] = useState<{ value?: Answer<"timeline">; failure?: Failure }>({});
  useLayoutEffect(() => {
    const ask = (after?: string): void => {
      if (document.hidden && after !== undefined)
        return document.addEventListener("visibilitychange", () => ask(), { once: true });
      call("timeline", { after }).then(
        (value) => {
          setState({ value });
          ask(value.revision);
        },
        (failure: Failure) => {
          setState(({ value }) => ({ value, failure }));
          setTimeout(ask, RETRY_MS);
        },
      );
    };
    ask();
  }, []);
  return state;
}
