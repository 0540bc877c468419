import { disk } from "../../base/disk.ts";
import { TxError } from "../../base/error.ts";
import { packageFile } from "../../base/packages.ts";
import { type Installer, type SettingsFile, wholeFile } from "./installer.ts";
import { asLauncher, type Launcher } from "./launcher.ts";

const HEADING = "// `txedit init` writes this file, and replaces it. Where txedit is not installed, it does nothing.";
/** A formatter may have spread the list over several lines. */
const LAUNCHER_LIST = /^const LAUNCHER = \[(.*?)\];?\r?$/ms;
const STRING = /"(?:[^"\\]|\\.)*"/g;

function pluginText(launcher: Launcher): string {
  const code = disk.readFileSync(packageFile("dist", "opencode-plugin.mjs"), "utf8");
  return `${HEADING}\nconst LAUNCHER = ${JSON.stringify(launcher)};\n\n${code}`;
}

function isOwn({ text }: SettingsFile): boolean {
  return text !== undefined && text.startsWith(HEADING);
}

/** opencode's hooks are a plugin. A file of the same name that a person wrote is never replaced or removed. */
export const OPENCODE_PLUGIN: Installer = {
  part: "hooks",
  install(file, launcher) {
    if (file.text === undefined || isOwn(file)) return wholeFile(file, pluginText(launcher));
    const hint = "Give that file another name, or leave the hooks out with --only skill,mcp.";
    throw new TxError("EXISTS", `${file.name} is not the plugin that init writes; nothing was written`, hint);
  },
  remove: (file) => (isOwn(file) ? undefined : file.text),
  find(file) {
    if (!isOwn(file)) return undefined;
    const words = LAUNCHER_LIST.exec(file.text!)?.[1]?.match(STRING) ?? [];
    return asLauncher(words.map((word) => JSON.parse(word) as string));
  },
};
