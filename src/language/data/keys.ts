import { TxError } from "../../base/error.ts";
import { printable } from "../../base/wording.ts";
import type { Stage } from "../../stage/stage.ts";
import { languageOf } from "../registry.ts";
import type { DataNode, Format } from "./document.ts";
import { jsonFormat } from "./json-keys.ts";
import { type Key, keyText, parseKey } from "./key-path.ts";
import { KeyedText } from "./keyed-text.ts";
import { nearestKeys, resolved, type Trail } from "./lookup.ts";
import { tomlFormat } from "./toml-keys.ts";
import { fromScript, toScript, type Value } from "./value.ts";
import { yamlFormat } from "./yaml-keys.ts";

export type { Key } from "./key-path.ts";

/** By the name of a language's checker. */
const FORMATS: Record<string, Format> = { json: jsonFormat, yaml: yamlFormat, toml: tomlFormat };
/** From this likeness on, a new key may well be a misspelling of an old one. */
const VERY_ALIKE = 0.7;

function open(stage: Stage, input: string): KeyedText {
  const opened = stage.open(input);
  const format = FORMATS[languageOf(opened.path)?.checker ?? ""];
  if (format) return new KeyedText(format, opened);
  const message = `${printable(opened.path)} is not JSON, YAML or TOML by its name, so it has no keys`;
  throw new TxError("SCRIPT", message, "Change it as text, with an edit.");
}

function save(stage: Stage, input: string, file: KeyedText): void {
  stage.overlay.atomically(() => {
    for (const splices of file.edits) stage.splice(stage.open(input), splices);
  });
  for (const note of file.notes) stage.note(note);
}

/** `editor.fontSize` would make an object `editor`, where "editor.fontSize" was surely meant. */
function assertNotUnquoted(path: string, { node, found, missing }: Trail): void {
  const names = new Set(resolved(node).members.map(({ key }) => key));
  for (let length = 2; length <= missing.length; length++) {
    const joined = missing.slice(0, length).join(".");
    if (!names.has(joined)) continue;
    const meant = keyText([...found, joined, ...missing.slice(length)]);
    const message = `${printable(path)} has no key ${keyText([...found, missing[0]!])}, but it has ${meant}`;
    throw new TxError("AMBIGUOUS", message, `Write the key with its quotes; in a shell, '${meant}'.`);
  }
}

/** The old key that a new one may have been meant for. */
function lookalike({ node, missing: [name, ...below] }: Trail): string | undefined {
  if (typeof name !== "string" || node.kind !== "object") return undefined;
  const near = nearestKeys(node, name);
  const dotted = below.length > 0 ? near.find(({ key }) => key.startsWith(`${name}.`)) : undefined;
  return (dotted ?? near.find(({ score }) => score >= VERY_ALIKE))?.key;
}

function set(stage: Stage, path: string, key: Key, valueFor: (old: DataNode | undefined) => Value): void {
  const keys = parseKey(key);
  const file = open(stage, path);
  const trail = file.lookup.follow(keys);
  if (typeof key === "string") assertNotUnquoted(path, trail);
  file.set(keys, valueFor(trail.missing.length === 0 ? resolved(trail.node) : undefined));
  save(stage, path, file);
  const alike = lookalike(trail);
  if (alike === undefined && trail.missing.length < 2) return;
  const made = keyText([...trail.found, trail.missing[0]!]);
  const beside = alike === undefined ? "" : `, beside the similar ${keyText([alike])}`;
  stage.note(`${printable(path)}: ${made} is a new key${beside}`);
}

function jsonOrString(text: string): Value {
  try {
    JSON.parse(text);
  } catch {
    return text;
  }
  return new KeyedText(jsonFormat, { path: "the value", text }).get([]);
}

export function getKey(stage: Stage, path: string, key: Key): unknown {
  return toScript(open(stage, path).get(parseKey(key)));
}

export function setKey(stage: Stage, path: string, key: Key, value: unknown): void {
  set(stage, path, key, () => fromScript(value));
}

/** For a VALUE that was typed. It stays a string where the old value is one, and otherwise is JSON if it parses. */
export function setKeyFromText(stage: Stage, path: string, key: Key, text: string): void {
  set(stage, path, key, (old) => {
    const isBoolean = old?.isOldBoolean && (text === "true" || text === "false");
    return typeof old?.value === "string" && !isBoolean ? text : jsonOrString(text);
  });
}

export function unsetKey(stage: Stage, path: string, key: Key): void {
  const file = open(stage, path);
  file.unset(parseKey(key));
  save(stage, path, file);
}
