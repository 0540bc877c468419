import type { VNode } from "preact";
import { count, printable, printableLines } from "../../base/wording.ts";
import { age, titleOf } from "../../present/view/wording.ts";
import type { LastTry } from "../../workspace/commands/last-try.ts";
import type { LogEntry } from "../../workspace/history/inspect.ts";
import { DISK_REFRESH_MS, useCall } from "./calls.ts";

function Draft({ edits }: { edits: LogEntry[] }): VNode {
  return (
    <details class="callout plain">
      <summary>A draft of {count(edits.length, "edit")}, which land as one</summary>
      <ol>
        {edits.map((edit) => (
          <li key={edit.id}>
            {titleOf(edit)} <code>{edit.id}</code>
          </li>
        ))}
      </ol>
    </details>
  );
}

/** A pass is green only while it speaks for what would land. */
function Try({ tried, isWhole }: { tried: LastTry; isWhole: boolean }): VNode {
  const { command, passed, how, time, stale, output } = tried;
  const toneOfPass = stale || !isWhole ? "warn" : "good";
  return (
    <details class={`callout ${passed ? toneOfPass : "bad"}`} open={!passed}>
      <summary>
        Last try: <code>{printable(command)}</code> {passed ? "passed" : printable(how)}, {age(time)}.
        {stale && " The files have changed since."}
        {!isWhole && " It ran on the whole plan, not on the ticked part."}
      </summary>
      <pre>{output === "" ? "It printed nothing." : printableLines(output)}</pre>
    </details>
  );
}

/** How a plan came to be, and how its last try went. `isWhole` says that all of it is ticked. */
export function PlanFacts({ plan, isWhole }: { plan: LogEntry; isWhole: boolean }): VNode | null {
  // A try goes stale with the disk, of which the timeline hears nothing.
  const refreshMs = plan.lastTry && DISK_REFRESH_MS;
  const { value: facts } = useCall("plan", { id: plan.id, version: plan.lastTry?.time }, refreshMs);
  if (!facts) return null;
  return (
    <>
      {facts.edits.length > 1 && <Draft edits={facts.edits} />}
      {facts.lastTry && <Try tried={facts.lastTry} isWhole={isWhole} />}
    </>
  );
}
