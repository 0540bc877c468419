import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { printable } from "../../base/wording.ts";
import { age } from "../../present/view/wording.ts";
import type { Answer, Failure } from "./calls.ts";
import { Callout, FailureCallout, IconButton, Prose } from "./parts.tsx";

/** Whatever keeps the timeline from being whole. */
export function Banner({ timeline, failure }: { timeline: Answer<"timeline">; failure: Failure | undefined }): VNode {
  const { snapshotFailure, hookFailure } = timeline;
  const [dismissed, dismiss] = useState<string>();
  const notRecording = snapshotFailure && {
    ...snapshotFailure,
    message: `Snapshots are failing: ${snapshotFailure.message}`,
  };
  return (
    <div class="banner">
      <FailureCallout failure={failure ?? notRecording} />
      {hookFailure && hookFailure.time !== dismissed && (
        <Callout tone="warn">
          <div class="line">
            <strong class="spacer">
              A hook of {printable(hookFailure.agent)} failed {age(hookFailure.time)}, so a turn may be missing here
            </strong>
            <IconButton icon="close" label="Dismiss" onClick={() => dismiss(hookFailure.time)} />
          </div>
          <Prose text={`${hookFailure.message}. ${hookFailure.hint}`} />
        </Callout>
      )}
    </div>
  );
}
