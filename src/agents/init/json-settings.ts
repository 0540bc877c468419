import { TxError } from "../../base/error.ts";
import type { DataNode, Format } from "../../language/data/document.ts";
import { jsonFormat } from "../../language/data/json-keys.ts";
import type { KeyPath } from "../../language/data/key-path.ts";
import { KeyedText } from "../../language/data/keyed-text.ts";
import { fromScript, toScript } from "../../language/data/value.ts";
import type { Blanks } from "./blanks.ts";

export type JsonPath = KeyPath;

const HINT = "Mend that file and run the command again, or choose other agents with --agent.";

const keyOf = (keys: JsonPath): string => `/${keys.join("/")}`;

function unreadableSettings(message: string): TxError {
  return new TxError("SYNTAX", `${message}; nothing was written`, HINT);
}

/** Of two equal keys the last counts, as it does for the agent. */
export function openSettings(format: Format, path: string, text = ""): KeyedText {
  try {
    return new KeyedText(format, { path, text }, { lastDuplicateWins: true });
  } catch (error) {
    throw error instanceof TxError ? unreadableSettings(error.message) : error;
  }
}

export function settingAt(file: KeyedText, keys: KeyPath): unknown {
  const node = file.find(keys);
  return node && !node.isBlank ? toScript(file.get(keys)) : undefined;
}

/** A settings file in JSON. It remembers what stood empty, so that `remove` is the exact inverse of `add`. */
export class JsonSettings {
  readonly #name: string;
  readonly #blanks: Blanks;
  #file!: KeyedText;
  #isAbsent = false;

  /** Undefined text stands for no file. */
  constructor(name: string, text: string | undefined, blanks: Blanks) {
    this.#name = name;
    this.#blanks = blanks;
    this.#load(text);
    const root = this.#file.find([])!;
    if (!root.isBlank && root.kind !== "object") throw unreadableSettings(`${name}: it does not hold an object`);
  }

  get text(): string | undefined {
    return this.#isAbsent ? undefined : this.#file.text;
  }

  get(keys: JsonPath): unknown {
    return settingAt(this.#file, keys);
  }

  /** Sets an object's key, or with -1 as the last key appends to a list. What is missing on the way is made. */
  add(keys: JsonPath, value: unknown): void {
    const { found, missing, node } = this.#file.lookup.follow(keys);
    const wanted = typeof missing[0] === "number" ? "list" : "object";
    if (node.isBlank) this.#blanks.set("", this.text);
    else if (missing.length > 0 && node.kind !== wanted)
      throw unreadableSettings(`${this.#name}: "${found.join(".")}" is not an ${wanted === "list" ? "array" : wanted}`);
    if (missing.length > 0 && node.members.length === 0)
      this.#blanks.set(keyOf(found), node.isBlank ? undefined : this.#inside(node));
    for (let made = found.length + 1; made < keys.length; made++)
      this.#blanks.set(keyOf(keys.slice(0, made)), undefined);
    const length = missing.length === 1 ? node.members.length : 0;
    // The JSON of a value leaves out its keys that are undefined.
    this.#file.set(
      keys.map((key) => (key === -1 ? length : key)),
      fromScript(JSON.parse(JSON.stringify(value))),
    );
    this.#isAbsent = false;
  }

  /** Removes a value, and then whatever `add` made to hold it. */
  remove(keys: JsonPath): void {
    if (!this.#file.find(keys)) return;
    this.#file.unset(keys);
    const above = keys.slice(0, -1);
    const container = this.#file.find(above)!;
    if (this.#inside(container).trim() !== "") return;
    const { text } = this.#file;
    const blank = this.#blanks.get(keyOf(above));
    if (blank !== undefined)
      return this.#load(
        text.slice(0, container.start + 1) + (blank.trim() ? "" : blank) + text.slice(container.end - 1),
      );
    if (above.length > 0) return this.remove(above);
    const before = this.#blanks.get();
    const rest = text.slice(0, container.start) + text.slice(container.end);
    if (rest.trim() === (before ?? "").trim()) this.#load(before);
  }

  #load(text: string | undefined): void {
    this.#file = openSettings(jsonFormat, this.#name, text);
    this.#isAbsent = text === undefined;
  }

  #inside({ start, end }: DataNode): string {
    return this.#file.text.slice(start + 1, end - 1);
  }
}
