import type { Changeset } from "../change/changeset.ts";
import path from "node:path";
import { TxError } from "../base/error.ts";
import type { Finding } from "../base/finding.ts";
import { printable } from "../base/wording.ts";
import { Content } from "../change/content.ts";
import { defaultMode, type FileEntry } from "../change/entry.ts";
import {
  assertEncodable,
  BOM,
  type DecodedText,
  decodeExactly,
  type Encoding,
  encodingNamed,
  holdsRawBytes,
  isUnicode,
  UTF8,
} from "../text/encoding.ts";
import { ENDING_NAMES, type LineEnding, uniformEnding, withEndings } from "../text/lines.ts";
import { applySplices, type Splice } from "../text/splice.ts";
import { type Files, isGlob } from "../tree/glob.ts";
import { assertSoundSettings, type Project } from "../tree/project.ts";
import { childPath, relativePath } from "../tree/root.ts";
import { conventionsFor } from "./conventions.ts";
import { DiskTree } from "../tree/disk-tree.ts";
import { Skipped } from "../tree/unreachable.ts";
import type { TreeView } from "../tree/view.ts";
import { findFiles } from "./find-files.ts";
import { followSplices } from "./given-spans.ts";
import { notFound } from "./misses.ts";
import { type Location, Overlay } from "./overlay.ts";

/** A staged file as text, at one moment. */
export interface TextFile extends DecodedText {
  /** Located: absolute, with symlinks followed. */
  readonly file: string;
  /** For messages: relative to the root. */
  readonly path: string;
  readonly entry: FileEntry;
}

export interface WriteOptions {
  mode?: number;
  /** Such as "utf-8", "utf-8-bom", "utf-16le", "latin1" or "shift_jis". By default a file keeps the one it has. */
  encoding?: string;
  /** "keep" writes the string's own endings. By default a file whose lines all end in CRLF stays so. */
  eol?: "lf" | "crlf" | "cr" | "keep" | LineEnding;
}

/** What all the scopes of one run share. */
export interface Run {
  readonly base: TreeView;
  /** How `base` differs from the disk. Every scope has it staged, for the tools that read the disk themselves. */
  readonly planned: Changeset;
  readonly notes: Set<string>;
  /** What the calls have to say about particular files and lines. */
  readonly findings: Set<Finding>;
  /** The folder that script paths are relative to. */
  readonly cwd: () => string;
}

const ENDINGS: Record<string, LineEnding> = {
  lf: "\n",
  crlf: "\r\n",
  cr: "\r",
  "\n": "\n",
  "\r\n": "\r\n",
  "\r": "\r",
};

/** One scope's view of the project, in a script's terms: relative paths, text, and errors that name the next step. */
export class Stage {
  readonly run: Run;
  readonly overlay: Overlay;
  readonly project: Project;
  /** The stage that this one merges into, for a scope. */
  readonly parent: Stage | undefined;
  /** Told of each edit to a file's text, with the content that it made. */
  onSplice?: (opened: TextFile, splices: readonly Splice[], content: Content) => void;
  readonly #finishers: (() => void | Promise<void>)[] = [];

  constructor(run: Run, parent?: Stage) {
    this.parent = parent;
    this.run = run;
    this.overlay = new Overlay(run.base, (text) => this.note(text));
    this.project = run.base.project;
    for (const change of run.planned) this.overlay.put(path.join(this.project.root, change.path), change.after);
  }

  /** A stage on the disk. */
  static open(project: Project): Stage {
    return Stage.on(new DiskTree(project));
  }

  static on(base: TreeView, { cwd = () => base.project.cwd, planned = [] }: Partial<Run> = {}): Stage {
    assertSoundSettings(base.project);
    return new Stage({ base, planned, notes: new Set(), findings: new Set(), cwd });
  }

  note(text: string): void {
    this.run.notes.add(text);
  }

  /** Work for when this scope's body has ended well, such as staging a ts-morph project. It may run more than once. */
  atEnd(finisher: () => void | Promise<void>): void {
    this.#finishers.push(finisher);
  }

  async finish(): Promise<void> {
    for (const finisher of this.#finishers) await finisher();
  }

  /** A located path as messages print it. */
  shown(file: string): string {
    return relativePath(this.project.root, file) || ".";
  }

  /** A located path as scripts are given it, so that it can be passed to any other call. */
  scriptPath(file: string): string {
    return relativePath(this.run.cwd(), file) || ".";
  }

  locate(input: string, follow = true): Location {
    if (typeof input !== "string" || input === "" || input.includes("\0") || !input.isWellFormed()) {
      const given = typeof input === "string" ? JSON.stringify(input) : String(input);
      throw new TxError("SCRIPT", `${given} is not a path`, 'Give the path as a string, such as "src/app.ts".');
    }
    // Not path.resolve: it would fold "link/.." without following the link.
    return this.overlay.locate(path.isAbsolute(input) ? input : this.run.cwd() + path.sep + input, follow);
  }

  /** As locate, for a path that must exist. */
  locateExisting(input: string, follow = true): Location {
    const location = this.locate(input, follow);
    if (location.entry.kind === "absent") throw notFound(this, location.file);
    return location;
  }

  /** As locate, for a path that is about to be written: only folders, or nothing, may stand above it. */
  locateTarget(input: string, follow = true): Location {
    const location = this.locate(input, follow);
    if (location.obstacle === "ELOOP")
      throw new TxError("IO", `${input} leads into a loop of symlinks`, "Remove one of the links first.");
    let above = path.dirname(location.file);
    while (this.overlay.entry(above).kind === "absent") above = path.dirname(above);
    if (this.overlay.entry(above).kind === "directory") return location;
    throw new TxError(
      "EXISTS",
      `${this.shown(above)} is a file, so it cannot hold ${this.shown(location.file)}`,
      "Remove or move that file first, or choose another path.",
    );
  }

  exists(input: string): boolean {
    return this.locate(input, false).entry.kind !== "absent";
  }

  /** What a located file held before this run staged anything. Undefined where no file stood. */
  contentBeforeRun(file: string): Content | undefined {
    const entry = this.run.base.entry(file);
    return entry.kind === "file" ? entry.content : undefined;
  }

  fileEntry(input: string): { file: string; entry: FileEntry } {
    const { file, entry } = this.locateExisting(input);
    if (entry.kind === "file") return { file, entry };
    throw new TxError(
      "NOT_FOUND",
      `${this.shown(file)} is ${entry.kind === "unknown" ? entry.reason : "a folder"}, not a file`,
      "Name a file; tx.glob(folder) lists a folder's files.",
    );
  }

  open(input: string, encoding?: string): TextFile {
    const { file, entry } = this.fileEntry(input);
    return this.#asText(file, entry, encoding);
  }

  /** Stages splices on the text that `opened` holds, which must be the file's current text. */
  splice(opened: TextFile, splices: readonly Splice[]): void {
    const { file, entry, encoding } = opened;
    const text = applySplices(opened.text, splices, opened.path);
    const written = encoding.name === "utf8" ? text : splices.map((splice) => splice.text).join("");
    assertEncodable(written, encoding, opened.path);
    if (text === opened.text) return;
    const content = contentOf(text, encoding);
    this.overlay.put(file, { ...entry, content });
    followSplices(opened, splices, content);
    this.onSplice?.(opened, splices, content);
  }

  write(input: string, content: string | Uint8Array, options: WriteOptions = {}): void {
    const { file, entry } = this.locateTarget(input);
    if (entry.kind === "directory")
      throw new TxError(
        "EXISTS",
        `${this.shown(file)} is a folder`,
        "Name a file inside it, or tx.remove the folder first.",
      );
    const old = entry.kind === "file" ? entry : undefined;
    const next =
      typeof content === "string"
        ? this.#encodeWhole(file, old, content, options)
        : Content.ofBytes(Buffer.from(content));
    this.overlay.atomically(() => {
      this.overlay.makeParents(file);
      this.overlay.put(file, { kind: "file", content: next, mode: options.mode ?? old?.mode ?? defaultMode("file") });
    });
  }

  /** Script paths of the files that match. */
  glob(files: Files): string[] {
    return findFiles(this.overlay, this.run.cwd(), patternsOf(files));
  }

  /**
   * The text files among `files`, each once however many links lead to it. Binaries are skipped.
   * `mayMatch` looks at the bytes first, so that files without the wanted text are neither decoded nor kept.
   */
  *textFiles(files: Files, mayMatch: (bytes: Buffer) => boolean = () => true): Generator<TextFile> {
    for (const named of patternsOf(files).filter((pattern) => !isGlob(pattern) && !pattern.startsWith("!"))) {
      const { file, entry } = this.locateExisting(named);
      if (entry.kind === "file" && entry.content.isBinary)
        this.note(`skipped, since it is binary: ${printable(this.shown(file))}`);
    }
    const seen = new Set<string>();
    const folders = new Map<string, string>();
    const read = (found: string): { file: string; entry: FileEntry } | undefined => {
      const cut = found.lastIndexOf("/") + 1;
      const prefix = found.slice(0, cut);
      const name = found.slice(cut);
      if (!folders.has(prefix)) folders.set(prefix, this.locate(prefix || ".").file);
      const folder = folders.get(prefix)!;
      if (!this.overlay.staged.has(childPath(folder, name)) && this.run.base.rulesOut(folder, name, mayMatch))
        return undefined;
      const { file, entry } = this.locate(found);
      if (entry.kind === "unknown") this.note(`skipped, since it is ${entry.reason}: ${printable(this.shown(file))}`);
      if (entry.kind !== "file" || seen.has(file)) return undefined;
      seen.add(file);
      const isWanted = entry.content.isDecoded || entry.content.passes(mayMatch);
      return isWanted && !entry.content.isBinary ? { file, entry } : undefined;
    };
    const named = new Set(patternsOf(files));
    const skipped = new Skipped();
    for (const found of this.glob(files)) {
      const text = named.has(found) ? read(found) : skipped.unlessUnreadable(found, () => read(found));
      if (text) yield this.#asText(text.file, text.entry);
    }
    for (const note of skipped.notes()) this.note(note);
  }

  #asText(file: string, entry: FileEntry, named?: string): TextFile {
    const shown = this.shown(file);
    const decoded =
      named === undefined
        ? this.#decode(file, entry.content)
        : decodeExactly(entry.content.bytes, encodingNamed(named));
    if (decoded) return { file, path: shown, entry, ...decoded };
    if (named === undefined)
      throw new TxError(
        "ENCODING",
        `${shown} is binary`,
        "Use tx.readBytes and tx.write with bytes, or name its { encoding }.",
      );
    throw new TxError(
      "ENCODING",
      `${shown} does not survive being read and written as ${named}`,
      "Name the encoding that it really has, or leave the option out and edit only ASCII text.",
    );
  }

  /** A BOM or valid non-ASCII UTF-8 speaks for itself; otherwise the project's declared encoding decides. */
  #decode(file: string, content: Content): DecodedText | undefined {
    const found = content.isBinary ? undefined : content.decoded;
    const speaksForItself = found && (found.encoding.bom || !["utf8", "unknown"].includes(found.encoding.name));
    const declared = speaksForItself ? undefined : conventionsFor(this.overlay, file).encoding;
    if (!declared || declared.name === "utf8" || (found && isUnicode(declared))) return found;
    if (found?.encoding.name === "utf8" && /[^\0-\x7f]/.test(found.text)) return found;
    if (!found && !isUnicode(declared)) return undefined;
    return decodeExactly(content.bytes, declared) ?? found;
  }

  #encodeWhole(file: string, old: FileEntry | undefined, given: string, options: WriteOptions): Content {
    const shown = this.shown(file);
    const existing = old && old.content.weight > 0 ? this.#decode(file, old.content) : undefined;
    const declared = existing ? {} : conventionsFor(this.overlay, file);
    const encoding = encodingFor(given, options.encoding, existing?.encoding ?? declared.encoding ?? UTF8);
    const ending = endingFor(options.eol, existing ? uniformEnding(existing.text) : declared.eol);
    const text = ending ? withEndings(given, ending) : given;
    if (ending && text !== given && options.eol === undefined) {
      const reason = existing ? "they did before" : "the project declares";
      this.note(`${shown}: lines end in ${ENDING_NAMES[ending]}, as ${reason}; pass { eol: "lf" } to change that`);
    }
    assertEncodable(text, encoding, shown);
    return contentOf(text, encoding);
  }
}

function encodingFor(text: string, named: string | undefined, inherited: Encoding): Encoding {
  if (named !== undefined) return encodingNamed(named);
  return inherited.name === "utf8" && holdsRawBytes(text) ? { name: "unknown", bom: inherited.bom } : inherited;
}

/** The ending to give every line; undefined leaves the text's own. */
function endingFor(eol: WriteOptions["eol"], inherited: LineEnding | undefined): LineEnding | undefined {
  if (eol === undefined) return inherited === "\n" ? undefined : inherited;
  if (eol === "keep" || Object.hasOwn(ENDINGS, eol)) return ENDINGS[eol];
  throw new TxError("SCRIPT", `eol cannot be ${JSON.stringify(eol)}`, 'Use "lf", "crlf", "cr" or "keep".');
}

/** A BOM at the head of the text becomes the file's one BOM. */
function contentOf(text: string, encoding: Encoding): Content {
  if (!text.startsWith(BOM) || !isUnicode(encoding)) return Content.ofText({ text, encoding });
  return Content.ofText({ text: text.slice(1), encoding: { ...encoding, bom: true } });
}

function patternsOf(files: Files): readonly string[] {
  const patterns: readonly unknown[] = Array.isArray(files) ? files : [files];
  if (patterns.every((pattern): pattern is string => typeof pattern === "string" && pattern !== "")) return patterns;
  throw new TxError(
    "SCRIPT",
    "files must be a path, a glob or a list of them",
    'For example "src/**/*.ts" or ["a.ts", "b.ts"].',
  );
}
