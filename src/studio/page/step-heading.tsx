import type { VNode } from "preact";
import { clip, count, printable, printableLines } from "../../base/wording.ts";
import { lineTotals } from "../../change/file-summary.ts";
import type { ComparedFile, Subject } from "../../workspace/history/comparison.ts";
import type { LogEntry } from "../../workspace/history/inspect.ts";
import type { Timeline } from "../../workspace/history/timeline.ts";
import { KIND_NAMES, notableState, titleOf } from "../../present/view/wording.ts";
import { LineCounts } from "./parts.tsx";

const SESSION_LENGTH = 20;
const CLOCK_LENGTH = "00:00".length;

interface Props {
  subject: Subject;
  /** The step, when the subject is one. */
  step: LogEntry | undefined;
  timeline: Timeline;
  files: ComparedFile[] | undefined;
}

export function StepHeading({ subject, step, timeline: { moments, openTurns }, files }: Props): VNode {
  const nameOf = (id: string | undefined): string =>
    id === undefined ? "now" : `“${titleOf(moments.find((moment) => moment.id === id)!)}”`;
  const ownTitle = step ? titleOf(step) : "Now";
  const title = "from" in subject ? `From ${nameOf(subject.from)} to ${nameOf(subject.to)}` : ownTitle;
  const sinceWhen = openTurns.length > 0 ? "since the turn that is under way began" : "that no step has recorded";
  return (
    <div class="heading">
      <h1 title={step?.message ? printableLines(step.message) : title}>{title}</h1>
      <div class="line meta">
        <span class="tag accent">{step ? KIND_NAMES[step.kind] : "comparison"}</span>
        {step && notableState(step) && <span class="tag moved">{notableState(step)}</span>}
        {step && (
          <>
            <code>{step.id}</code>
            <time dateTime={step.time}>
              {new Date(step.time).toDateString()}, {new Date(step.time).toTimeString().slice(0, CLOCK_LENGTH)}
            </time>
          </>
        )}
        {"now" in subject && <span>changes on disk {sinceWhen}</span>}
        {step?.session && <span>session {printable(clip(step.session, SESSION_LENGTH))}</span>}
        {files && (
          <>
            <span>{count(files.length, "file")}</span>
            <LineCounts {...lineTotals(files)} />
          </>
        )}
      </div>
    </div>
  );
}
