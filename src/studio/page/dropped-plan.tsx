import type { VNode } from "preact";
import { count } from "../../base/wording.ts";
import { titleOf } from "../../present/view/wording.ts";
import type { LogEntry } from "../../workspace/history/inspect.ts";
import { Button, Callout, Prose } from "./parts.tsx";

export function DroppedPlan({ plan, onBringBack }: { plan: LogEntry; onBringBack(plan: LogEntry): void }): VNode {
  return (
    <Callout tone="plain" title={titleOf(plan)}>
      <Prose text={`The plan \`${plan.id}\`, of ${count(plan.files, "file")}, is kept until \`txedit gc\`.`} />
      <div>
        <Button tone="primary" onClick={() => onBringBack(plan)}>
          Bring back
        </Button>
      </div>
    </Callout>
  );
}
