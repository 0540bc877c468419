import { fileURLToPath } from "node:url";

/** A folder as an editor names it: by a file: URL, or on Windows by such a URL's path, as in /c:/Users/me. */
export function nativePath(named: string, platform = process.platform): string {
  if (named.startsWith("file:")) return fileURLToPath(named, { windows: platform === "win32" });
  return platform === "win32" ? named.replace(/^\/(?=[a-z]:)/i, "") : named;
}
