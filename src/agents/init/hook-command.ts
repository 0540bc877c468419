// The shell command of a hook. It may be committed, so it must do no harm on a machine that lacks txedit: Copilot CLI
// refuses a tool when a hook exits with anything but 0, and Gemini CLI shows the person whatever a hook prints.
import { type Launcher, launcherOfCommand, shellCommand } from "./launcher.ts";

/**
 * Each guard silences the shell and makes it exit with 0. A guard goes first, since Cursor appends the event to the
 * command as a here-document.
 */
const GUARDS = {
  /** For sh, bash and zsh. */
  posix: "exec 2>/dev/null; trap 'exit 0' EXIT; ",
  /** sh runs what is inside `${sh-…}`, which PowerShell takes for an unset variable. Only PowerShell knows `Trap`. */
  portable: '${sh-eval exec 2>/dev/null; trap \\"exit 0\\" EXIT}; Trap {exit 0}; ',
};
/** PowerShell's `Trap` misses a Node that starts and finds no script. */
const WINDOWS_ENDING = "; exit 0";
const ALL_TOOLS = "--all-tools";
const OWN_HOOK = /(?:^|[\s"'/\\])txedit(?:\.cjs|\.cmd)?["']?\s+hook\s/;
const HOOK_WORDS = /^(?<variables>(?:\w+=(?:'[^']*'|"[^"]*"|\S)*\s+)*)(?<start>.*)\shook\s+\S*(?<flags>.*)$/s;
/** The first release ended Gemini CLI's command with the second of these. */
const OWN_ENDING = /(?:; exit 0| \|\| exit 1)$/;

export type Guard = keyof typeof GUARDS;

export interface HookCommand {
  launcher: Launcher;
  /** The first release did not say so, and listed only the tools that it knew. */
  reportsAllTools: boolean;
  /** What a person put before and after the command, such as `TXEDIT_HOME=x ` and ` -C app`. */
  variables: string;
  flags: string;
}

export function plainHookCommand(launcher: Launcher, agent: string): string {
  return `${shellCommand(launcher)} hook ${agent} ${ALL_TOOLS}`;
}

export function hookCommand(launcher: Launcher, agent: string, guard: Guard, old?: HookCommand): string {
  const command = (old?.variables ?? "") + plainHookCommand(launcher, agent) + (old?.flags ?? "");
  if (process.platform !== "win32") return GUARDS[guard] + command;
  return guard === "portable" ? GUARDS.portable + command + WINDOWS_ENDING : command;
}

/** Undefined for a command that is not txedit's hook. */
export function readHookCommand(command: unknown): HookCommand | undefined {
  if (typeof command !== "string" || !OWN_HOOK.test(command)) return undefined;
  const guard = Object.values(GUARDS).find((text) => command.startsWith(text)) ?? "";
  const words = HOOK_WORDS.exec(command.slice(guard.length).replace(OWN_ENDING, ""))?.groups;
  const launcher = words && launcherOfCommand(words.start!);
  if (!launcher) return undefined;
  const flags = words.flags!.replace(` ${ALL_TOOLS}`, "");
  return { launcher, reportsAllTools: flags !== words.flags, variables: words.variables!, flags };
}
