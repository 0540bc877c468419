import type { VNode } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { count, printable } from "../../base/wording.ts";
import type { LogEntry } from "../../workspace/history/inspect.ts";
import type { Timeline } from "../../workspace/history/timeline.ts";
import { age, KIND_NAMES, notableState, titleOf } from "../../present/view/wording.ts";
import { Icon, LineCounts } from "./parts.tsx";
import { NOW, type Selection } from "./selection.ts";
import { VirtualList } from "./virtual-list.tsx";

type Item = { heading: string; total: number } | { id: string; entry?: LogEntry };

const HEADING_HEIGHT = 36;
const STEP_HEIGHT = 50;
const AGE_REFRESH_MS = 30_000;

interface StepProps {
  id: string;
  /** Undefined for NOW, which says `now` of itself. */
  entry?: LogEntry;
  now: string;
  selection: Selection;
}

function Step({ id, entry, now, selection }: StepProps): VNode {
  const state = entry && notableState(entry);
  const choose = ({ shiftKey }: MouseEvent): void => {
    if (shiftKey && selection.entry?.kind !== "plan") selection.pin(selection.pinned ?? selection.id);
    selection.select(id);
  };
  return (
    <div
      id={`step-${id}`}
      role="option"
      aria-selected={id === selection.id}
      onClick={choose}
      class={`step ${entry?.kind ?? NOW} ${entry?.parent ? "inner" : ""} ${state === "undone" ? "undone" : ""}`}
    >
      <span class="mark">
        <Icon name={entry?.kind ?? NOW} />
      </span>
      <div>
        <div class="line">
          <span class="title">{entry ? titleOf(entry) : "Now"}</span>
          {id === selection.pinned && <span class="tag accent">pinned</span>}
        </div>
        <div class="line meta">
          <span class="title">{entry ? `${state ?? KIND_NAMES[entry.kind]} · ${age(entry.time)}` : now}</span>
          {entry && entry.files > 0 && (
            <>
              <span>{count(entry.files, "file")}</span>
              <LineCounts {...entry} />
            </>
          )}
        </div>
      </div>
    </div>
  );
}

/** Plans that wait, then the timeline, newest first. */
export function History({ timeline, selection }: { timeline: Timeline; selection: Selection }): VNode {
  const { pending, dropped, moments, openTurns } = timeline;
  const [, redraw] = useState({});
  useEffect(() => {
    const timer = setInterval(() => redraw({}), AGE_REFRESH_MS);
    return () => clearInterval(timer);
  }, []);
  const items = useMemo((): Item[] => {
    const rows = (entries: LogEntry[]): Item[] => entries.map((entry) => ({ id: entry.id, entry }));
    return [
      ...(pending.length > 0 ? [{ heading: "Waiting for review", total: pending.length }, ...rows(pending)] : []),
      ...(dropped.length > 0 ? [{ heading: "Dropped", total: dropped.length }, ...rows(dropped)] : []),
      ...(moments.length > 0 ? [{ heading: "Timeline", total: moments.length }, { id: NOW }, ...rows(moments)] : []),
    ];
  }, [pending, dropped, moments]);
  const turn = openTurns.at(-1);
  const underWay = turn?.message ? `turn under way: ${printable(turn.message)}` : "turn under way";
  return (
    <VirtualList
      items={items}
      keyOf={(item) => ("id" in item ? item.id : item.heading)}
      estimate={(item) => ("id" in item ? STEP_HEIGHT : HEADING_HEIGHT)}
      show={items.findIndex((item) => "id" in item && item.id === selection.id)}
      attributes={{
        class: "history",
        role: "listbox",
        tabIndex: 0,
        "aria-label": "Plans and timeline",
        "aria-activedescendant": `step-${selection.id}`,
      }}
    >
      {(item) =>
        "id" in item ? (
          <Step {...item} selection={selection} now={turn ? underWay : "on disk, and in no step yet"} />
        ) : (
          <h3 role="presentation">
            {item.heading}
            <span class="tag">{item.total}</span>
          </h3>
        )
      }
    </VirtualList>
  );
}
