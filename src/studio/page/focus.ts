/** The part of a screen that one key press scrolls. */
const PAGE_SHARE = 0.85;
const LINE_SHARE = 0.08;
const SCROLL_KEYS: Record<string, number> = {
  PageDown: PAGE_SHARE,
  PageUp: -PAGE_SHARE,
  ArrowDown: LINE_SHARE,
  ArrowUp: -LINE_SHARE,
};
const TAB_STOPS = ":is(button, input, select, summary, [tabindex]):not(:disabled, [tabindex='-1'])";

/** Scrolls the diff inside `part` as that key would if the diff had the focus. False for any other key. */
export function scrollDiff(part: ParentNode, key: string): boolean {
  const diffs = part.querySelector(".diffs");
  const share = SCROLL_KEYS[key];
  if (!diffs || share === undefined) return false;
  diffs.scrollBy({ top: share * diffs.clientHeight });
  return true;
}

/** Tab goes round from one end to the other, where the browser would go on to its own controls. */
function wrapTab(dialog: HTMLElement, { shiftKey }: KeyboardEvent): boolean {
  const stops = [...dialog.querySelectorAll<HTMLElement>(TAB_STOPS)];
  if (shiftKey) stops.reverse();
  const isLeaving = document.activeElement === stops.at(-1) || document.activeElement === dialog;
  if (isLeaving) stops[0]?.focus();
  return isLeaving;
}

export function onDialogKey(dialog: HTMLElement, event: KeyboardEvent): void {
  const isChoosing = (event.target as HTMLElement).matches("select, input[type=radio]");
  const isHandled = event.key === "Tab" ? wrapTab(dialog, event) : !isChoosing && scrollDiff(dialog, event.key);
  if (isHandled) event.preventDefault();
}

/** A control that is disabled or removed drops the focus, so the dialog takes it. Returns the way to stop. */
export function keepFocusIn(dialog: HTMLElement): () => void {
  const observer = new MutationObserver(() => {
    const focused = document.activeElement;
    if (!dialog.contains(focused) || focused!.matches(":disabled")) dialog.focus();
  });
  observer.observe(dialog, { subtree: true, childList: true, attributeFilter: ["disabled"] });
  return () => observer.disconnect();
}
