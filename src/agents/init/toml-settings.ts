import { isDeepStrictEqual } from "node:util";
import type * as Toml from "smol-toml";
import { errorMessage, TxError } from "../../base/error.ts";
import { loadPackage } from "../../base/packages.ts";
import type { Blanks } from "./blanks.ts";
import { unreadableSettings } from "./json-settings.ts";

type Table = Record<string, unknown>;

const HEADER = "[mcp_servers.txedit]";
const OWN_HEADER = /^\s*\[\s*(["']?)mcp_servers\1\s*\.\s*(["']?)txedit\2\s*[.\]]/;

/** A header, or a key with its value, without the line ending. */
interface Statement {
  start: number;
  end: number;
  source: string;
  /** The header that it stands under. */
  header: string;
}

function parse(text: string): Table {
  return structuredClone(loadPackage<typeof Toml>("smol-toml").parse(text, { integersAsBigInt: "asNeeded" }));
}

function parses(text: string): boolean {
  try {
    return Boolean(parse(text));
  } catch {
    return false;
  }
}

/** A statement ends at the first line where it parses, so a line inside a string or a list is never a header. */
function statementsOf(text: string): Statement[] {
  const statements: Statement[] = [];
  let start = -1;
  let header = "";
  for (const { 0: line, index } of text.matchAll(/[^\r\n]+/g)) {
    if (start < 0 && /^\s*(#|$)/.test(line)) continue;
    if (start < 0) start = index;
    const source = text.slice(start, index + line.length);
    if (!parses(source)) continue;
    if (source.trimStart().startsWith("[")) header = source;
    statements.push({ start, end: index + line.length, source, header });
    start = -1;
  }
  return statements;
}

/** Strings and lists of strings read the same in JSON and TOML. */
function assignment(key: string, value: unknown): string {
  if (!Array.isArray(value)) return `${key} = ${JSON.stringify(value)}`;
  return `${key} = [${value.map((item) => JSON.stringify(item)).join(", ")}]`;
}

/** The txedit server in Codex's config.toml. Each edit is one of text, and is checked by parsing the result. */
export class TomlServer {
  readonly #name: string;
  readonly #blanks: Blanks;
  readonly #rest: Table;
  text: string | undefined;
  entry: Table | undefined;

  constructor(name: string, text: string | undefined, blanks: Blanks) {
    this.#name = name;
    this.#blanks = blanks;
    this.text = text;
    try {
      [this.entry, this.#rest] = this.#split(text ?? "");
    } catch (error) {
      const { line, column } = error as Toml.TomlError;
      const fault = errorMessage(error).split("\n")[0];
      throw unreadableSettings(`${name}:${line}:${column}`, `it does not parse (${fault})`);
    }
  }

  set(fields: Table): void {
    let text = this.text ?? "";
    const eol = text.includes("\r\n") ? "\r\n" : "\n";
    if (!this.entry) {
      this.#blanks.set("", this.text === "" ? "" : undefined);
      const table = [HEADER, ...Object.entries(fields).map(([key, value]) => assignment(key, value))].join(eol);
      text = text === "" ? table + eol : text.replace(/(\r?\n)?$/, (last) => eol + eol + table + last);
    } else {
      for (const [key, value] of Object.entries(fields)) {
        const own = statementsOf(text).filter(({ header }) => OWN_HEADER.exec(header)?.[0].endsWith("]"));
        const old = own.find(({ source }) => Object.hasOwn(parse(source), key));
        if (old) text = text.slice(0, old.start) + assignment(key, value) + text.slice(old.end);
        else if (own[0]) text = text.slice(0, own[0].end) + eol + assignment(key, value) + text.slice(own[0].end);
      }
    }
    this.#accept(text, { ...this.entry, ...fields });
  }

  remove(): void {
    if (!this.entry) return;
    let text = this.text!;
    const own = statementsOf(text).filter(({ header }) => OWN_HEADER.test(header));
    for (const { start, end, source, header } of own.reverse()) {
      const head = text.slice(0, start).replace(source === header ? /(\r?\n){1,2}$/ : /\r?\n$/, "");
      text = head + (start === 0 ? text.slice(end).replace(/^\r?\n/, "") : text.slice(end));
    }
    this.#accept(text, undefined);
    if (text === "") this.text = this.#blanks.get();
  }

  #split(text: string): [entry: Table | undefined, rest: Table] {
    const { mcp_servers: servers, ...others } = parse(text);
    const { txedit, ...otherServers } = (servers ?? {}) as Record<string, Table>;
    return [txedit, { others, otherServers }];
  }

  #accept(text: string, entry: Table | undefined): void {
    if (!parses(text) || !isDeepStrictEqual(this.#split(text), [entry, this.#rest])) {
      throw new TxError(
        "SYNTAX",
        `${this.#name} holds its MCP servers in a form that cannot be edited safely; nothing was written`,
        `Give each server a table of its own, such as ${HEADER}, or leave the server out with --only skill,hooks.`,
      );
    }
    this.text = text;
    this.entry = entry;
  }
}
