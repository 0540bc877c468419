import { type ComponentChildren, Fragment, type VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { type FindingCode, notesOf, withCode } from "../../base/finding.ts";
import { count, printable } from "../../base/wording.ts";
import type { Performed } from "../../workspace/land/forecast.ts";
import type { LogEntry } from "../../workspace/history/inspect.ts";
import { ACTION_WORDS, titleOf } from "../../present/view/wording.ts";
import { ActionDialog, type Request } from "./action-dialog.tsx";
import { readAddress } from "./address.ts";
import { Banner } from "./banner.tsx";
import { type Answer, call, type Failure, useTimeline } from "./calls.ts";
import { DroppedPlan } from "./dropped-plan.tsx";
import { History } from "./history.tsx";
import { type Bindings, KeysDialog, useKeys } from "./keys.tsx";
import { Button, Empty, FailureCallout, IconButton, Prose } from "./parts.tsx";
import { usePreference, useTheme } from "./preferences.ts";
import { Review } from "./review.tsx";
import { Scrubber } from "./scrubber.tsx";
import { type Selection, useSelection } from "./selection.ts";
import { Tour } from "./tour.tsx";

/** What has just been done, and the way back. */
interface Notice {
  text: string;
  undo?: () => void;
}

interface StudioProps {
  timeline: Answer<"timeline">;
  failure: Failure | undefined;
}

interface Writes {
  /** The action that waits for a confirmation. */
  request: Request | undefined;
  setRequest(request: Request | undefined): void;
  notice: Notice | undefined;
  dismiss(): void;
  onDone(done: Performed): void;
  drop(plan: LogEntry): void;
  bringBack(plan: LogEntry): void;
}

/** The findings of a write that leave something to do, or to know, once its dialog has closed. */
const LASTING: FindingCode[] = ["marked", "skipped", "overwritten", "lost", "only-copy"];

/** The write that is being asked for, and the notice of the last one. */
function useWrites(timeline: Answer<"timeline">): Writes {
  const [request, setRequest] = useState<Request>();
  const [notice, setNotice] = useState<Notice>();
  useEffect(() => {
    if (timeline.notes.length > 0) setNotice({ text: timeline.notes.join("\n") });
  }, [timeline]);

  function onDone({ undoId, files, findings }: Performed): void {
    const done = `${ACTION_WORDS[request!.action.kind].done} ${count(files, "file")}.`;
    const lasting = notesOf(withCode(findings, ...LASTING));
    setRequest(undefined);
    if (undoId === null) return setNotice({ text: [done, ...lasting].join("\n") });
    const undo = (): void => setRequest({ title: "Undo the last action", action: { kind: "revert", id: undoId } });
    setNotice({ text: [`${done} To take it back: \`txedit apply ${undoId}\``, ...lasting].join("\n"), undo });
  }

  const dismiss = (): void => setNotice(undefined);
  const report = ({ message, hint }: Failure): void => setNotice({ text: `${message}\n${hint}` });
  const bringBack = ({ id }: LogEntry): void => void call("undrop", { id }).then(dismiss, report);

  function drop(plan: LogEntry): void {
    const dropped = { text: `Dropped “${titleOf(plan)}”.`, undo: () => bringBack(plan) };
    call("drop", { id: plan.id }).then(() => setNotice(dropped), report);
  }

  return { request, setRequest, notice, dismiss, onDone, drop, bringBack };
}

function timelineKeys({ pending, moments }: Answer<"timeline">, selection: Selection): Bindings {
  const stepBy = (by: number) => () => moments.length > 0 && selection.seek(selection.position + by);
  return {
    ArrowLeft: stepBy(-1),
    j: stepBy(-1),
    ArrowRight: stepBy(1),
    l: stepBy(1),
    ArrowUp: () => selection.move(-1),
    ArrowDown: () => selection.move(1),
    " ": () => selection.setPlaying(!selection.isPlaying),
    w: pending[0] && (() => selection.select(pending[0]!.id)),
  };
}

function TopBar({ timeline, failure, onTour, onKeys }: StudioProps & { onTour(): void; onKeys(): void }): VNode {
  const { root, pending, demo, watching, snapshotFailure } = timeline;
  const toggleTheme = useTheme();
  const name = printable(root.split(/[\\/]/).at(-1)!);
  const recording = snapshotFailure ? "not recording" : "recording";
  const connected = watching ? recording : "live";
  useEffect(() => {
    document.title = `${pending.length > 0 ? `(${pending.length}) ` : ""}${name} · txedit studio`;
  }, [timeline]);
  return (
    <header class="top">
      <img src="/icon.svg" alt="" width={20} height={20} />
      <strong>txedit</strong>
      <span class="faint">/</span>
      <span class="title" title={printable(root)}>
        {name}
      </span>
      <span class={`live ${(failure ?? snapshotFailure) ? "lost" : ""}`}>{failure ? "disconnected" : connected}</span>
      {demo && (
        <Button tone="quiet" onClick={onTour}>
          Tour
        </Button>
      )}
      <IconButton icon="keys" label="Keys (?)" onClick={onKeys} />
      <IconButton icon="theme" label="Light or dark" onClick={toggleTheme} />
    </header>
  );
}

const FIRST_STEPS = {
  "txedit init": "Record each turn of your coding agent",
  "txedit snap": "Take a snapshot of the tree now",
  "txedit studio --demo": "Take a tour of a scratch project",
};

function Welcome({ children }: { children: ComponentChildren }): VNode {
  return (
    <Empty title="Nothing has happened here yet">
      <p>Plans, landings and snapshots appear as they are made.</p>
      <dl>
        {Object.entries(FIRST_STEPS).map(([command, what]) => (
          <Fragment key={command}>
            <dt>
              <code>{command}</code>
            </dt>
            <dd>{what}</dd>
          </Fragment>
        ))}
      </dl>
      {children}
    </Empty>
  );
}

interface IdleProps {
  timeline: Answer<"timeline">;
  dropped: LogEntry | undefined;
  onBringBack(plan: LogEntry): void;
}

/** Stands in for the review. A dropped plan stays selected, so that a second click or key cannot reach the next one. */
function Idle({ timeline: { pending, moments }, dropped, onBringBack }: IdleProps): VNode {
  const offer = dropped && <DroppedPlan plan={dropped} onBringBack={onBringBack} />;
  if (pending.length + moments.length === 0) return <Welcome>{offer}</Welcome>;
  return <Empty title="This plan is dropped">{offer}</Empty>;
}

function NoticeBar({ notice, onDismiss }: { notice: Notice; onDismiss: () => void }): VNode {
  return (
    <div class="notice">
      <Prose text={notice.text} />
      {notice.undo && (
        <Button shortcut="U" onClick={notice.undo}>
          Undo
        </Button>
      )}
      <IconButton icon="close" label="Dismiss" onClick={onDismiss} />
    </div>
  );
}

function Studio({ timeline, failure }: StudioProps): VNode {
  const selection = useSelection(timeline);
  const { subject } = selection;
  const [isSplit, toggleSplit] = usePreference("side by side", false);
  const { request, setRequest, notice, dismiss, onDone, drop, bringBack } = useWrites(timeline);
  const dropped = timeline.dropped.find(({ id }) => id === selection.id);
  const [showsKeys, setShowsKeys] = useState(false);
  const [showsTour, setShowsTour] = useState(timeline.demo && readAddress().step === undefined);
  const openKeys = (): void => setShowsKeys(true);

  function closeTopmost(): boolean | void {
    if (selection.isPlaying) return selection.setPlaying(false);
    if (selection.pinned !== undefined) return selection.pin(undefined);
    if (notice) return dismiss();
    return showsTour && setShowsTour(false);
  }

  useKeys({ ...timelineKeys(timeline, selection), Escape: closeTopmost, u: notice?.undo, "?": openKeys });
  const review = { timeline, selection, isSplit, toggleSplit, onRequest: setRequest, onDrop: drop };
  return (
    <div class="studio">
      <TopBar timeline={timeline} failure={failure} onTour={() => setShowsTour(true)} onKeys={openKeys} />
      <Banner timeline={timeline} failure={failure} />
      {showsTour && <Tour timeline={timeline} selection={selection} onClose={() => setShowsTour(false)} />}
      {(subject || timeline.dropped.length > 0) && <History timeline={timeline} selection={selection} />}
      {subject && !dropped ? (
        <Review {...review} subject={subject} />
      ) : (
        <Idle timeline={timeline} dropped={dropped} onBringBack={bringBack} />
      )}
      {timeline.moments.length > 0 && <Scrubber moments={timeline.moments} selection={selection} />}
      <div role="status">{notice && <NoticeBar notice={notice} onDismiss={dismiss} />}</div>
      {request && (
        <ActionDialog request={request} isSplit={isSplit} onDone={onDone} onClose={() => setRequest(undefined)} />
      )}
      {showsKeys && <KeysDialog onClose={() => setShowsKeys(false)} />}
    </div>
  );
}

export function App(): VNode | null {
  const { value, failure } = useTimeline();
  if (value) return <Studio timeline={value} failure={failure} />;
  if (!failure) return null;
  return (
    <Empty title="The studio cannot open">
      <FailureCallout failure={failure} />
    </Empty>
  );
}
