import path from "node:path";
import { isBinary } from "../text/encoding.ts";
import { realPathOfNearest } from "../tree/real-path.ts";
import { isInside } from "../tree/root.ts";
import { ifReadable } from "./files.ts";

/** After one of these, a path goes on as another name: /work/app is no part of /work/app-2. */
const NAME_CHARACTER = /^[\w.-]/;

export function replacePath(text: string, from: string, to: string): string {
  return text.split(from).reduce((whole, part) => whole + (NAME_CHARACTER.test(part) ? from : to) + part);
}

/** Replaces a path in bytes of any encoding that holds ASCII. */
function replaceInText(bytes: Buffer, from: string, to: string): Buffer {
  const raw = (text: string): string => Buffer.from(text).toString("latin1");
  return bytes.includes(from)
    ? Buffer.from(replacePath(bytes.toString("latin1"), raw(from), raw(to)), "latin1")
    : bytes;
}

/** Where a checkout stands, and the way between its paths and the project's. */
export class Site {
  /** The project's root. */
  readonly root: string;
  /** Holds the copy, and all that is kept about it. */
  readonly folder: string;
  /** Stands for the top of the file system, so that the copy has the same folders above it as the project. */
  readonly top: string;
  /** The copy's root. */
  readonly copy: string;
  /** True when commands see the copy at the project's own path. */
  readonly isBound: boolean;

  constructor(root: string, folder: string, isBound: boolean) {
    this.root = root;
    this.folder = folder;
    this.top = path.join(folder, "fs");
    this.copy = this.pathOf(root);
    this.isBound = isBound;
  }

  /** Where the copy of a path is kept. */
  pathOf(file: string): string {
    return path.join(this.top, file.slice(path.parse(file).root.length));
  }

  /** The path by which a command reaches the copy of a path. */
  seen(file: string): string {
    return this.isBound ? file : this.pathOf(file);
  }

  /** A link's target, or any other word. Where it is an absolute path into the project, it leads into the copy. */
  inward(word: string): string {
    if (this.isBound || !path.isAbsolute(word)) return word;
    if (isInside(this.root, word)) return this.copy + word.slice(this.root.length);
    const real = ifReadable(() => realPathOfNearest(word)) ?? word;
    return isInside(this.root, real) ? this.pathOf(real) : word;
  }

  /** A text file's bytes, with the copy's path wherever they name the project's. */
  inwardText(bytes: Buffer): Buffer {
    return this.isBound || isBinary(bytes) ? bytes : replaceInText(bytes, this.root, this.copy);
  }

  /** Text with the project's path wherever it names the copy's. */
  outward(bytes: Buffer): Buffer {
    return replaceInText(bytes, this.copy, this.root);
  }
}
