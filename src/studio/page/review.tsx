import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { count, printable, shortList } from "../../base/wording.ts";
import type { Action } from "../../workspace/land/forecast.ts";
import type { ComparedFile, Subject } from "../../workspace/history/comparison.ts";
import type { LogEntry } from "../../workspace/history/inspect.ts";
import type { Timeline } from "../../workspace/history/timeline.ts";
import { titleOf } from "../../present/view/wording.ts";
import type { Request } from "./action-dialog.tsx";
import { type Answer, DISK_REFRESH_MS, type Loaded, useCall } from "./calls.ts";
import { useFiles } from "./counted-files.ts";
import { DiffList, UnchangedFile } from "./diff-list.tsx";
import { FileHistory } from "./file-history.tsx";
import { FileTree, Tick } from "./file-tree.tsx";
import { scrollDiff } from "./focus.ts";
import { type FileHunk, HunkControl } from "./hunk-control.tsx";
import { type Bindings, useKeys } from "./keys.tsx";
import { Button, Callout, Empty, FailureCallout, Icon, IconButton, Notes, Prose, Switch } from "./parts.tsx";
import { PlanFacts } from "./plan-facts.tsx";
import { usePreference } from "./preferences.ts";
import { NOW, type Selection } from "./selection.ts";
import { StepHeading } from "./step-heading.tsx";
import { hasTick, tickedPart, type Ticks, useTicks } from "./ticks.ts";

interface Props {
  timeline: Timeline;
  selection: Selection;
  subject: Subject;
  isSplit: boolean;
  toggleSplit: () => void;
  onRequest: (request: Request) => void;
  onDrop: (plan: LogEntry) => void;
}

/** The selected step or comparison, as it is loaded and ticked. */
interface Shown extends Loaded<Answer<"compare">> {
  step: LogEntry | undefined;
  /** The step, where it is a plan. */
  plan: LogEntry | undefined;
  files: ComparedFile[];
  /** The files, and in a turn those that others changed. */
  listed: ComparedFile[];
  /** The paths that have syntax problems. */
  flawed: ReadonlySet<string>;
  /** Every path at that moment, once they are asked for. */
  allPaths: string[] | undefined;
  /** What is in doubt about those. */
  allNotes: string[] | undefined;
  /** The step has changes that can be taken back. */
  isRevertible: boolean;
  ticks: Ticks | undefined;
  /** The files that are not landed or reverted yet, and those of them that are ticked. */
  waiting: ComparedFile[];
  ticked: ComparedFile[];
}

/** The file that is being read: a changed one, or one that the step left alone. */
interface Cursor {
  current: ComparedFile | undefined;
  unchangedPath: string | undefined;
  scrollTo: { path: string } | undefined;
  open(path: string | undefined): void;
  move(by: 1 | -1): void;
}

/** What can be done now. The keys and the buttons share them. */
interface Actions {
  apply?: () => void;
  drop?: () => void;
  revert?: () => void;
  revertFile?: (file: ComparedFile) => void;
  revertHunk?: (hunk: FileHunk) => void;
  restore?: () => void;
  togglePin?: () => void;
}

interface PartProps extends Props {
  shown: Shown;
  cursor: Cursor;
  actions: Actions;
  /** Opens a file's history, or closes it. */
  showHistory(path: string | undefined): void;
}

/** A value that changes whenever the comparison must be read again. */
function versionOf(step: LogEntry | undefined, revision: string): unknown {
  return !step || step.state?.startsWith("partly") ? revision : step.state;
}

function withoutOthers(listed: ComparedFile[], others: ComparedFile[] = []): ComparedFile[] {
  const theirs = new Set(others.map(({ path }) => path));
  return listed.filter(({ path }) => !theirs.has(path));
}

function useShown({ timeline, selection, subject }: Props, showsAll: boolean): Shown {
  const step = "id" in subject ? selection.entry : undefined;
  const plan = step?.kind === "plan" ? step : undefined;
  const asked = { ...subject, version: versionOf(step, timeline.revision) };
  const showsDisk = "now" in subject || ("from" in subject && subject.to === undefined);
  const refreshMs = showsDisk ? DISK_REFRESH_MS : undefined;
  const loaded = useCall("compare", asked, refreshMs);
  const tree = useCall("paths", showsAll ? asked : undefined, refreshMs);
  const failure = loaded.failure ?? tree.failure;
  const listed = useFiles(loaded.value);
  const files = useMemo(() => withoutOthers(listed, loaded.value?.others), [listed]);
  const foundChanges = step?.kind === "snapshot" && files.length > 0 && !loaded.value?.isIncomplete;
  const isRevertible = Boolean(step?.undoId) || foundChanges;
  const all = { allPaths: tree.value?.paths, allNotes: tree.value?.notes };
  const flawed = useMemo(() => new Set(loaded.value?.problems.map(({ path }) => path)), [loaded.value]);
  const ticks = useTicks(plan?.id, files);
  const waiting = files.filter(({ done }) => !done);
  const ticked = waiting.filter((file) => ticks && hasTick(ticks, file));
  return { ...loaded, failure, step, plan, files, listed, flawed, ...all, isRevertible, ticks, waiting, ticked };
}

function useCursor({ listed: files, allPaths }: Shown): Cursor {
  const [opened, setOpened] = useState<{ path: string }>();
  const index = files.findIndex(({ path }) => path === opened?.path);
  const unchangedPath = index < 0 && opened && allPaths?.includes(opened.path) ? opened.path : undefined;
  const currentIndex = unchangedPath === undefined ? Math.max(0, index) : -1;
  const open = (path: string | undefined): void => setOpened(path === undefined ? undefined : { path });
  const move = (by: number): void => {
    const file = files[currentIndex + by];
    if (file) open(file.path);
  };
  return { current: files[currentIndex], unchangedPath, scrollTo: index < 0 ? undefined : opened, open, move };
}

function actionsOn(shown: Shown, props: Props): Actions {
  const { step, plan, files, waiting, ticks, ticked, isCurrent, isRevertible } = shown;
  const { timeline, selection, onRequest, onDrop } = props;
  const actions: Actions = {};
  if (!plan) actions.togglePin = () => selection.pin(selection.pinned === undefined ? selection.id : undefined);
  const turn = selection.id === NOW && selection.pinned === undefined ? timeline.openTurns.at(-1) : undefined;
  if (turn)
    actions.revert = () => onRequest({ title: "Revert the turn under way", action: { kind: "revert", id: turn.id } });
  if (!step) return actions;
  const name = `“${titleOf(step)}”`;
  const request = (kind: Action["kind"], title: string, chosen: ComparedFile[], hunks?: string[]): void => {
    const paths = chosen.length === files.length ? undefined : chosen.map(({ path }) => path);
    onRequest({ title, action: { kind, id: step.id, paths, hunks } });
  };
  if (plan) actions.drop = () => onDrop(plan);
  else actions.restore = () => request("restore", `Restore the tree as it was after ${name}`, files);
  if (isCurrent && ticks && ticked.length > 0) {
    const { whole, hunks } = tickedPart(ticks, waiting);
    actions.apply = () => request("apply", `Apply ${name}`, whole, hunks);
  }
  if (isCurrent && isRevertible && waiting.length > 0) {
    actions.revert = () => request("revert", `Revert ${name}`, waiting);
    actions.revertFile = (file) => request("revert", `Revert ${printable(file.path)} from ${name}`, [file]);
    actions.revertHunk = ({ file, line }) =>
      request("revert", `Revert a hunk of ${printable(file.path)} from ${name}`, [], [`${file.path}:${line}`]);
  }
  return actions;
}

function reviewKeys({ shown, cursor, actions, showHistory }: PartProps): Bindings {
  const { current } = cursor;
  const { revertFile } = actions;
  return {
    a: actions.apply,
    r: actions.revert,
    b: actions.restore,
    c: actions.togglePin,
    d: actions.drop,
    f: revertFile && current && shown.waiting.includes(current) ? () => revertFile(current) : undefined,
    x: current && (() => shown.ticks?.toggle([current])),
    h: () => showHistory(cursor.unchangedPath ?? current?.path),
    n: () => cursor.move(1),
    p: () => cursor.move(-1),
    "/": () => document.getElementById("filter")!.focus(),
    PageDown: () => scrollDiff(document, "PageDown"),
    PageUp: () => scrollDiff(document, "PageUp"),
    Escape: cursor.unchangedPath === undefined ? undefined : () => cursor.open(undefined),
  };
}

function hasSplitFile({ ticks, ticked }: Shown): boolean {
  return ticked.some((file) => !ticks?.isTicked(file));
}

function ActionButtons({ selection, shown, actions }: PartProps): VNode {
  const { step, isRevertible, plan, waiting, ticked } = shown;
  const { apply, drop, revert, restore, togglePin } = actions;
  return (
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
      {isRevertible && (
        <Button tone="primary" shortcut="R" disabled={!revert} onClick={revert!}>
          Revert
        </Button>
      )}
      {!step && revert && (
        <Button tone="primary" shortcut="R" onClick={revert}>
          Revert the turn
        </Button>
      )}
      {drop && (
        <Button shortcut="D" onClick={drop}>
          Drop
        </Button>
      )}
      {plan && (
        <Button tone="primary" shortcut="A" disabled={!apply} onClick={apply!}>
          Apply {ticked.length < waiting.length && `${ticked.length} of `}
          {count(waiting.length, "file")}
          {hasSplitFile(shown) && ", in part"}
        </Button>
      )}
    </div>
  );
}

function Callouts({ selection, shown }: PartProps): VNode {
  const { value: comparison, failure, flawed, allNotes, plan } = shown;
  const isOnPin = selection.pinned !== undefined && selection.pinned === selection.id;
  const problems = count(comparison?.problems.length ?? 0, "syntax problem");
  return (
    <div class="callouts">
      {isOnPin && <Callout tone="plain">Pinned. Choose another moment to compare it with.</Callout>}
      <FailureCallout failure={failure} />
      {flawed.size > 0 && <Callout tone="bad" title={`${problems} in ${shortList([...flawed])}`} />}
      {plan && <PlanFacts key={plan.id} plan={plan} isWhole={shown.waiting.every(shown.ticks!.isTicked)} />}
      <Notes notes={comparison?.notes} />
      <Notes notes={allNotes} />
    </div>
  );
}

/** It claims that nothing changed only where all could be compared. */
function NoChanges({ subject, hasDoubts }: { subject: Subject; hasDoubts: boolean }): VNode {
  let why = "The files are the same at both moments.";
  if ("now" in subject) why = "The files on disk are as the timeline has them.";
  if (hasDoubts) why = "See above for what could not be compared.";
  if ("id" in subject) why = "Choose All files to read the tree as it was at this moment.";
  return (
    <Empty title={hasDoubts ? "No changes that can be shown" : "No changes"}>
      <p>{why}</p>
    </Empty>
  );
}

function Diffs({
  subject,
  isSplit,
  shown,
  cursor,
  actions: { revertFile, revertHunk },
  showHistory,
}: PartProps): VNode | null {
  const { value: comparison, plan, listed, ticks } = shown;
  const historyButton = (path: string): VNode => (
    <IconButton icon="history" label="History and blame (H)" onClick={() => showHistory(path)} />
  );
  if (cursor.unchangedPath !== undefined) {
    return (
      <UnchangedFile key={cursor.unchangedPath} subject={subject} path={cursor.unchangedPath}>
        {historyButton(cursor.unchangedPath)}
        <IconButton icon="close" label="Back to the changes" onClick={() => cursor.open(undefined)} />
      </UnchangedFile>
    );
  }
  if (!comparison) return null;
  if (listed.length === 0) return <NoChanges subject={subject} hasDoubts={comparison.notes.length > 0} />;
  const trailing = (file: ComparedFile): VNode | null => {
    if (file.done) return <span class="tag">{plan ? "landed" : "reverted"}</span>;
    if (!shown.isRevertible) return null;
    if (!shown.files.includes(file)) return <span class="tag">Revert leaves it</span>;
    return (
      <Button tone="quiet" disabled={!revertFile} onClick={() => revertFile!(file)}>
        <Icon name="undo" />
        Revert file
      </Button>
    );
  };
  const hunks = {
    isOffered: (file: ComparedFile) => Boolean(plan ?? shown.isRevertible) && !file.tie && shown.files.includes(file),
    draw: (hunk: FileHunk) => <HunkControl {...hunk} ticks={ticks} onRevert={revertHunk} />,
  };
  return (
    <DiffList
      key={comparison.key}
      comparison={comparison}
      files={listed}
      isSplit={isSplit}
      current={cursor.scrollTo}
      leading={(file) => ticks && <Tick files={[file]} ticks={ticks} label={`Include ${printable(file.path)}`} />}
      trailing={(file) => [trailing(file), historyButton(file.path)]}
      hunks={hunks}
    />
  );
}

/** The files and the diff of what is selected, and what can be done with it. */
export function Review(props: Props): VNode {
  const { timeline, subject, isSplit, toggleSplit } = props;
  const [showsAll, toggleAll] = usePreference("all files", false);
  const shown = useShown(props, showsAll);
  const { step, files } = shown;
  const cursor = useCursor(shown);
  const [historyOf, showHistory] = useState<string>();
  const goToStep = (id: string): void => {
    props.selection.pin(undefined);
    props.selection.select(id);
    cursor.open(historyOf);
    showHistory(undefined);
  };
  const part = { ...props, shown, cursor, actions: actionsOn(shown, props), showHistory };
  useKeys({ ...reviewKeys(part), s: toggleSplit, t: toggleAll });
  return (
    <main aria-busy={!shown.isCurrent}>
      <header>
        <StepHeading subject={subject} step={step} timeline={timeline} files={shown.value && files} />
        <ActionButtons {...part} />
      </header>
      <FileTree
        changed={shown.listed}
        unchanged={shown.allPaths}
        current={cursor.unchangedPath ?? cursor.current?.path}
        flawed={shown.flawed}
        ticks={shown.ticks}
        onOpen={cursor.open}
      >
        <Switch labels={["Changed", "All files"]} value={showsAll} onToggle={toggleAll} />
      </FileTree>
      <section class="changes" aria-label="Changes">
        <div class="tools">
          <span class="faint title">
            {shown.plan && "Nothing is written until you apply it."}
            {step?.undoId && <Prose text={`To take it back in a terminal: \`txedit undo ${step.id}\``} />}
          </span>
          <Switch labels={["Unified", "Side by side"]} value={isSplit} onToggle={toggleSplit} />
        </div>
        <Callouts {...part} />
        <Diffs {...part} />
      </section>
      {historyOf !== undefined && (
        <FileHistory path={historyOf} timeline={timeline} onSelect={goToStep} onClose={() => showHistory(undefined)} />
      )}
    </main>
  );
}
