import type { ConflictPolicy } from "../land/prepare.ts";
import { PANES, type Session } from "./session.ts";

type Bindings = Record<string, (() => unknown) | undefined>;

const MOVES: Record<string, number> = {
  up: -1,
  k: -1,
  down: 1,
  j: 1,
  g: -Infinity,
  home: -Infinity,
  G: Infinity,
  end: Infinity,
};

function move(session: Session, by: number): void {
  if (session.pane === "diff") session.scroll += by;
  else if (session.pane === "files") session.moveFile(by);
  else if (session.question) session.warningsScroll += by;
  else session.moveStep(by);
}

function viewKeys(session: Session, page: number): Bindings {
  const focus = (index: number) => () => (session.pane = PANES[index]!);
  const at = PANES.indexOf(session.pane);
  const back = focus(Math.max(at - 1, 0));
  const on = focus(Math.min(at + 1, PANES.length - 1));
  return {
    tab: focus((at + 1) % PANES.length),
    "shift-tab": focus((at + PANES.length - 1) % PANES.length),
    left: back,
    h: back,
    escape: back,
    right: on,
    l: on,
    return: on,
    n: () => session.moveFile(1),
    p: () => session.moveFile(-1),
    w: () => (session.showsWhole = !session.showsWhole),
    pagedown: () => (session.scroll += page),
    pageup: () => (session.scroll -= page),
  };
}

function answerKeys(session: Session): Bindings {
  const { writing } = session;
  const policy = (onConflict: ConflictPolicy) =>
    writing && (() => session.ask(writing.title, { ...writing.action, onConflict }, writing.done));
  const dismiss = (): void => session.dismiss();
  return {
    y: () => session.confirm(),
    n: dismiss,
    escape: dismiss,
    q: dismiss,
    f: writing && (() => (writing.force = writing.forecast.needsForce)),
    ...(session.offersPolicies && { s: policy("skip"), m: policy("markers"), o: policy("overwrite") }),
  };
}

function actionKeys(session: Session, quit: () => void): Bindings {
  const redo = (): Promise<void> => session.askToReverse("redo");
  return {
    a: () => session.askToApply(),
    d: () => session.askToDrop(),
    space: () => session.toggleTick(),
    x: () => session.toggleTick(),
    "]": () => session.moveHunk(1),
    "[": () => session.moveHunk(-1),
    H: () => session.askToRevertHunk(),
    r: () => session.askToRestore(),
    v: () => session.askToRevert("step"),
    V: () => session.askToRevert("file"),
    u: () => session.askToReverse("undo"),
    U: redo,
    "ctrl-r": redo,
    "?": () => (session.showsHelp = true),
    q: quit,
  };
}

/** `page` is how many lines a page of the diff holds. */
export async function press(session: Session, key: string, page: number, quit: () => void): Promise<void> {
  session.message = undefined;
  if (session.showsHelp) return void (session.showsHelp = false);
  // A held arrow key passes steps without reading them.
  if (!(key in MOVES && session.pane === "timeline")) await session.refresh();
  if (key in MOVES) return move(session, MOVES[key]!);
  const bindings = {
    ...viewKeys(session, page),
    ...(session.question ? answerKeys(session) : actionKeys(session, quit)),
  };
  await bindings[key]?.();
}
