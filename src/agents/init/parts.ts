import { isDeepStrictEqual } from "node:util";
import { disk } from "../../base/disk.ts";
import { packageFile } from "../../base/packages.ts";
import type { Agent, Part } from "./agents.ts";
import type { Blanks } from "./blanks.ts";
import { type JsonPath, JsonSettings } from "./json-settings.ts";
import { hookCommand, isOwnHook, type Launcher, launcherOfHook, shellCommand, shortestLauncher } from "./launcher.ts";
import { TomlServer } from "./toml-settings.ts";

/** One of an agent's files. Here and below, undefined text stands for no file. */
export interface SettingsFile {
  name: string;
  text: string | undefined;
  blanks: Blanks;
}

/** What one part does to the text of its file. */
interface Installer {
  install(file: SettingsFile, agent: Agent, launcher: Launcher): string | undefined;
  remove(file: SettingsFile, agent: Agent): string | undefined;
  /** The words that the installed part starts txedit with; undefined where it is not installed. */
  find(file: SettingsFile): string[] | undefined;
}

type Entry = Record<string, unknown>;

/** An entry that predates init: its file's text before and after, and the values that init replaced. */
interface FoundServer {
  before: string;
  after: string;
  replaced: Entry;
}

const SERVER: JsonPath = ["mcpServers", "txedit"];
/** Among a file's blanks: "" where init made the server's entry, and otherwise a `FoundServer` as JSON. */
const SERVER_ORIGIN = "origin of the server";
const CURSOR_HOOKS_VERSION = 1;

function skillText(): string {
  const manual = disk.readFileSync(packageFile("skill.md"), "utf8");
  const launcher = shortestLauncher();
  if (launcher.length === 1) return manual;
  return `${manual}\nWhere \`txedit\` is not on PATH, write this in its place: \`${shellCommand(launcher)}\`\n`;
}

const skill: Installer = {
  install: ({ text }) => (text?.replaceAll("\r\n", "\n") === skillText() ? text : skillText()),
  remove: () => undefined,
  find: ({ text }) => (text === undefined ? undefined : []),
};

const asJson = ({ name, text, blanks }: SettingsFile): JsonSettings => new JsonSettings(name, text, blanks);
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

function openServer(file: SettingsFile): Pick<TomlServer, "text" | "entry" | "set" | "remove"> {
  if (file.name.endsWith(".toml")) return new TomlServer(file.name, file.text, file.blanks);
  const json = asJson(file);
  const entry = json.get(SERVER) as Entry | undefined;
  return {
    entry,
    get text() {
      return json.text;
    },
    set(fields) {
      if (entry === undefined) json.add(SERVER, fields);
      else for (const [key, value] of Object.entries(fields)) json.add([...SERVER, key], value);
    },
    remove: () => json.remove(SERVER),
  };
}

/** An entry that exists keeps what the person added to it: its other keys, and the flags after `mcp`. */
const mcp: Installer = {
  install(file, agent, [command, ...rest]) {
    const server = openServer(file);
    const old = listOf(server.entry?.args);
    const flags = old.includes("mcp") ? old.slice(old.indexOf("mcp") + 1) : (agent.serverArguments ?? []);
    const wanted = { ...agent.serverFields?.(), ...server.entry, command, args: [...rest, "mcp", ...flags] };
    const changed = Object.entries(wanted).filter(([key, value]) => !isDeepStrictEqual(value, server.entry?.[key]));
    const found = server.entry;
    const replaced = Object.fromEntries(changed.map(([key]) => [key, found?.[key]]));
    if (!found) server.set({ command, args: wanted.args, ...agent.serverFields?.() });
    else if (changed.length > 0) server.set(Object.fromEntries(changed));
    if (!found) file.blanks.set(SERVER_ORIGIN, "");
    else if (file.blanks.get(SERVER_ORIGIN) === undefined)
      file.blanks.set(SERVER_ORIGIN, JSON.stringify({ before: file.text, after: server.text, replaced }));
    return server.text;
  },
  remove(file, agent) {
    const server = openServer(file);
    const origin = file.blanks.get(SERVER_ORIGIN);
    file.blanks.set(SERVER_ORIGIN, undefined);
    if (origin && server.entry) {
      const { before, after, replaced } = JSON.parse(origin) as FoundServer;
      if (file.text === after) return before;
      if (Object.keys(replaced).length > 0) server.set(replaced);
      return server.text;
    }
    // With no record, keys that init never writes show that a person wrote the entry.
    const written = { command: "", args: [], ...agent.serverFields?.() };
    if (origin !== undefined || Object.keys(server.entry ?? {}).every((key) => key in written)) server.remove();
    return server.text;
  },
  find(file) {
    const { entry } = openServer(file);
    const words = [entry?.command, ...listOf(entry?.args)].map(String);
    return entry && words.slice(0, Math.max(1, words.indexOf("mcp")));
  },
};

/** txedit's hooks under one event. `whole` is what to remove: the hook's group, unless it shares that with another. */
function ownHooks(json: JsonSettings, event: string): { at: JsonPath; whole: JsonPath; command: string }[] {
  return (listOf(json.get(["hooks", event])) as (Entry | null)[]).flatMap((group, index) => {
    const whole = ["hooks", event, index];
    if (isOwnHook(group?.command)) return [{ at: whole, whole, command: group.command }];
    const members = listOf(group?.hooks) as (Entry | null)[];
    return members.flatMap((hook, place) => {
      const at = [...whole, "hooks", place];
      return isOwnHook(hook?.command) ? [{ at, whole: members.length === 1 ? whole : at, command: hook.command }] : [];
    });
  });
}

const eventsIn = (json: JsonSettings): string[] => Object.keys(json.get(["hooks"]) ?? {});

const hooks: Installer = {
  install(file, agent, launcher) {
    const json = asJson(file);
    const { events, timeout, isFlat } = agent.hooks!;
    const command = hookCommand(launcher, agent.name);
    if (isFlat && json.get(["hooks"]) === undefined) {
      const hasVersion = json.get(["version"]) !== undefined;
      file.blanks.set("version", hasVersion ? "" : undefined);
      if (!hasVersion) json.add(["version"], CURSOR_HOOKS_VERSION);
    }
    for (const [event, matcher] of Object.entries(events)) {
      const [old] = ownHooks(json, event);
      const hook = isFlat ? { command, matcher, timeout } : { matcher, hooks: [{ type: "command", command, timeout }] };
      if (!old) json.add(["hooks", event, -1], hook);
      else if (old.command !== command) json.add([...old.at, "command"], command);
    }
    return json.text;
  },
  remove(file, agent) {
    const json = asJson(file);
    for (const event of eventsIn(json).reverse()) {
      for (let [old] = ownHooks(json, event); old; [old] = ownHooks(json, event)) json.remove(old.whole);
    }
    const holdsOnlyVersion = isDeepStrictEqual(Object.keys(json.get([]) ?? {}), ["version"]);
    const addedVersion = agent.hooks!.isFlat && file.blanks.get("version") === undefined;
    if (addedVersion && holdsOnlyVersion && json.text !== file.text) json.remove(["version"]);
    return json.text;
  },
  find(file) {
    const json = asJson(file);
    const [first] = eventsIn(json).flatMap((event) => ownHooks(json, event));
    return first && launcherOfHook(first.command);
  },
};

export const INSTALLERS: Record<Part, Installer> = { skill, mcp, hooks };
