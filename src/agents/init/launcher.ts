import path from "node:path";
import { disk } from "../../base/disk.ts";
import { entryFile } from "../../base/packages.ts";
import { programsNamed } from "../../base/search-path.ts";
import { shellWord } from "../../base/wording.ts";

/** The words that start this txedit. */
export type Launcher = readonly [program: string, ...rest: string[]];

const IS_WINDOWS = process.platform === "win32";
const OWN_HOOK = /(?:^|[\s"'/\\])txedit(?:\.cjs|\.cmd)?["']?\s+hook\s/;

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
  return isLinkTo(findOnPath("txedit"), entryFile("txedit")) ? ["txedit"] : absoluteLauncher();
}

export function shellCommand(launcher: Launcher): string {
  // cmd, PowerShell and Git Bash agree only on a bare program and double-quoted arguments.
  return IS_WINDOWS ? `node "${entryFile("txedit").replaceAll("\\", "/")}"` : launcher.map(shellWord).join(" ");
}

/** Gemini CLI takes a shell's 127 for a refusal, so without the `exit 1` an uninstalled txedit would block every prompt. */
export function hookCommand(launcher: Launcher, agent: string): string {
  return `${shellCommand(launcher)} hook ${agent}${agent === "gemini" && !IS_WINDOWS ? " || exit 1" : ""}`;
}

export function isOwnHook(command: unknown): command is string {
  return typeof command === "string" && OWN_HOOK.test(command);
}

/** The words before `hook` in a command that hookCommand wrote. */
export function launcherOfHook(command: string): string[] {
  const words =
    command.slice(0, command.search(/\shook\s(?!.*\shook\s)/)).match(/(?:'[^']*'|"[^"]*"|\\.|[^\s'"\\])+/g) ?? [];
  return words.map((word) => word.replace(/'([^']*)'|"([^"]*)"|\\(.)/g, "$1$2$3"));
}

/** The program or script of a launcher that is no longer there. */
export function missingFrom([program, ...rest]: readonly string[]): string | undefined {
  if (program !== undefined && /^[\w.-]+$/.test(program) && findOnPath(program) === undefined) return program;
  return [program ?? "", ...rest].find((word) => path.isAbsolute(word) && !disk.existsSync(word));
}
