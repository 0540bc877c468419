import { Fragment, type VNode } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { Modal } from "./parts.tsx";

/** By KeyboardEvent.key. A binding that is undefined, or returns false, leaves the key to others. */
export type Bindings = Record<string, (() => unknown) | undefined>;

const HELP: [keys: string[], what: string][] = [
  [["←", "J"], "Earlier step"],
  [["→", "L"], "Later step"],
  [["Space"], "Play or pause the timeline"],
  [["↑", "↓"], "Move in the list that has the focus"],
  [["W"], "Go to the plans that wait"],
  [["C"], "Pin this moment, to compare it with another"],
  [["N", "P"], "Next or previous file"],
  [["PgUp", "PgDn"], "Scroll the diff"],
  [["/"], "Filter the files"],
  [["T"], "Changed files or all files"],
  [["H"], "This file's history, and who wrote each line"],
  [["S"], "Unified or side by side"],
  [["X"], "Tick or untick this file of a plan"],
  [["A"], "Apply the ticked files"],
  [["D"], "Drop the plan"],
  [["R"], "Revert this step"],
  [["F"], "Revert this file of it"],
  [["B"], "Restore the tree to this moment"],
  [["U"], "Undo the last action"],
  [["Esc"], "Close, stop or unpin"],
];

/** Only moving repeats while a key is held, so that a long press drops one plan and not all of them. */
const REPEATING = /^(?:Arrow|Page|[jlnp]$)/i;

function belongsToTarget({ target, key }: KeyboardEvent): boolean {
  if (!(target instanceof HTMLElement)) return false;
  if (target.matches("input[type=search]")) return true;
  if (key === " ") return target.matches("button, select, summary, input[type=checkbox]");
  return (key === "ArrowUp" || key === "ArrowDown") && target.closest(".diffs") !== null;
}

/** Keys for the whole page. They rest while a dialog is open or text is being typed. */
export function useKeys(bindings: Bindings): void {
  useLayoutEffect(() => {
    const onKeyDown = (event: KeyboardEvent): void => {
      const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
      if (event.defaultPrevented || hasModifier || document.querySelector("dialog[open]")) return;
      if (event.repeat && !REPEATING.test(event.key)) return;
      const leavesFilter =
        (event.target as HTMLElement).id === "filter" && ["Escape", "Enter", "ArrowDown"].includes(event.key);
      if (leavesFilter) document.querySelector<HTMLElement>(".tree")?.focus();
      if (belongsToTarget(event)) return;
      const action = bindings[event.key.length === 1 ? event.key.toLowerCase() : event.key];
      if (action && action() !== false) event.preventDefault();
    };
    document.addEventListener("keydown", onKeyDown);
    return () => document.removeEventListener("keydown", onKeyDown);
  });
}

export function KeysDialog({ onClose }: { onClose: () => void }): VNode {
  return (
    <Modal title="Keys" onClose={onClose}>
      <dl>
        {HELP.map(([keys, what]) => (
          <Fragment key={what}>
            <dt>
              {keys.map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dt>
            <dd>{what}</dd>
          </Fragment>
        ))}
      </dl>
    </Modal>
  );
}
