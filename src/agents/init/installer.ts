import type { Blanks } from "./blanks.ts";
import { JsonSettings } from "./json-settings.ts";
import type { Launcher } from "./launcher.ts";

export const PARTS = ["skill", "mcp", "hooks"] as const;

export type Part = (typeof PARTS)[number];
export type Entry = Record<string, unknown>;

/** One of an agent's files. Here and below, undefined text stands for no file. */
export interface SettingsFile {
  name: string;
  text: string | undefined;
  blanks: Blanks;
  /** The agent has txedit's hooks already, so init has run, though perhaps on a teammate's machine. */
  isUpgrade?: boolean;
}

/** What one part does to the text of its file. */
export interface Installer {
  part: Part;
  /** Gives the same text back where the part is up to date. */
  install(file: SettingsFile, launcher: Launcher): string | undefined;
  remove(file: SettingsFile): string | undefined;
  /** The words that the installed part starts txedit with; undefined where it is not installed. */
  find(file: SettingsFile): Launcher | undefined;
}

export function asJson({ name, text, blanks }: SettingsFile): JsonSettings {
  return new JsonSettings(name, text, blanks);
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** For a file that is all txedit's. git may have given it CRLF line endings, which are no reason to write it again. */
export function wholeFile({ text }: SettingsFile, wanted: string): string {
  return text?.replaceAll("\r\n", "\n") === wanted ? text : wanted;
}
