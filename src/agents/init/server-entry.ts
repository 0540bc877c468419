import { isDeepStrictEqual } from "node:util";
import { asJson, type Entry, type Installer, listOf, type SettingsFile } from "./installer.ts";
import { asLauncher, BARE_LAUNCHER, type Launcher } from "./launcher.ts";
import { TomlServer } from "./toml-settings.ts";

/** How an agent writes an MCP server's entry. */
export interface ServerFormat {
  /** The key above the servers' names, where it is not `mcpServers`. */
  key?: string;
  /** The file may list its servers at the top, and a `key` added beside them would hide them. */
  mayBeBare?: boolean;
  /** The program and its arguments are one list, under `command`. */
  isOneList?: boolean;
  /** What follows `txedit mcp --text` in a new entry. */
  flags?: string[];
  /** The entry's keys besides the command. */
  fields?: Entry;
}

/** An entry that predates init: its file's text before and after, and the values that init replaced. */
interface FoundServer {
  before: string;
  after: string;
  replaced: Entry;
}

type Server = Pick<TomlServer, "text" | "entry" | "set" | "remove">;

/** Among a file's blanks: "" where init made the server's entry, and otherwise a `FoundServer` as JSON. */
const ORIGIN = "origin of the server";
/** Claude Code and Codex show the model the structured result where there is one, and it is far longer than the text. */
const TEXT_FLAG = "--text";

function isServer(value: unknown): boolean {
  return typeof value === "object" && value !== null && ("command" in value || "url" in value);
}

function openServer(file: SettingsFile, { key = "mcpServers", mayBeBare }: ServerFormat): Server {
  if (file.name.endsWith(".toml")) return new TomlServer(file.name, file.text, file.blanks);
  const json = asJson(file);
  const isBare = mayBeBare && json.get([key]) === undefined && Object.values(json.get([]) ?? {}).some(isServer);
  const at = isBare ? ["txedit"] : [key, "txedit"];
  const entry = json.get(at) as Entry | undefined;
  return {
    entry,
    get text() {
      return json.text;
    },
    set(fields) {
      if (entry === undefined) json.add(at, fields);
      else for (const [name, value] of Object.entries(fields)) json.add([...at, name], value);
    },
    remove: () => json.remove(at),
  };
}

function wordsOf(entry: Entry): string[] {
  return [entry.command, listOf(entry.args)].flat().map(String);
}

function commandFields([command, ...args]: readonly string[], { isOneList }: ServerFormat): Entry {
  return isOneList ? { command: [command, ...args] } : { command, args };
}

/** An entry that exists keeps what the person added to it: its other keys, and the flags after `mcp`. */
function wantedEntry(found: Entry | undefined, launcher: Launcher, format: ServerFormat): Entry {
  const old = found ? wordsOf(found) : [];
  const flags = old.includes("mcp") ? old.slice(old.indexOf("mcp") + 1) : (format.flags ?? []);
  const added = flags.includes(TEXT_FLAG) ? [] : [TEXT_FLAG];
  const command = commandFields([...launcher, "mcp", ...added, ...flags], format);
  return found ? { ...format.fields, ...found, ...command } : { ...command, ...format.fields };
}

/** With no record of an entry, keys that init never writes show that a person wrote it. */
function hasOnlyOwnKeys(entry: Entry, format: ServerFormat): boolean {
  const written = wantedEntry(undefined, BARE_LAUNCHER, format);
  return Object.keys(entry).every((key) => key in written);
}

/** However often init runs, --remove goes back to what the person wrote. */
function recordOrigin(file: SettingsFile, latest: FoundServer): void {
  const origin = file.blanks.get(ORIGIN);
  if (origin === "") return;
  const first = origin === undefined ? latest : (JSON.parse(origin) as FoundServer);
  const after = first.after === latest.before ? latest.after : first.after;
  const replaced = { ...latest.replaced, ...first.replaced };
  file.blanks.set(ORIGIN, JSON.stringify({ before: first.before, after, replaced }));
}

function install(file: SettingsFile, launcher: Launcher, format: ServerFormat): string | undefined {
  const server = openServer(file, format);
  const found = server.entry;
  const wanted = wantedEntry(found, launcher, format);
  if (!found) {
    server.set(wanted);
    file.blanks.set(ORIGIN, "");
    return server.text;
  }
  const isFromEarlierInit = file.isUpgrade && file.blanks.get(ORIGIN) === undefined && hasOnlyOwnKeys(found, format);
  if (isFromEarlierInit) file.blanks.set(ORIGIN, "");
  const changed = Object.entries(wanted).filter(([key, value]) => !isDeepStrictEqual(value, found[key]));
  if (changed.length > 0) server.set(Object.fromEntries(changed));
  const replaced = Object.fromEntries(changed.map(([key]) => [key, found[key]]));
  recordOrigin(file, { before: file.text!, after: server.text!, replaced });
  return server.text;
}

function remove(file: SettingsFile, format: ServerFormat): string | undefined {
  const server = openServer(file, format);
  const origin = file.blanks.get(ORIGIN);
  file.blanks.set(ORIGIN, undefined);
  if (origin && server.entry) {
    const { before, after, replaced } = JSON.parse(origin) as FoundServer;
    if (file.text === after) return before;
    if (Object.keys(replaced).length > 0) server.set(replaced);
    return server.text;
  }
  if (origin !== undefined || hasOnlyOwnKeys(server.entry ?? {}, format)) server.remove();
  return server.text;
}

function find(file: SettingsFile, format: ServerFormat): Launcher | undefined {
  const { entry } = openServer(file, format);
  if (!entry) return undefined;
  const words = wordsOf(entry);
  return asLauncher(words.slice(0, Math.max(1, words.indexOf("mcp"))));
}

export function serverEntry(format: ServerFormat = {}): Installer {
  return {
    part: "mcp",
    install: (file, launcher) => install(file, launcher, format),
    remove: (file) => remove(file, format),
    find: (file) => find(file, format),
  };
}
