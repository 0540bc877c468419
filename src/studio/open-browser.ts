import { spawn } from "node:child_process";

const OPENERS: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ["open"],
  win32: ["rundll32", "url.dll,FileProtocolHandler"],
};

/** Asks the desktop to open an address. `onFailure` is told when it cannot. */
export function openBrowser(url: string, onFailure: () => void): void {
  const [program, ...args] = process.env.BROWSER ? [process.env.BROWSER] : (OPENERS[process.platform] ?? ["xdg-open"]);
  spawn(program!, [...args, url], { stdio: "ignore", detached: true })
    .on("error", onFailure)
    .on("exit", (code) => code && onFailure())
    .unref();
}
