import { EXIT } from "../base/error.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { paint } from "./cells.ts";
import { frame } from "./frame.ts";
import { press } from "./keys.ts";
import { Screen } from "./screen.ts";
import { Session } from "./session.ts";

const POLL_MS = 400;

/** Runs until the person quits or the signal aborts, and gives the exit code. A write that is under way ends first. */
export async function runTui(
  workspace: Workspace,
  { signal, usesColour }: { signal: AbortSignal; usesColour: boolean },
): Promise<number> {
  const session = await Session.open(workspace);
  const keys: string[] = [];
  let exitCode: number | undefined;
  let wake = (): void => {};
  const end = (code: number): void => {
    exitCode ??= code;
    wake();
  };
  const screen = new Screen({
    onKey(key) {
      if (key === "ctrl-c") return end(EXIT.interrupted);
      keys.push(key);
      wake();
    },
    onResize: () => wake(),
    onLost: () => end(EXIT.interrupted),
  });
  const isRunning = (): boolean => exitCode === undefined && !signal.aborted;
  const report = (error: unknown): void => session.report(error);
  try {
    while (isRunning()) {
      const key = keys.shift();
      if (key !== undefined)
        await press(session, key, Math.ceil(screen.size.height / 2), () => end(EXIT.done)).catch(report);
      if (keys.length > 0) continue;
      await session.refresh().catch(report);
      screen.draw(frame(session, screen.size).map((line) => paint(line, usesColour)));
      if (keys.length > 0 || !isRunning()) continue;
      await new Promise<void>((resolve) => {
        wake = resolve;
        setTimeout(resolve, POLL_MS);
      });
    }
    return exitCode ?? EXIT.interrupted;
  } finally {
    screen.close();
  }
}
