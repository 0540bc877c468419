// Where the agents keep a person's settings.
import os from "node:os";
import path from "node:path";
import { disk } from "../../base/disk.ts";
import { type System, THIS_SYSTEM } from "../../base/search-path.ts";

type Platform = Pick<System, "platform" | "env">;

export function home(...segments: string[]): string {
  return path.join(os.homedir(), ...segments);
}

/** The folder that an agent's variable names, and otherwise its usual one in the home folder. */
export function folderFrom(variable: string, ...usual: string[]): string {
  const named = process.env[variable]?.replace(/^~(?=$|[\\/])/, () => home());
  return path.resolve(named || home(...usual));
}

export function applicationFolder(name: string, { platform, env }: Platform = THIS_SYSTEM): string {
  if (platform === "darwin") return home("Library", "Application Support", name);
  if (platform === "win32") return path.join(env.APPDATA || home("AppData", "Roaming"), name);
  return path.join(env.XDG_CONFIG_HOME || home(".config"), name);
}

/** Windows gives a packaged application its own copy of the roaming folder, which hides the usual one. */
export function claudeDesktopFolder(system: Platform = THIS_SYSTEM): string {
  const packages = path.join(system.env.LOCALAPPDATA || home("AppData", "Local"), "Packages");
  const names = system.platform === "win32" && disk.existsSync(packages) ? disk.readdirSync(packages) : [];
  const packaged = names
    .filter((name) => name.startsWith("Claude_"))
    .map((name) => path.join(packages, name, "LocalCache", "Roaming", "Claude"));
  return packaged.find((folder) => disk.existsSync(folder)) ?? applicationFolder("Claude", system);
}
