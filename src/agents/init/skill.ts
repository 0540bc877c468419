import { disk } from "../../base/disk.ts";
import { packageFile } from "../../base/packages.ts";
import { type Installer, wholeFile } from "./installer.ts";
import { BARE_LAUNCHER, type Launcher, launcherOfCommand, shellCommand } from "./launcher.ts";

const OFF_PATH = "Where `txedit` is not on PATH, write this in its place: ";

function skillText(launcher: Launcher): string {
  const manual = disk.readFileSync(packageFile("skill.md"), "utf8");
  return launcher.length === 1 ? manual : `${manual}\n${OFF_PATH}\`${shellCommand(launcher)}\`\n`;
}

export const SKILL: Installer = {
  part: "skill",
  install: (file, launcher) => wholeFile(file, skillText(launcher)),
  remove: () => undefined,
  find({ text }) {
    if (text === undefined) return undefined;
    const quoted = text.split(OFF_PATH)[1]?.trim();
    return (quoted && launcherOfCommand(quoted.slice(1, -1))) || BARE_LAUNCHER;
  },
};
