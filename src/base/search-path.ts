import { constants } from "node:fs";
import path from "node:path";
import { disk } from "./disk.ts";

/** What a lookup depends on, so that a test can stand in for another system. */
export interface System {
  platform: NodeJS.Platform;
  env: NodeJS.ProcessEnv;
  /** The real path of a file that may be run. */
  resolveProgram(file: string): string | undefined;
}

export const THIS_SYSTEM: System = {
  platform: process.platform,
  get env() {
    return process.env;
  },
  resolveProgram(file) {
    try {
      if (!disk.statSync(file, { throwIfNoEntry: false })?.isFile()) return undefined;
      disk.accessSync(file, constants.X_OK);
      return disk.realpathSync(file);
    } catch {
      return undefined;
    }
  },
};

/** PATHEXT also lists kinds of script that only a file association can open. */
const WINDOWS_PROGRAM = /\.(com|exe|bat|cmd)$/i;
const MACOS_PYTHON_STUB = "/usr/bin/python3";
const MACOS_DEVELOPER_FOLDERS = [
  "/var/db/xcode_select_link",
  "/Applications/Xcode.app/Contents/Developer",
  "/Library/Developer/CommandLineTools",
];

function fileNames(name: string, { platform, env }: System): string[] {
  if (platform !== "win32" || WINDOWS_PROGRAM.test(name)) return [name];
  const endings = (env.PATHEXT || ".COM;.EXE;.BAT;.CMD").toLowerCase().split(";");
  return endings.filter((ending) => WINDOWS_PROGRAM.test(ending)).map((ending) => name + ending);
}

/** The stub opens an installer where the developer tools are missing, so their own Python takes its place. */
function withoutStub(file: string, system: System): string[] {
  if (system.platform !== "darwin" || system.resolveProgram(file) !== MACOS_PYTHON_STUB) return [file];
  const pythons = MACOS_DEVELOPER_FOLDERS.map((folder) => folder + MACOS_PYTHON_STUB);
  return pythons.filter((python) => system.resolveProgram(python)).slice(0, 1);
}

/** Every program that a name or an absolute path can mean, in the order of PATH. */
export function programsNamed(name: string, system = THIS_SYSTEM): string[] {
  const paths = system.platform === "win32" ? path.win32 : path.posix;
  const entries = (system.env.PATH ?? "").split(paths.delimiter).map((entry) => entry.replace(/^"(.*)"$/, "$1"));
  // A relative entry would run a file of the project.
  const folders = entries.filter((entry) => paths.isAbsolute(entry));
  const places = paths.isAbsolute(name) ? [name] : folders.map((folder) => paths.join(folder, name));
  return [...new Set(places)]
    .flatMap((place) => fileNames(place, system))
    .filter((file) => system.resolveProgram(file))
    .flatMap((file) => withoutStub(file, system));
}
