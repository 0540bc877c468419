import path from "node:path";
import { disk, readOptionalText } from "../../base/disk.ts";
import { findOnPath } from "./launcher.ts";

const PACKAGE = "@anthropic-ai/claude-code";
const VERSION = /^\d+\.\d+\.\d+/;
/** Its own installer, Homebrew and version managers each name a file or a folder after the version. */
const VERSION_IN_PATH = /[\\/]claude(?:-code)?(?:@\w+)?[\\/](?:versions[\\/])?(\d+\.\d+\.\d+)(?:[\\/]|$)/;

function versionOfPackage(folder: string): string | undefined {
  try {
    const { name, version } = JSON.parse(readOptionalText(path.join(folder, "package.json")) ?? "{}");
    // The packages that hold its binaries are named after it, and share its version.
    return String(name).startsWith(PACKAGE) ? VERSION.exec(String(version))?.[0] : undefined;
  } catch {
    // A file that cannot be read leaves the version unknown, which is the safe answer.
    return undefined;
  }
}

/** Read from its files, since init runs no agent. */
function claudeCodeVersion(): string | undefined {
  const onPath = findOnPath("claude");
  if (onPath === undefined) return undefined;
  const program = disk.realpathSync(onPath);
  const folder = path.dirname(program);
  // On Windows npm writes a script beside node_modules, where elsewhere it makes a link into the package.
  const packages = [folder, path.dirname(folder), path.join(folder, "node_modules", PACKAGE)];
  return packages.map(versionOfPackage).find(Boolean) ?? VERSION_IN_PATH.exec(program)?.[1];
}

/** Undefined where there is no Claude Code on PATH, or its files do not tell. */
export function claudeCodeIsAtLeast(wanted: string): boolean | undefined {
  const version = claudeCodeVersion();
  return version === undefined ? undefined : version.localeCompare(wanted, "en", { numeric: true }) >= 0;
}
