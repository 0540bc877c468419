import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Timeline } from "../../workspace/history/timeline.ts";
import { Button, IconButton, Prose } from "./parts.tsx";
import { NOW, type Selection } from "./selection.ts";

interface Stop {
  title: string;
  text: string;
  /** The part of the page to outline; styles/overlays.css knows the names. */
  part: string;
  show(timeline: Timeline): [selected: string | undefined, pinned?: string];
}

const STOPS: Stop[] = [
  {
    title: "Review a plan",
    part: "actions",
    show: ({ pending }) => [pending[0]?.id],
    text: "This is a scratch project, and an agent has proposed a change to it. Untick any file you do not want, then press `A` to apply the rest.",
  },
  {
    title: "See its problems first",
    part: "changes",
    show: ({ pending }) => [pending.at(-1)?.id],
    text: "This plan would break a file's syntax, and the problem is shown at its line. Press `D` to drop it, and `U` to get it back.",
  },
  {
    title: "Replay what happened",
    part: "scrubber",
    show: ({ moments }) => [moments.at(-2)?.id],
    text: "Each turn, landing and snapshot is a moment. `Space` plays them, `←` and `→` step, and `T` shows the whole tree as it was.",
  },
  {
    title: "Revert an old step",
    part: "actions",
    show: ({ moments }) => [moments.findLast(({ kind }) => kind === "apply")?.id],
    text: "Later code imports what this step added. Press `R`: the reverse patch, the conflicts and the imports that would break are shown before anything is written.",
  },
  {
    title: "Compare any two moments",
    part: "history",
    show: ({ moments }) => [NOW, moments.at(-1)?.id],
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
  useEffect(() => {
    const [selected, pinned] = stop.show(timeline);
    selection.select(selected);
    selection.pin(pinned);
    document.body.dataset.tour = stop.part;
    return () => delete document.body.dataset.tour;
  }, [index]);
  return (
    <aside class="tour" aria-label="Tour" aria-live="polite">
      <div class="line">
        <strong class="title">{stop.title}</strong>
        <IconButton icon="close" label="End the tour" onClick={onClose} />
      </div>
      <p>
        <Prose text={stop.text} />
      </p>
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
