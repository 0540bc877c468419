import { emitKeypressEvents, type Key } from "node:readline";
import {
  beginSynchronizedOutput,
  cursorHide,
  cursorShow,
  cursorTo,
  endSynchronizedOutput,
  enterAlternativeScreen,
  exitAlternativeScreen,
} from "ansi-escapes";

/** No wrapping, so that a misjudged width cannot scroll the screen; marked pastes, so that they are not keys. */
const ENTER = `${enterAlternativeScreen}${cursorHide}\x1b[?7l\x1b[?2004h`;
const LEAVE = `\x1b[m\x1b[?2004l\x1b[?7h${cursorShow}${exitAlternativeScreen}`;
/** How long a lone Esc might still be the start of a sequence. */
const ESCAPE_WAIT_MS = 40;

export interface ScreenEvents {
  /** A character, or a name such as "up", "pagedown", "shift-tab" or "ctrl-c". */
  onKey(key: string): void;
  onResize(): void;
  /** The terminal has gone. */
  onLost(): void;
}

function nameOf({ name, ctrl, shift, sequence = "" }: Key): string {
  if (/^[!-~]$/.test(sequence)) return sequence;
  if (ctrl) return `ctrl-${name}`;
  return shift ? `shift-${name}` : `${name}`;
}

/** The whole terminal, given back as it was however the process ends. */
export class Screen {
  #drawn: string[] = [];
  #isOpen = false;

  constructor({ onKey, onResize, onLost }: ScreenEvents) {
    let isPasting = false;
    const redraw = (): void => {
      this.#drawn = [];
      onResize();
    };
    emitKeypressEvents(process.stdin, { escapeCodeTimeout: ESCAPE_WAIT_MS } as never);
    process.stdin
      .on("end", onLost)
      .on("error", onLost)
      .on("keypress", (_text: string, key: Key) => {
        const name = nameOf(key);
        if (name.startsWith("paste-")) isPasting = name === "paste-start";
        else if (isPasting) return;
        else if (name === "ctrl-z" && process.platform !== "win32") this.#suspend(redraw);
        else if (name === "ctrl-l") redraw();
        else onKey(name);
      });
    process.stdout.on("resize", redraw).on("error", onLost);
    process.on("exit", () => this.close()).on("SIGQUIT", onLost);
    this.#open();
  }

  get size(): { width: number; height: number } {
    return { width: process.stdout.columns, height: process.stdout.rows };
  }

  /** Writes only the lines that differ from the last frame. */
  draw(lines: string[]): void {
    if (!this.#isOpen) return;
    const changed = lines.map((line, row) => (line === this.#drawn[row] ? "" : cursorTo(0, row) + line)).join("");
    this.#drawn = lines;
    if (changed) process.stdout.write(beginSynchronizedOutput + changed + endSynchronizedOutput);
  }

  close(): void {
    if (!this.#isOpen) return;
    this.#isOpen = false;
    process.stdout.write(LEAVE);
    process.stdin.setRawMode(false).pause();
  }

  #open(): void {
    this.#isOpen = true;
    process.stdin.setRawMode(true).resume();
    process.stdout.write(ENTER);
  }

  /** The signal goes to the whole job, as the terminal's own would, and the call returns when the job is continued. */
  #suspend(redraw: () => void): void {
    this.close();
    process.kill(0, "SIGTSTP");
    this.#open();
    redraw();
  }
}
