import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { clip, printable } from "../../base/wording.ts";
import { spellOut } from "../../present/view/invisible.ts";
import { age, KIND_NAMES, notableState, titleOf } from "../../present/view/wording.ts";
import type { BlameLine } from "../../workspace/history/blame.ts";
import type { LogEntry } from "../../workspace/history/inspect.ts";
import type { Timeline } from "../../workspace/history/timeline.ts";
import { useCall } from "./calls.ts";
import { Empty, FailureCallout, Modal, Notes } from "./parts.tsx";
import { NOW } from "./selection.ts";
import { VirtualList } from "./virtual-list.tsx";

const STEP_HEIGHT = 50;
const LINE_HEIGHT = 20;
const LONGEST_LINE = 2000;

interface Props {
  path: string;
  timeline: Timeline;
  onSelect: (id: string) => void;
  onClose: () => void;
}

interface PartProps extends Props {
  momentsById: ReadonlyMap<string | null, LogEntry>;
}

function Steps({ path, timeline, momentsById, onSelect }: PartProps): VNode | null {
  const { value: ids, failure } = useCall("fileSteps", { path, version: timeline.revision });
  if (!ids) return <FailureCallout failure={failure} />;
  const steps = ids.flatMap((id) => momentsById.get(id) ?? []);
  if (steps.length === 0) return <p class="nothing">No step has changed this file.</p>;
  return (
    <VirtualList
      items={steps}
      keyOf={({ id }) => id}
      estimate={() => STEP_HEIGHT}
      attributes={{ class: "file-steps", role: "region", "aria-label": "Steps that changed it" }}
    >
      {(step) => (
        <button type="button" onClick={() => onSelect(step.id)}>
          <span class="title">{titleOf(step)}</span>
          <span class="meta title">
            {notableState(step) ?? KIND_NAMES[step.kind]} · {age(step.time)} · {step.id}
          </span>
        </button>
      )}
    </VirtualList>
  );
}

/** A snapshot only found the line there, so it is not named as its writer. */
function Origin({ line, momentsById, onSelect }: PartProps & { line: BlameLine }): VNode {
  const step = momentsById.get(line.step);
  if (line.by === "earlier") return <span class="origin">before the history began</span>;
  let name = "not by any step";
  if (line.by === "step") name = step ? titleOf(step) : "the turn under way";
  const details = [line.step, line.session && `session ${line.session}`, line.prompt];
  return (
    <button
      type="button"
      class="origin"
      tabIndex={-1}
      title={printable(details.filter(Boolean).join(" · "))}
      onClick={() => onSelect(step?.id ?? NOW)}
    >
      <span class="title">{name}</span>
      {line.time && age(line.time)}
    </button>
  );
}

function Blame(props: PartProps): VNode {
  const { value, failure } = useCall("blame", { path: props.path, version: props.timeline.revision });
  if (!value) return <Empty title={failure ? printable(failure.message) : "Reading the history…"} />;
  const { lines, notes } = value;
  const startsRun = ({ by, step }: BlameLine, index: number): boolean =>
    by !== lines[index - 1]?.by || step !== lines[index - 1]?.step;
  return (
    <section class="changes">
      <div class="callouts">
        <p class="faint">Who wrote each line of the file, as it is on disk now.</p>
        <Notes notes={notes} />
      </div>
      <VirtualList
        items={lines}
        keyOf={({ line }) => String(line)}
        estimate={() => LINE_HEIGHT}
        attributes={{ class: "diffs lines", tabIndex: 0, role: "region", "aria-label": "Blame" }}
      >
        {(line, index) => (
          <div class={startsRun(line, index) ? "band blame first" : "band blame"}>
            {startsRun(line, index) ? <Origin {...props} line={line} /> : <span />}
            <span class="number">{line.line}</span>
            <span class="code">{spellOut(clip(line.text, LONGEST_LINE)).text}</span>
          </div>
        )}
      </VirtualList>
    </section>
  );
}

/** The steps that changed a file, through its moves, beside the step that wrote each of its lines. */
export function FileHistory(props: Props): VNode {
  const { moments } = props.timeline;
  const momentsById = useMemo(() => new Map(moments.map((moment) => [moment.id, moment])), [moments]);
  return (
    <Modal title={`History of ${printable(props.path)}`} wide onClose={props.onClose}>
      <div class="file-history">
        <Steps {...props} momentsById={momentsById} />
        <Blame {...props} momentsById={momentsById} />
      </div>
    </Modal>
  );
}
