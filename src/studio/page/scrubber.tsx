import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { LogEntry } from "../../workspace/history/inspect.ts";
import { titleOf } from "../../present/view/wording.ts";
import { lineTotals } from "../../change/file-summary.ts";
import { Button, Icon, IconButton } from "./parts.tsx";
import { positionOf, type Selection } from "./selection.ts";

/** With more steps than this, one bar stands for several. */
const MAX_BARS = 160;
const SHORTEST_BAR = 0.14;

const percent = (share: number): string => `${share * 100}%`;

function Bars({ moments }: { moments: LogEntry[] }): VNode {
  const stepsInBar = Math.ceil(moments.length / MAX_BARS);
  const oldestFirst = moments.toReversed();
  const bars = Array.from({ length: Math.ceil(moments.length / stepsInBar) }, (_, index) => {
    const { added, removed } = lineTotals(oldestFirst.slice(index * stepsInBar, (index + 1) * stepsInBar));
    return { added, removed, weight: Math.log1p(added + removed) };
  });
  const heaviest = Math.max(1, ...bars.map(({ weight }) => weight));
  return (
    <>
      {bars.map(({ added, removed, weight }, index) => (
        <span
          key={index}
          class="bar"
          style={{
            left: percent((index * stepsInBar) / moments.length),
            height: percent(Math.max(SHORTEST_BAR, weight / heaviest)),
          }}
        >
          <i style={{ flexGrow: added }} />
          <i style={{ flexGrow: removed }} />
        </span>
      ))}
    </>
  );
}

/** The timeline from oldest to now, with a bar for the size of each step. */
export function Scrubber({ moments, selection }: { moments: LogEntry[]; selection: Selection }): VNode {
  const { position, isPlaying, entry, pinned, seek } = selection;
  const bars = useMemo(() => <Bars moments={moments} />, [moments]);
  const pinnedAt = pinned === undefined ? position : positionOf(moments, pinned);
  const isNow = position === moments.length;
  return (
    <footer class="scrubber">
      <IconButton icon="left" label="Earlier (← or J)" disabled={position === 0} onClick={() => seek(position - 1)} />
      <Button
        label={isPlaying ? "Pause (Space)" : "Play (Space)"}
        disabled={moments.length < 2}
        onClick={() => selection.setPlaying(!isPlaying)}
      >
        <Icon name={isPlaying ? "pause" : "play"} />
      </Button>
      <IconButton icon="right" label="Later (→ or L)" disabled={isNow} onClick={() => seek(position + 1)} />
      <div class="track">
        <span
          class="range"
          style={{
            left: percent(Math.min(position, pinnedAt) / moments.length),
            width: percent(Math.abs(position - pinnedAt) / moments.length),
          }}
        />
        {bars}
        <input
          type="range"
          min={0}
          max={moments.length}
          value={position}
          aria-label="Moment"
          aria-valuetext={entry && !isNow ? titleOf(entry) : "Now"}
          onInput={(event) => seek(event.currentTarget.valueAsNumber)}
        />
      </div>
      <span class="place">{isNow ? "now" : `${position + 1} of ${moments.length}`}</span>
    </footer>
  );
}
