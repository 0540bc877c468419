// The sweep after a move: what still names the old path, and the relative paths that the moved files took along.
import { posix } from "node:path";
import { walkFiles } from "../stage/find-files.ts";
import type { Stage, TextFile } from "../stage/stage.ts";
import { LineIndex } from "../text/lines.ts";
import { mayImport } from "./js/file-kinds.ts";
import { familyOf } from "./lsp/known-servers.ts";
import { extensionOf, languageOf } from "./registry.ts";
import { type IsExplained, sweep } from "./sweep.ts";
import { wordOffsets } from "./symbol-request.ts";

const PATH_CHARACTERS = String.raw`\p{L}\p{N}_.@~$#+/-`;
const PATH_HEAD = new RegExp(`[${PATH_CHARACTERS}]*$`, "u");
const PATH_TAIL = new RegExp(String.raw`^[\p{L}\p{N}_.+-]*`, "u");
const PATH = new RegExp(`[${PATH_CHARACTERS}]+`, "gu");
const LONGEST_PATH = 300;
const IS_RELATIVE = /^\.\.?\//;
/** A first name that stands for some folder: a bundler's alias, a variable or the root of a site. */
const PLACEHOLDER = /^(?:[@~]|[$#]\w*)?\/|^[@~#]/;
const IMPORT_LINE =
  /^\s*(?:pub(?:\(\w+\))?\s+)?[@#]?(?:import|from|use|forward|mod|using|require\w*|include|source|load|alias)\b|\brequire\b/;
/** A path with one of these extensions may name a source with another. */
const OUTPUT_EXTENSION = /^\.[cm]?jsx?$/;
const STYLESHEET = /\.(?:s?css|sass|less)$/;

/** A path as it is written in a file. */
interface Written {
  /** Up to the end of the name that was looked for. */
  readonly path: string;
  /** It goes on below that name. */
  readonly goesOn: boolean;
  readonly isQuoted: boolean;
}

const withoutExtension = (path: string): string => path.replace(/(?<=[^/])(?:\.d(?=\.[cm]?ts$))?\.[^./]+$/, "");
export const isAtOrBelow = (top: string, path: string): boolean => top === "." || `${path}/`.startsWith(`${top}/`);
const hasTail = (path: string, tail: string): boolean => `/${path}`.endsWith(`/${tail}`);
const importFamily = (path: string): string => (STYLESHEET.test(path) ? "css" : familyOf(path));

function writtenAt(text: string, start: number, wordEnd: number): Written {
  const head = PATH_HEAD.exec(text.slice(Math.max(0, start - LONGEST_PATH), start))![0];
  // A full stop ends the sentence, not the name.
  const tail = PATH_TAIL.exec(text.slice(wordEnd, wordEnd + LONGEST_PATH))![0].replace(/\.+$/, "");
  const end = wordEnd + tail.length;
  const opening = text[start - head.length - 1] ?? "";
  const isQuoted = /["'`]/.test(opening) && text[end] === opening;
  return { path: text.slice(start - head.length, end), goesOn: text[end] === "/", isQuoted };
}

/** What one language has mended after a move. */
export interface MendedMove {
  /** The number of changes in each file, by its located path. */
  readonly edits: ReadonlyMap<string, number>;
  readonly isExplained: IsExplained;
}

/** One move that has been staged. All paths are from the root. */
class Move {
  /** The part of the old name that every way to write it holds. */
  readonly word: string;
  readonly movedFiles: readonly string[];
  readonly #stage: Stage;
  readonly #from: string;
  readonly #to: string;
  readonly #isFolder: boolean;
  /** The languages whose imports name the moved files by words, not paths. */
  readonly #families: ReadonlySet<string>;

  constructor(stage: Stage, from: string, to: string) {
    this.#stage = stage;
    this.#from = stage.shown(from);
    this.#to = stage.shown(to);
    this.#isFolder = stage.overlay.locate(to, false).entry.kind === "directory";
    const name = posix.basename(this.#from);
    this.word = this.#isFolder ? name : withoutExtension(name);
    // Sass imports "_colors.scss" as "colors".
    if (STYLESHEET.test(name)) this.word = this.word.replace(/^_(?=.)/, "");
    this.movedFiles = this.#isFolder ? walkFiles(stage.overlay, to).map((below) => `${to}/${below}`) : [to];
    const code = this.movedFiles.filter((file) => !mayImport(file) && !languageOf(file)?.holdsNoCode);
    this.#families = new Set(code.map(importFamily));
  }

  find(opened: TextFile): number[] {
    const { text, path } = opened;
    const isMoved = isAtOrBelow(this.#to, path);
    const folder = posix.dirname(isMoved ? this.#from + path.slice(this.#to.length) : path);
    const lines = this.#families.has(importFamily(path)) ? new LineIndex(text) : undefined;
    const found = isMoved ? this.#cutOff(opened, folder) : [];
    for (let at = text.indexOf(this.word); at >= 0; at = text.indexOf(this.word, at + 1)) {
      const written = writtenAt(text, at, at + this.word.length);
      if (this.#namesOldPath(written, folder, posix.dirname(path))) found.push(at);
    }
    if (lines) found.push(...wordOffsets(text, this.word).filter((at) => this.#namesOldModule(text, at, lines)));
    return [...new Set(found)].sort((a, b) => a - b);
  }

  #exists(path: string): boolean {
    if (path.startsWith("../")) return false;
    return this.#stage.overlay.locate(`${this.#stage.project.root}/${path}`, false).entry.kind !== "absent";
  }

  /** The old path and the new one, with the ending that `path` has; undefined where it can name neither. */
  #speltLike({ path, goesOn, isQuoted }: Written): { from: string; to: string } | undefined {
    const whole = { from: this.#from, to: this.#to };
    const hasFolder = path.includes("/");
    if (this.#isFolder) return hasFolder || goesOn || isQuoted ? whole : undefined;
    if (goesOn) return undefined;
    if (posix.basename(path) === posix.basename(this.#from)) return whole;
    const ending = posix.basename(path).slice(withoutExtension(posix.basename(this.#from)).length);
    const isModulePath = ending === "" ? hasFolder : OUTPUT_EXTENSION.test(ending) && mayImport(this.#from);
    if (!isModulePath) return undefined;
    return { from: withoutExtension(this.#from) + ending, to: withoutExtension(this.#to) + ending };
  }

  /** `oldFolder` and `folder` are those of the file that holds the path, before the move and after it. */
  #namesOldPath(written: Written, oldFolder: string, folder: string): boolean {
    const spelt = this.#speltLike(written);
    if (!spelt || spelt.from === spelt.to) return false;
    const { path } = written;
    const { from, to } = spelt;
    const here = posix.join(folder, path);
    if (here === to) return false;
    if (posix.join(oldFolder, path) === from) return true;
    if (path.startsWith("../") || this.#exists(here)) return false;
    // A command in a script or a manual is often run from the root.
    if (IS_RELATIVE.test(path)) return posix.normalize(path) === from;
    const tail = path.replace(PLACEHOLDER, "");
    // An address, or a path below a variable, ends in the whole of the old path.
    if (!hasTail(from, tail)) return from.includes("/") && hasTail(tail, from) && !hasTail(tail, to);
    if (tail === from) return true;
    const isBareName = !path.includes("/");
    if (isBareName && (this.#isFolder || hasTail(to, tail))) return false;
    return !this.#exists(tail);
  }

  /** `import app.util`, `mod util;`, `@use "util"` or `app.util.one()`. */
  #namesOldModule(text: string, offset: number, lines: LineIndex): boolean {
    const { line, column } = lines.position(offset);
    const before = lines.text(line).slice(0, column - 1);
    const owner = /(\w+)(?:\.|::|\\)$/.exec(before.slice(-LONGEST_PATH))?.[1];
    const ownerOf = (path: string): string => posix.basename(posix.dirname(path));
    if (owner !== undefined && owner === ownerOf(this.#from)) return true;
    const written = writtenAt(text, offset, offset + this.word.length).path;
    // A path with the file's extension has been judged as a path.
    const isPath = !this.#isFolder && extensionOf(written) === extensionOf(this.#from);
    return !isPath && IMPORT_LINE.test(lines.text(line));
  }

  /** The relative paths in a moved file that led to something from its old folder, and no longer do. */
  #cutOff({ text, path }: TextFile, oldFolder: string): number[] {
    const folder = posix.dirname(path);
    if (folder === oldFolder) return [];
    const isCutOff = (written: string): boolean => {
      const old = posix.join(oldFolder, written);
      const target = isAtOrBelow(this.#from, old) ? this.#to + old.slice(this.#from.length) : old;
      return target !== path && target !== posix.join(folder, written) && this.#exists(target);
    };
    const isPath = (word: string): boolean =>
      word.length < LONGEST_PATH && /^\.\.?\/.*\w|^\w.*\.\w+$/u.test(word) && !this.#exists(posix.join(folder, word));
    // A path from the root reads the same from anywhere, unless it says that it is relative.
    const mayBeRelative = (word: string): boolean => IS_RELATIVE.test(word) || oldFolder !== "." || !mayImport(path);
    return [...text.matchAll(PATH)]
      .filter(([word]) => isPath(word) && mayBeRelative(word) && isCutOff(word))
      .map(({ index }) => index);
  }
}

/** The sweep for a moved file or folder, in any language. Call it with the move staged. Both paths are located. */
export function sweepMove(stage: Stage, from: string, to: string, isExplained?: IsExplained): void {
  const move = new Move(stage, from, to);
  const alsoIn = move.movedFiles.filter((file) => {
    const { entry } = stage.overlay.locate(file, false);
    return entry.kind === "file" && !entry.content.isBinary;
  });
  sweep(stage, { word: move.word, find: (opened) => move.find(opened), alsoIn }, isExplained);
}
