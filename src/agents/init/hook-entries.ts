import { isDeepStrictEqual } from "node:util";
import { type Guard, type HookCommand, hookCommand, plainHookCommand, readHookCommand } from "./hook-command.ts";
import { asJson, type Entry, type Installer, listOf, type SettingsFile } from "./installer.ts";
import type { JsonPath, JsonSettings } from "./json-settings.ts";
import type { Launcher } from "./launcher.ts";

export interface HookEvent {
  /** The tools that it is limited to. */
  matcher?: string;
  /** In the agent's own unit, where it is not the format's. */
  timeout?: number;
  /** "keep" adds no hook, and refreshes one that is there. "remove" takes it out. */
  action?: "add" | "keep" | "remove";
}

/** How an agent's settings list hooks. */
export interface HookFormat {
  /** The word after `txedit hook`. */
  agent: string;
  guard: Guard;
  events: Record<string, HookEvent>;
  /** In the agent's own unit. */
  timeout: number;
  /** Where hooks are listed directly, in a file with a version, this gives one. Others are grouped under a matcher. */
  flatHook?(command: string, timeout: number, matcher: string | undefined): Entry;
  /** The key of the command that runs on Windows instead. */
  windowsKey?: string;
}

interface OwnHook {
  at: JsonPath;
  /** The hook's group, which holds its matcher. A flat hook is its own group. */
  group: JsonPath;
  isAlone: boolean;
  command: HookCommand;
}

const FLAT_FILE_VERSION = 1;

function ownHooks(json: JsonSettings, event: string): OwnHook[] {
  return (listOf(json.get(["hooks", event])) as (Entry | null)[]).flatMap((entry, index) => {
    const group = ["hooks", event, index];
    const flat = readHookCommand(entry?.command);
    if (flat) return [{ at: group, group, isAlone: true, command: flat }];
    const members = listOf(entry?.hooks) as (Entry | null)[];
    return members.flatMap((hook, place) => {
      const command = readHookCommand(hook?.command);
      return command ? [{ at: [...group, "hooks", place], group, isAlone: members.length === 1, command }] : [];
    });
  });
}

function eventsIn(json: JsonSettings): string[] {
  return Object.keys(json.get(["hooks"]) ?? {});
}

function removeHooks(json: JsonSettings, event: string): void {
  for (const { at, group, isAlone } of ownHooks(json, event).toReversed()) {
    const isLastMember = isAlone || listOf(json.get([...group, "hooks"])).length === 1;
    json.remove(isLastMember ? group : at);
  }
}

/** Undefined removes the key. */
function setKey(json: JsonSettings, at: JsonPath, value: unknown): void {
  if (value === undefined) json.remove(at);
  else if (json.get(at) !== value) json.add(at, value);
}

function commandFields(launcher: Launcher, format: HookFormat, old?: HookCommand): Entry & { command: string } {
  const command = hookCommand(launcher, format.agent, format.guard, old);
  const worksOnWindows = launcher.length === 1;
  if (format.windowsKey === undefined || !worksOnWindows) return { command };
  return { command, [format.windowsKey]: plainHookCommand(launcher, format.agent) };
}

function addHook(json: JsonSettings, event: string, launcher: Launcher, format: HookFormat): void {
  const { matcher, timeout = format.timeout } = format.events[event]!;
  const fields = commandFields(launcher, format);
  const flat = format.flatHook?.(fields.command, timeout, matcher);
  json.add(["hooks", event, -1], flat ?? { matcher, hooks: [{ type: "command", ...fields, timeout }] });
}

/** A hook that shares its group moves to a new one, since the matcher is its neighbours' too. */
function setMatcher(json: JsonSettings, event: string, { at, group, isAlone }: OwnHook, matcher?: string): void {
  if (isAlone) return setKey(json, [...group, "matcher"], matcher);
  if (json.get([...group, "matcher"]) === matcher) return;
  json.add(["hooks", event, -1], { matcher, hooks: [json.get(at)] });
  json.remove(at);
}

/** The hook keeps what the person gave it, such as a timeout. Only a matcher that --all-tools would belie is replaced. */
function refreshHook(json: JsonSettings, event: string, old: OwnHook, launcher: Launcher, format: HookFormat): void {
  for (const [key, value] of Object.entries(commandFields(launcher, format, old.command)))
    setKey(json, [...old.at, key], value);
  const wanted = format.events[event];
  if (wanted && !old.command.reportsAllTools) setMatcher(json, event, old, wanted.matcher);
}

function addVersion(json: JsonSettings, { blanks }: SettingsFile): void {
  const hasVersion = json.get(["version"]) !== undefined;
  blanks.set("version", hasVersion ? "" : undefined);
  if (!hasVersion) json.add(["version"], FLAT_FILE_VERSION);
}

function install(file: SettingsFile, launcher: Launcher, format: HookFormat): string | undefined {
  const json = asJson(file);
  if (format.flatHook && json.get(["hooks"]) === undefined) addVersion(json, file);
  for (const event of eventsIn(json)) {
    const [old] = ownHooks(json, event);
    if (old) refreshHook(json, event, old, launcher, format);
  }
  for (const [event, { action = "add" }] of Object.entries(format.events)) {
    if (action === "remove") removeHooks(json, event);
    else if (action === "add" && ownHooks(json, event).length === 0) addHook(json, event, launcher, format);
  }
  return json.text;
}

function remove(file: SettingsFile, format: HookFormat): string | undefined {
  const json = asJson(file);
  for (const event of eventsIn(json).toReversed()) removeHooks(json, event);
  const holdsOnlyVersion = isDeepStrictEqual(Object.keys(json.get([]) ?? {}), ["version"]);
  const addedVersion = format.flatHook !== undefined && file.blanks.get("version") === undefined;
  if (addedVersion && holdsOnlyVersion && json.text !== file.text) json.remove(["version"]);
  return json.text;
}

function find(file: SettingsFile): Launcher | undefined {
  const json = asJson(file);
  const [first] = eventsIn(json).flatMap((event) => ownHooks(json, event));
  return first?.command.launcher;
}

export function hookEntries(format: HookFormat): Installer {
  return {
    part: "hooks",
    install: (file, launcher) => install(file, launcher, format),
    remove: (file) => remove(file, format),
    find,
  };
}
