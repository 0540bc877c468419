import { startDetached } from "../base/programs.ts";

const OPENERS: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ["open"],
  win32: ["rundll32", "url.dll,FileProtocolHandler"],
};

/** Asks the desktop to open an address. `onFailure` is told when it cannot. */
export function openBrowser(url: string, onFailure: () => void): void {
  const opener = process.env.BROWSER ? [process.env.BROWSER] : (OPENERS[process.platform] ?? ["xdg-open"]);
  startDetached([...opener, url], onFailure);
}
