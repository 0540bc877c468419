import { isUtf8 } from "node:buffer";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { disk, readOptionalText } from "../../base/disk.ts";
import { TxError } from "../../base/error.ts";
import type { Entry } from "../../change/entry.ts";
import { Checkout } from "../../checkout/checkout.ts";
import { replacePath } from "../../checkout/site.ts";
import type { Stage } from "../../stage/stage.ts";
import { isBinary } from "../../text/encoding.ts";
import { isInside } from "../../tree/root.ts";
import { ChangedTree } from "../../tree/view.ts";

const COMPILE_COMMANDS = "compile_commands.json";
const UTF8_BOM_START = 0xef;

/**
 * A checkout of the staged tree, in a server's terms. The protocol can show a server edited text, but no new, moved or
 * deleted file; and servers write caches and lock files beside the sources, which a dry run must not do to the project.
 */
export class ServerCopy {
  readonly root: string;
  readonly #checkout: Checkout;
  readonly #stage: Stage;
  #staged: ReadonlyMap<string, Entry>;

  constructor(stage: Stage, command: readonly string[]) {
    const { overlay } = stage;
    this.#stage = stage;
    this.#staged = new Map(overlay.staged);
    this.#checkout = Checkout.open(new ChangedTree(overlay.base, overlay.changeset()), {
      kind: "server",
      command: command.join(" "),
      convert: (file, bytes) => this.#asServersRead(file, bytes),
    });
    this.root = this.#checkout.site.copy;
    this.#offerCompileCommands();
  }

  pathOf(file: string): string {
    return this.#checkout.site.pathOf(file);
  }

  uriOf(file: string): string {
    return pathToFileURL(this.pathOf(file)).href;
  }

  /** The real path that a server's URI stands for. */
  fileOf(uri: string): string {
    if (!uri.startsWith("file:"))
      throw new TxError(
        "OUTSIDE_ROOT",
        `the language server names ${uri}, which is not a file`,
        "Choose a symbol or an action within the project's own files.",
      );
    const file = fileURLToPath(uri);
    const { top, root } = this.#checkout.site;
    return isInside(top, file) ? path.join(path.parse(root).root, file.slice(top.length)) : file;
  }

  /** The text that the server can see. */
  text(file: string): string | undefined {
    return readOptionalText(this.pathOf(file));
  }

  write(file: string, text: string): void {
    const folder = disk.realpathSync(path.dirname(this.pathOf(file)));
    // A package that is too large to copy is the project's own. The server has the text by the protocol.
    if (!isInside(this.root, folder)) return;
    // Removed first, in case it is a link to the real file.
    disk.rmSync(this.pathOf(file), { force: true });
    disk.writeFileSync(this.pathOf(file), text);
  }

  /** The paths that were staged or unstaged since the last call. */
  takeChanges(): string[] {
    const old = this.#staged;
    const { staged } = this.#stage.overlay;
    this.#staged = new Map(staged);
    return [...new Set([...old.keys(), ...staged.keys()])].filter((file) => old.get(file) !== staged.get(file));
  }

  release(): void {
    this.#checkout.release();
  }

  /** Servers disagree on BOMs and legacy encodings, so those files are given as the plain UTF-8 of their text. */
  #asServersRead(file: string, bytes: Buffer): Buffer {
    const needsDecoding = (bytes[0] === UTF8_BOM_START || !isUtf8(bytes)) && !isBinary(bytes);
    return needsDecoding ? Buffer.from(this.#stage.open(file).text.toWellFormed()) : bytes;
  }

  /** A compilation database holds absolute paths, which would lead clangd back to the real tree. */
  #offerCompileCommands(): void {
    const { site } = this.#checkout;
    const wanted = path.join(site.root, COMPILE_COMMANDS);
    const built = path.join(site.root, "build", COMPILE_COMMANDS);
    const entry = [wanted, built]
      .map((file) => this.#stage.overlay.locate(file).entry)
      .find(({ kind }) => kind === "file");
    if (entry?.kind !== "file") return;
    const inJson = (name: string): string => JSON.stringify(name).slice(1, -1);
    this.write(wanted, replacePath(entry.content.text, inJson(site.root), inJson(site.copy)));
  }
}
