import os from "node:os";
import path from "node:path";
import { parse, type ParseError, printParseErrorCode } from "jsonc-parser";
import schema from "../../txedit.schema.json" with { type: "json" };
import { readOptionalText } from "../base/disk.ts";
import { asTxError, TxError } from "../base/error.ts";
import { LineIndex } from "../text/lines.ts";
import { SETTINGS_FILE } from "./root.ts";

/** txedit.schema.json describes each key and holds its default. */
export interface Settings {
  timeout: number;
  namespace: boolean;
  maxOutput: number;
  limits: { stagedBytes: number; stagedFiles: number };
  mergeBinding: "auto" | "es-git" | "nodegit";
  format: Record<string, string>;
  generatedFolders: string[];
  checkToolEdits: boolean;
  snapshot: { captureIgnored: string[]; maxFileBytes: number; maxFiles: number; maxBytes: number };
  gc: { keepSteps: number; keepDays: number; maxBytes: number; auto: boolean };
}

/** The part of JSON Schema that the settings use. A full validator would cost more than the rest of start-up. */
interface Rule {
  type: string;
  properties?: Record<string, Rule>;
  additionalProperties?: boolean | Rule;
  items?: Rule;
  enum?: string[];
  minimum?: number;
  default?: unknown;
}

function defaults(rule: Rule): unknown {
  if (!rule.properties) return rule.default;
  return Object.fromEntries(Object.entries(rule.properties).map(([key, inner]) => [key, defaults(inner)]));
}

function fits(rule: Rule, value: unknown): boolean {
  if (rule.type === "array") return Array.isArray(value) && value.every((item) => fits(rule.items!, item));
  if (rule.type === "object") return typeof value === "object" && value !== null && !Array.isArray(value);
  if (rule.enum) return rule.enum.includes(value as string);
  if (rule.minimum !== undefined && !((value as number) >= rule.minimum)) return false;
  return rule.type === "integer" ? Number.isInteger(value) : typeof value === rule.type;
}

function expectation(rule: Rule): string {
  if (rule.enum) return `one of ${rule.enum.join(", ")}`;
  if (rule.items) return `a list of ${rule.items.type}s`;
  const article = /^[io]/.test(rule.type) ? "an" : "a";
  return `${article} ${rule.type}${rule.minimum === undefined ? "" : ` of at least ${rule.minimum}`}`;
}

/** Checks `value` against its rule, and lays it over the settings `below`. `keys` is the way to it in `file`. */
function layer(rule: Rule, below: unknown, value: unknown, file: string, keys: string[]): unknown {
  if (!fits(rule, value))
    throw new TxError(
      "USAGE",
      `${file}: ${keys.join(".") || "the whole file"} must be ${expectation(rule)}`,
      "Correct that value, or remove it to use the default.",
    );
  if (rule.type !== "object") return value;
  const merged = { ...(below as Record<string, unknown>) };
  for (const [key, inner] of Object.entries(value as Record<string, unknown>)) {
    const innerRule =
      rule.properties && Object.hasOwn(rule.properties, key) ? rule.properties[key] : rule.additionalProperties;
    if (typeof innerRule !== "object") {
      const hint = `Remove it, or use one of: ${Object.keys(rule.properties ?? {}).join(", ")}.`;
      throw new TxError("USAGE", `${file}: unknown key "${[...keys, key].join(".")}"`, hint);
    }
    merged[key] = layer(innerRule, merged[key], inner, file, [...keys, key]);
  }
  return merged;
}

function readLayer(file: string): unknown {
  const text = readOptionalText(file)?.replace(/^\ufeff/, "");
  if (text === undefined) return {};
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (!errors[0]) return value === undefined ? {} : value;
  const { line, column } = new LineIndex(text).position(errors[0].offset);
  const message = `${file}:${line}:${column}: ${printParseErrorCode(errors[0].error)}`;
  throw new TxError("USAGE", message, "Correct the JSON there; comments and trailing commas are allowed.");
}

export function userSettingsFile(): string {
  const { TXEDIT_HOME, XDG_CONFIG_HOME, APPDATA } = process.env;
  const config = XDG_CONFIG_HOME || (process.platform === "win32" && APPDATA) || path.join(os.homedir(), ".config");
  return path.resolve(TXEDIT_HOME || path.join(config, "txedit"), SETTINGS_FILE);
}

export function defaultSettings(): Settings {
  return defaults(schema) as Settings;
}

/** The project's settings, over the user's own, over the defaults. A file that is at fault is left out. */
export function loadSettings(root: string): { settings: Settings; settingsError: TxError | undefined } {
  let settings = defaultSettings();
  let settingsError: TxError | undefined;
  for (const file of [userSettingsFile(), path.join(root, SETTINGS_FILE)]) {
    try {
      settings = layer(schema, settings, readLayer(file), file, []) as Settings;
    } catch (error) {
      settingsError ??= asTxError(error);
    }
  }
  return { settings, settingsError };
}

export function brokenSettingsNote({ message }: TxError): string {
  return `${message}; that file was left out of the settings, and edits are refused until it is mended`;
}
