import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { printableLines } from "../../base/wording.ts";
import type { Failure } from "./calls.ts";
import { keepFocusIn, onDialogKey } from "./focus.ts";

const ICONS = {
  plan: "M4 2h5l3 3v9H4zM6.5 8h3M6.5 11h3",
  apply: "M3.5 8.5l3 3 6-7",
  undo: "M6 3L3 6l3 3M3 6h6.5a3.5 3.5 0 010 7H7",
  redo: "M10 3l3 3-3 3M13 6H6.5a3.5 3.5 0 000 7H9",
  restore: "M2.5 8a5.5 5.5 0 101.8-4L2.5 5.5M2.5 2.5v3h3M8 5.5V8l2 1.3",
  snapshot: "M2 5h3l1-1.5h4L11 5h3v8H2zM8 10.8a2 2 0 100-4 2 2 0 000 4",
  turn: "M2.5 3h11v8H7l-2.5 2.5V11h-2z",
  now: "M8 13a5 5 0 100-10 5 5 0 000 10M8 8v.01",
  history: "M8 13.5a5.5 5.5 0 100-11 5.5 5.5 0 000 11M8 5v3l2 1.3",
  play: "M5 3l8 5-8 5z",
  pause: "M5.5 3.5v9M10.5 3.5v9",
  left: "M10 4L6 8l4 4",
  right: "M6 4l4 4-4 4",
  down: "M4 6l4 4 4-4",
  close: "M4 4l8 8M12 4l-8 8",
  theme: "M13.5 9.5A5.8 5.8 0 016.5 2.5a5.8 5.8 0 107 7",
  keys: "M1.5 4h13v8h-13zM5 9.5h6M4.5 6.7h.01M8 6.7h.01M11.5 6.7h.01",
};

export function Icon({ name }: { name: keyof typeof ICONS }): VNode {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={ICONS[name]} />
    </svg>
  );
}

interface ButtonProps {
  onClick: () => void;
  shortcut?: string;
  tone?: "primary" | "quiet";
  disabled?: boolean;
  pressed?: boolean;
  /** Names a button that shows only an icon. */
  label?: string;
  children: ComponentChildren;
}

export function Button({ onClick, shortcut, tone, disabled, pressed, label, children }: ButtonProps): VNode {
  return (
    <button
      type="button"
      class={tone}
      onClick={() => onClick()}
      disabled={disabled}
      aria-pressed={pressed}
      aria-label={label}
      title={label}
      aria-keyshortcuts={shortcut}
    >
      {children}
      {shortcut && <kbd aria-hidden="true">{shortcut}</kbd>}
    </button>
  );
}

interface IconButtonProps extends Pick<ButtonProps, "onClick" | "disabled"> {
  icon: keyof typeof ICONS;
  label: string;
}

export function IconButton({ icon, ...button }: IconButtonProps): VNode {
  return (
    <Button tone="quiet" {...button}>
      <Icon name={icon} />
    </Button>
  );
}

interface SwitchProps {
  labels: [off: string, on: string];
  value: boolean;
  onToggle: () => void;
}

/** A choice of two. */
export function Switch({ labels, value, onToggle }: SwitchProps): VNode {
  return (
    <div class="switch">
      {labels.map((label, index) => (
        <Button key={label} pressed={value === (index === 1)} onClick={() => value !== (index === 1) && onToggle()}>
          {label}
        </Button>
      ))}
    </div>
  );
}

export function LineCounts({ added = 0, removed = 0 }: { added?: number; removed?: number }): VNode {
  return (
    <span class="counts">
      {added > 0 && <span class="plus">+{added}</span>}
      {removed > 0 && <span class="minus">−{removed}</span>}
    </span>
  );
}

/** A message whose `commands` are set as code. */
export function Prose({ text }: { text: string }): VNode {
  const pieces = printableLines(text).split(/`([^`]+)`/);
  return <span>{pieces.map((piece, index) => (index % 2 === 1 ? <code key={index}>{piece}</code> : piece))}</span>;
}

interface CalloutProps {
  tone: "bad" | "warn" | "good" | "plain";
  title?: string;
  children?: ComponentChildren;
}

export function Callout({ tone, title, children }: CalloutProps): VNode {
  return (
    <div class={`callout ${tone}`} role={tone === "bad" ? "alert" : undefined}>
      {title && <strong>{title}</strong>}
      {children}
    </div>
  );
}

export function FailureCallout({ failure }: { failure: Failure | undefined }): VNode | null {
  if (!failure) return null;
  return (
    <Callout tone="bad" title={printableLines(failure.message)}>
      <Prose text={failure.hint} />
    </Callout>
  );
}

export function Notes({ notes = [] }: { notes?: readonly string[] }): VNode[] {
  return notes.map((note) => (
    <Callout key={note} tone="plain">
      <Prose text={note} />
    </Callout>
  ));
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }): VNode {
  return (
    <div class="empty">
      <h2>{title}</h2>
      {children}
    </div>
  );
}

interface ModalProps {
  title: string;
  wide?: boolean;
  onClose: () => void;
  children: ComponentChildren;
}

/** The browser's own dialog, which closes on Esc and gives the focus back. */
export function Modal({ title, wide, onClose, children }: ModalProps): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current!;
    element.showModal();
    return () => element.close();
  }, []);
  useLayoutEffect(() => keepFocusIn(dialog.current!), []);
  const onCancel = (event: Event): void => {
    event.preventDefault();
    onClose();
  };
  return (
    <dialog
      ref={dialog}
      class={wide ? "wide" : undefined}
      aria-label={title}
      tabIndex={-1}
      onCancel={onCancel}
      onKeyDown={(event) => onDialogKey(event.currentTarget, event)}
    >
      <header>
        <h2>{title}</h2>
        <IconButton icon="close" label="Close" onClick={onClose} />
      </header>
      {children}
    </dialog>
  );
}
