import type { VNode } from "preact";
import { count } from "../../base/wording.ts";
import { titleOf } from "../../present/view/wording.ts";
import type { LogEntry } from "../../workspace/history/inspect.ts";
import { useCall } from "./calls.ts";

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

/** How a plan came to be. */
export function PlanFacts({ plan }: { plan: LogEntry }): VNode | null {
  const { value: facts } = useCall("plan", { id: plan.id });
  if (!facts) return null;
  return <>{facts.edits.length > 1 && <Draft edits={facts.edits} />}</>;
}
