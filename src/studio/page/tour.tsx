import type { VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { LogEntry } from "../../workspace/history/inspect.ts";
import type { Timeline } from "../../workspace/history/timeline.ts";
import { DEMO_STEPS } from "../demo-steps.ts";
import { Button, IconButton, Prose } from "./parts.tsx";
import { NOW, type Selection } from "./selection.ts";

interface Stop {
  title: string;
  text: string;
  /** The part of the page to outline; styles/overlays.css knows the names. */
  part: string;
  /** `selected` is undefined once the step that the text speaks of is gone. */
  show(timeline: Timeline): [selected: string | undefined, pinned?: string];
  /** The text asks the reader to select other steps. */
  roams?: true;
}

const GONE = "The step that this stop shows has been applied, dropped or reverted. Go on to the next stop.";
const ELSEWHERE = "This stop is about another step than the one that is selected.";

/** The oldest, since a step's undo has its message too. */
const find = (steps: LogEntry[], message: string): LogEntry | undefined =>
  steps.findLast((step) => step.message === message);
const ifStanding = (step: LogEntry | undefined): string | undefined => (step?.state === "landed" ? step.id : undefined);

const STOPS: Stop[] = [
  {
    title: "Review a plan",
    part: "actions",
    show: ({ pending }) => [find(pending, DEMO_STEPS.soundPlan)?.id],
    text: "This is a scratch project, and an agent has proposed a change to it. Untick any file you do not want, then press `A` to apply the rest.",
  },
  {
    title: "See its problems first",
    part: "changes",
    show: ({ pending }) => [find(pending, DEMO_STEPS.brokenPlan)?.id],
    text: "This plan would break a file's syntax, and the problem is shown at its line. Press `D` to drop it, and `U` to get it back.",
  },
  {
    title: "Replay what happened",
    part: "scrubber",
    show: ({ moments }) => [find(moments, DEMO_STEPS.oldLanding)?.id],
    roams: true,
    text: "Each turn, landing and snapshot is a moment. The play button replays them, `←` and `→` step, and `T` shows the whole tree as it was.",
  },
  {
    title: "Revert an old step",
    part: "actions",
    show: ({ moments }) => [ifStanding(find(moments, DEMO_STEPS.oldLanding))],
    text: "Later code imports what this step added. Press `R`: the reverse patch, the conflicts and the imports that would break are shown before anything is written.",
  },
  {
    title: "Compare any two moments",
    part: "history",
    show: ({ moments }) => [NOW, find(moments, DEMO_STEPS.start)?.id],
    roams: true,
    text: "`C` pins a moment; choose another to see all that changed between them. This is everything since the start. `?` lists the keys.",
  },
];

interface Props {
  timeline: Timeline;
  selection: Selection;
  onClose: () => void;
}

export function Tour({ timeline, selection, onClose }: Props): VNode {
  const [index, setIndex] = useState(0);
  const stop = STOPS[index]!;
  const isLast = index === STOPS.length - 1;
  const [selected, pinned] = stop.show(timeline);
  const isThere = stop.roams || (selected !== undefined && selected === selection.id);
  const whyNot = selected === undefined ? GONE : ELSEWHERE;
  const goThere = (): void => {
    if (selected === undefined) return;
    selection.select(selected);
    selection.pin(pinned);
  };
  useLayoutEffect(goThere, [index, selected]);
  useLayoutEffect(() => {
    if (isThere) document.body.dataset.tour = stop.part;
    return () => delete document.body.dataset.tour;
  }, [index, isThere]);
  return (
    <aside class="tour" aria-label="Tour" aria-live="polite">
      <div class="line">
        <strong class="title">{stop.title}</strong>
        <IconButton icon="close" label="End the tour" onClick={onClose} />
      </div>
      <p>
        <Prose text={isThere ? stop.text : whyNot} />
      </p>
      {!isThere && selected !== undefined && <Button onClick={goThere}>Show that step</Button>}
      <div class="line">
        <span class="faint title">
          {index + 1} of {STOPS.length}
        </span>
        <Button disabled={index === 0} onClick={() => setIndex(index - 1)}>
          Back
        </Button>
        <Button tone="primary" onClick={() => (isLast ? onClose() : setIndex(index + 1))}>
          {isLast ? "Done" : "Next"}
        </Button>
      </div>
    </aside>
  );
}
