import { TxError } from "../../base/error.ts";
import type { KeyedText } from "../../language/data/keyed-text.ts";
import { tomlFormat } from "../../language/data/toml-keys.ts";
import type { TomlNode } from "../../language/data/toml-read.ts";
import { fromScript } from "../../language/data/value.ts";
import type { Blanks } from "./blanks.ts";
import { openSettings, settingAt } from "./json-settings.ts";

type Table = Record<string, unknown>;

const SERVERS = "mcp_servers";
const SERVER = [SERVERS, "txedit"];

/** The txedit server in Codex's config.toml. */
export class TomlServer {
  readonly #name: string;
  readonly #blanks: Blanks;
  readonly #file: KeyedText;
  text: string | undefined;

  constructor(name: string, text: string | undefined, blanks: Blanks) {
    this.#name = name;
    this.#blanks = blanks;
    this.#file = openSettings(tomlFormat, name, text);
    this.text = text;
  }

  get entry(): Table | undefined {
    return settingAt(this.#file, SERVER) as Table | undefined;
  }

  set(fields: Table): void {
    const servers = this.#file.find([SERVERS]);
    if (servers && (servers.isBracketed || servers.kind !== "object")) {
      throw new TxError(
        "SYNTAX",
        `${this.#name} holds its MCP servers in a form that cannot be edited safely; nothing was written`,
        "Give each server a table of its own, such as [mcp_servers.txedit], or leave the server out with --only skill,hooks.",
      );
    }
    if (!this.entry) this.#blanks.set("", this.text === "" ? "" : undefined);
    this.#file.set(SERVER, fromScript({ ...this.entry, ...fields }));
    this.text = this.#file.text;
  }

  remove(): void {
    if (!this.entry) return;
    const servers = this.#file.find([SERVERS]) as TomlNode;
    const isOnlyForUs = servers.members.length === 1 && servers.form !== "section";
    this.#file.unset(isOnlyForUs ? [SERVERS] : SERVER);
    this.text = this.#file.text || this.#blanks.get();
  }
}
