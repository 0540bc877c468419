import path from "node:path";
import { disk } from "../../base/disk.ts";
import { entryFile } from "../../base/packages.ts";
import { programsNamed } from "../../base/search-path.ts";
import { shellWord } from "../../base/wording.ts";

/** The words that start this txedit. */
export type Launcher = readonly [program: string, ...rest: string[]];

export const BARE_LAUNCHER: Launcher = ["txedit"];

const SHELL_WORD = /(?:'[^']*'|"[^"]*"|\\.|[^\s'"\\])+/g;
const QUOTED_PIECE = /'([^']*)'|"([^"]*)"|\\(.)/g;

/** npm and npx put node_modules/.bin on PATH only while they run, so an agent would not find a program there. */
export function findOnPath(program: string): string | undefined {
  return programsNamed(program).find((file) => !/node_modules[\\/]\.bin/.test(file));
}

function isLinkTo(file: string | undefined, target: string): file is string {
  return file !== undefined && disk.realpathSync(file) === disk.realpathSync(target);
}

/** Works whatever PATH holds. A link to Node, such as Homebrew's, outlives an upgrade that its target does not. */
export function absoluteLauncher(): Launcher {
  const linked = findOnPath("node");
  const isLasting = isLinkTo(linked, process.execPath) && !linked.includes("fnm_multishells");
  return [isLasting ? linked : process.execPath, entryFile("txedit")];
}

/** The bare name where that starts this very copy, so that a project's settings can be shared. */
export function shortestLauncher(): Launcher {
  return isLinkTo(findOnPath("txedit"), entryFile("txedit")) ? BARE_LAUNCHER : absoluteLauncher();
}

export function asLauncher([program, ...rest]: readonly string[]): Launcher | undefined {
  return program === undefined ? undefined : [program, ...rest];
}

export function shellCommand(launcher: Launcher): string {
  if (process.platform !== "win32") return launcher.map(shellWord).join(" ");
  // cmd, PowerShell and Git Bash agree only on a bare program and double-quoted arguments.
  const [program, script] = launcher;
  return script === undefined ? program : `node "${script.replaceAll("\\", "/")}"`;
}

/** The reverse of `shellCommand`. */
export function launcherOfCommand(command: string): Launcher | undefined {
  const words = command.match(SHELL_WORD) ?? [];
  return asLauncher(words.map((word) => word.replace(QUOTED_PIECE, "$1$2$3")));
}

/** The program or script of a launcher that is no longer there. */
export function missingFrom(launcher: Launcher): string | undefined {
  const [program] = launcher;
  if (/^[\w.-]+$/.test(program) && findOnPath(program) === undefined) return program;
  return launcher.find((word) => path.isAbsolute(word) && !disk.existsSync(word));
}
