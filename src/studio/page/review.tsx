import type { VNode } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { count, printable, shortList } from "../../base/wording.ts";
import type { Action } from "../../workspace/land/forecast.ts";
import type { ComparedFile, Subject } from "../../workspace/history/comparison.ts";
import type { LogEntry } from "../../workspace/history/inspect.ts";
import type { Timeline } from "../../workspace/history/timeline.ts";
import { titleOf } from "../../present/view/wording.ts";
import type { Request } from "./action-dialog.tsx";
import { useCall } from "./calls.ts";
import { useFiles } from "./counted-files.ts";
import { DiffList, UnchangedFile } from "./diff-list.tsx";
import { FileTree, Tick, type Ticks } from "./file-tree.tsx";
import { useKeys } from "./keys.tsx";
import { Button, Callout, Empty, FailureCallout, Icon, Prose, Switch } from "./parts.tsx";
import { usePreference } from "./preferences.ts";
import type { Selection } from "./selection.ts";
import { StepHeading } from "./step-heading.tsx";

interface Props {
  timeline: Timeline;
  selection: Selection;
  subject: Subject;
  isSplit: boolean;
  toggleSplit: () => void;
  onRequest: (request: Request) => void;
  onDrop: (plan: LogEntry) => void;
}

/** The part of a screen that one key press scrolls. */
const PAGE_SHARE = 0.85;
const NONE: ReadonlySet<string> = new Set();

/** Counts the returns to this window, after which the disk may well have changed. */
function useVisits(): number {
  const [visits, setVisits] = useState(0);
  useEffect(() => {
    const onFocus = (): void => setVisits((before) => before + 1);
    addEventListener("focus", onFocus);
    return () => removeEventListener("focus", onFocus);
  }, []);
  return visits;
}

/** Each plan keeps its ticks while others are looked at. */
function useTicks(plan: LogEntry | undefined): Ticks | undefined {
  const [byPlan, setByPlan] = useState(new Map<string, ReadonlySet<string>>());
  if (!plan) return undefined;
  const unticked = byPlan.get(plan.id) ?? NONE;
  return {
    isTicked: (path) => !unticked.has(path),
    toggle(files) {
      const next = new Set(unticked);
      const allTicked = files.every(({ path }) => !unticked.has(path));
      for (const { path } of files) next[allTicked ? "add" : "delete"](path);
      setByPlan(new Map(byPlan).set(plan.id, next));
    },
  };
}

function scrollDiff(pages: number): void {
  const diffs = document.querySelector(".diffs");
  diffs?.scrollBy({ top: pages * diffs.clientHeight * PAGE_SHARE });
}

/** The files and the diff of what is selected, and what can be done with it. */
export function Review({ timeline, selection, subject, isSplit, toggleSplit, onRequest, onDrop }: Props): VNode {
  const step = "id" in subject ? selection.entry : undefined;
  const plan = step?.kind === "plan" ? step : undefined;
  const visits = useVisits();
  const showsDisk = "from" in subject && subject.to === undefined;
  const version = showsDisk
    ? [timeline.revision, visits]
    : step?.state?.startsWith("partly")
      ? timeline.revision
      : step?.state;
  const [showsAll, toggleAll] = usePreference("all files", false);
  const { value: comparison, failure, isCurrent } = useCall("compare", { ...subject, version });
  const tree = useCall("paths", showsAll ? { ...subject, version } : undefined);
  const files = useFiles(comparison);
  const flawed = useMemo(() => new Set(comparison?.problems.map(({ path }) => path)), [comparison]);
  const [opened, setOpened] = useState<{ path: string }>();
  const ticks = useTicks(plan);

  const index = files.findIndex(({ path }) => path === opened?.path);
  const unchangedPath = index < 0 && opened && tree.value?.includes(opened.path) ? opened.path : undefined;
  const current = unchangedPath === undefined ? files[Math.max(0, index)] : undefined;
  const waiting = files.filter(({ done }) => !done);
  const ticked = waiting.filter(({ path }) => ticks?.isTicked(path));
  const canRevert = step !== undefined && step.undoId !== null && isCurrent && waiting.length > 0;

  const request = (kind: Action["kind"], title: string, chosen = files): void =>
    onRequest({
      title,
      action: {
        kind,
        id: step!.id,
        paths: chosen.length === files.length ? undefined : chosen.map(({ path }) => path),
      },
    });
  const apply =
    plan && isCurrent && ticked.length > 0 ? () => request("apply", `Apply “${titleOf(plan)}”`, ticked) : undefined;
  const revert = canRevert ? () => request("revert", `Revert “${titleOf(step)}”`, waiting) : undefined;
  const revertFile = (file: ComparedFile): void =>
    request("revert", `Revert ${printable(file.path)} from “${titleOf(step!)}”`, [file]);
  const restore =
    step && !plan ? () => request("restore", `Restore the tree as it was after “${titleOf(step)}”`) : undefined;
  const togglePin = plan ? undefined : () => selection.pin(selection.pinned === undefined ? selection.id : undefined);
  const open = (file: { path: string } | undefined): void => file && setOpened({ path: file.path });

  useKeys({
    a: apply,
    r: revert,
    b: restore,
    c: togglePin,
    s: toggleSplit,
    t: toggleAll,
    d: plan && (() => onDrop(plan)),
    f: canRevert && current && !current.done ? () => revertFile(current) : undefined,
    x: current && (() => ticks?.toggle([current])),
    n: () => open(files[current ? files.indexOf(current) + 1 : 0]),
    p: () => open(files[index - 1]),
    "/": () => document.getElementById("filter")!.focus(),
    PageDown: () => scrollDiff(1),
    PageUp: () => scrollDiff(-1),
    Escape: unchangedPath === undefined ? undefined : () => setOpened(undefined),
  });

  return (
    <main aria-busy={!isCurrent}>
      <header>
        <StepHeading subject={subject} step={step} moments={timeline.moments} files={comparison && files} />
        <div class="actions">
          {togglePin && (
            <Button shortcut="C" onClick={togglePin}>
              {selection.pinned === undefined ? "Compare" : "Stop comparing"}
            </Button>
          )}
          {restore && (
            <Button shortcut="B" onClick={restore}>
              Restore to here
            </Button>
          )}
          {step?.undoId && (
            <Button tone="primary" shortcut="R" disabled={!revert} onClick={revert!}>
              Revert
            </Button>
          )}
          {plan && (
            <Button shortcut="D" onClick={() => onDrop(plan)}>
              Drop
            </Button>
          )}
          {plan && (
            <Button tone="primary" shortcut="A" disabled={!apply} onClick={apply!}>
              Apply {ticked.length < waiting.length && `${ticked.length} of `}
              {count(waiting.length, "file")}
            </Button>
          )}
        </div>
      </header>
      <FileTree
        changed={files}
        unchanged={tree.value}
        current={unchangedPath ?? current?.path}
        flawed={flawed}
        ticks={ticks}
        onOpen={(path) => open({ path })}
      >
        <Switch labels={["Changed", "All files"]} value={showsAll} onToggle={toggleAll} />
      </FileTree>
      <section class="changes" aria-label="Changes">
        <div class="tools">
          <span class="faint title">
            {plan
              ? "Nothing is written until you apply it."
              : step?.undoId && (
                  <>
                    To take it back in a terminal: <code>txedit undo {step.id}</code>
                  </>
                )}
          </span>
          <Switch labels={["Unified", "Side by side"]} value={isSplit} onToggle={toggleSplit} />
        </div>
        <div class="callouts">
          {selection.pinned !== undefined && selection.pinned === selection.id && (
            <Callout tone="plain">Pinned. Choose another moment to compare it with.</Callout>
          )}
          {(failure ?? tree.failure) && <FailureCallout failure={(failure ?? tree.failure)!} />}
          {flawed.size > 0 && (
            <Callout
              tone="bad"
              title={`${count(comparison!.problems.length, "syntax problem")} in ${shortList([...flawed])}`}
            />
          )}
          {comparison?.notes.map((note) => (
            <Callout key={note} tone="plain">
              <span>
                <Prose text={note} />
              </span>
            </Callout>
          ))}
        </div>
        {unchangedPath !== undefined ? (
          <UnchangedFile key={unchangedPath} subject={subject} path={unchangedPath}>
            <Button tone="quiet" label="Back to the changes" onClick={() => setOpened(undefined)}>
              <Icon name="close" />
            </Button>
          </UnchangedFile>
        ) : comparison && files.length > 0 ? (
          <DiffList
            key={comparison.key}
            viewKey={comparison.key}
            files={files}
            problems={comparison.problems}
            isSplit={isSplit}
            current={index < 0 ? undefined : opened}
            leading={(file) => ticks && <Tick files={[file]} ticks={ticks} label={`Include ${printable(file.path)}`} />}
            trailing={(file) =>
              file.done ? (
                <span class="tag">{plan ? "landed" : "reverted"}</span>
              ) : (
                step?.undoId && (
                  <Button tone="quiet" disabled={!canRevert} onClick={() => revertFile(file)}>
                    <Icon name="undo" />
                    Revert file
                  </Button>
                )
              )
            }
          />
        ) : (
          comparison && (
            <Empty title="No changes">
              <p>
                {step
                  ? "Choose All files to read the tree as it was at this moment."
                  : "The files are the same at both moments."}
              </p>
            </Empty>
          )
        )}
      </section>
    </main>
  );
}
