import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { count, printable } from "../../base/wording.ts";
import type { Performed } from "../../workspace/land/forecast.ts";
import type { LogEntry } from "../../workspace/history/inspect.ts";
import { ACTION_WORDS, titleOf } from "../../present/view/wording.ts";
import { ActionDialog, type Request } from "./action-dialog.tsx";
import { type Answer, call, type Failure, useTimeline } from "./calls.ts";
import { History } from "./history.tsx";
import { KeysDialog, useKeys } from "./keys.tsx";
import { Button, Empty, FailureCallout, Icon, Prose } from "./parts.tsx";
import { usePreference, useTheme } from "./preferences.ts";
import { Review } from "./review.tsx";
import { Scrubber } from "./scrubber.tsx";
import { useSelection } from "./selection.ts";
import { Tour } from "./tour.tsx";

/** What has just been done, and the way back. */
interface Notice {
  text: string;
  undo?: () => void;
}

function Studio({ timeline, failure }: { timeline: Answer<"timeline">; failure: Failure | undefined }): VNode {
  const { root, pending, moments, notes, demo, watching } = timeline;
  const selection = useSelection(timeline);
  const [isSplit, toggleSplit] = usePreference("side by side", false);
  const toggleTheme = useTheme();
  const [request, setRequest] = useState<Request>();
  const [notice, setNotice] = useState<Notice>();
  const [showsKeys, setShowsKeys] = useState(false);
  const [showsTour, setShowsTour] = useState(demo);
  const name = printable(root.split(/[\\/]/).at(-1)!);
  useEffect(() => {
    document.title = `${pending.length > 0 ? `(${pending.length}) ` : ""}${name} · txedit studio`;
    if (notes.length > 0) setNotice({ text: notes.join("\n") });
  }, [timeline]);

  const report = ({ message, hint }: Failure): void => setNotice({ text: `${message}\n${hint}` });

  function onDone({ undoId, files }: Performed): void {
    const text = `${ACTION_WORDS[request!.action.kind].done} ${count(files, "file")}.`;
    setRequest(undefined);
    setNotice(
      undoId === null
        ? { text }
        : {
            text: `${text} To take it back: \`txedit apply ${undoId}\``,
            undo: () => setRequest({ title: "Undo the last action", action: { kind: "revert", id: undoId } }),
          },
    );
  }

  function drop(plan: LogEntry): void {
    // The notice before this one returns, so that several drops can be undone in turn.
    const undo = (): void => void call("undrop", { id: plan.id }).then(() => setNotice(notice), report);
    call("drop", { id: plan.id }).then(() => setNotice({ text: `Dropped “${titleOf(plan)}”.`, undo }), report);
  }

  function closeTopmost(): boolean | void {
    if (selection.isPlaying) return selection.setPlaying(false);
    if (selection.pinned !== undefined) return selection.pin(undefined);
    if (notice) return setNotice(undefined);
    return showsTour && setShowsTour(false);
  }

  const stepBy = (by: number) => () => moments.length > 0 && selection.seek(selection.position + by);
  useKeys({
    ArrowLeft: stepBy(-1),
    j: stepBy(-1),
    ArrowRight: stepBy(1),
    l: stepBy(1),
    ArrowUp: () => selection.move(-1),
    ArrowDown: () => selection.move(1),
    " ": () => selection.setPlaying(!selection.isPlaying),
    Escape: closeTopmost,
    u: notice?.undo,
    "?": () => setShowsKeys(true),
    w: pending[0] && (() => selection.select(pending[0]!.id)),
  });

  return (
    <div class="studio">
      <header class="top">
        <img src="/icon.svg" alt="" width={20} height={20} />
        <strong>txedit</strong>
        <span class="faint">/</span>
        <span class="title" title={printable(root)}>
          {name}
        </span>
        <span class={`live ${failure ? "lost" : ""}`}>
          {failure ? "disconnected" : watching ? "recording" : "live"}
        </span>
        {demo && (
          <Button tone="quiet" onClick={() => setShowsTour(true)}>
            Tour
          </Button>
        )}
        <Button tone="quiet" label="Keys (?)" onClick={() => setShowsKeys(true)}>
          <Icon name="keys" />
        </Button>
        <Button tone="quiet" label="Light or dark" onClick={toggleTheme}>
          <Icon name="theme" />
        </Button>
      </header>
      {failure && (
        <div class="banner">
          <FailureCallout failure={failure} />
        </div>
      )}
      {showsTour && <Tour timeline={timeline} selection={selection} onClose={() => setShowsTour(false)} />}
      {selection.subject ? (
        <>
          <History timeline={timeline} selection={selection} />
          <Review
            timeline={timeline}
            selection={selection}
            subject={selection.subject}
            isSplit={isSplit}
            toggleSplit={toggleSplit}
            onRequest={setRequest}
            onDrop={drop}
          />
        </>
      ) : (
        <Empty title="Nothing has happened here yet">
          <p>Plans, landings and snapshots appear as they are made.</p>
          <dl>
            <dt>
              <code>txedit init</code>
            </dt>
            <dd>Record each turn of your coding agent</dd>
            <dt>
              <code>txedit snap</code>
            </dt>
            <dd>Take a snapshot of the tree now</dd>
            <dt>
              <code>txedit studio --demo</code>
            </dt>
            <dd>Take a tour of a scratch project</dd>
          </dl>
        </Empty>
      )}
      {moments.length > 0 && <Scrubber moments={moments} selection={selection} />}
      <div role="status">
        {notice && (
          <div class="notice">
            <span>
              <Prose text={notice.text} />
            </span>
            {notice.undo && (
              <Button shortcut="U" onClick={notice.undo}>
                Undo
              </Button>
            )}
            <Button tone="quiet" label="Dismiss" onClick={() => setNotice(undefined)}>
              <Icon name="close" />
            </Button>
          </div>
        )}
      </div>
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
  return failure ? (
    <Empty title="The studio cannot open">
      <FailureCallout failure={failure} />
    </Empty>
  ) : null;
}
