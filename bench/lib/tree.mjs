import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { flushDisk } from "./processes.mjs";
import { FILE_BYTES, source } from "./sources.mjs";

export const OLD_NAME = "legacyFetch";
export const NEW_NAME = "fetchRecord";
const FILES_IN_A_FOLDER = 25;
const FOLDERS_IN_A_PACKAGE = 20;

/** `trial.size` TypeScript files under src/, of which one in `every` calls OLD_NAME. */
export class Tree {
  constructor(trial, every = 10) {
    Object.assign(this, { trial, every, all: Array.from({ length: trial.size }, (_, index) => index) });
    this.callers = this.all.filter((index) => index % every === 0);
    for (const index of this.all) trial.write(this.path(index), this.text(index, 0, OLD_NAME));
    // The stated limits would refuse a tree that --scale or --growth has made large.
    const [files, bytes] = [2 * trial.size, 2 * trial.size * FILE_BYTES];
    trial.settings({
      limits: { stagedFiles: files, stagedBytes: 2 * bytes },
      snapshot: { maxFiles: files, maxBytes: bytes },
    });
    flushDisk();
  }

  path(index) {
    const folder = Math.floor(index / FILES_IN_A_FOLDER);
    return `src/package${Math.floor(folder / FOLDERS_IN_A_PACKAGE)}/folder${folder}/file${index}.ts`;
  }

  /** A caller's text differs in each round, so that no run finds its content already in the store. */
  text(index, round, name) {
    return source(
      "ts",
      index,
      FILE_BYTES,
      index % this.every === 0 ? `export const loaded = ${name}("record", ${round});\n\n` : "",
    );
  }

  /** A contender that is to turn OLD_NAME into NEW_NAME. The warm-up also shows that it leaves all else alone. */
  renaming(contender) {
    const { trial } = this;
    return {
      ...contender,
      before: (round) => {
        for (const index of this.callers) trial.write(this.path(index), this.text(index, round, OLD_NAME));
        flushDisk();
      },
      check: (_, round) => {
        for (const index of round === 0 ? this.all : this.callers)
          assert.ok(trial.read(this.path(index)) === this.text(index, round, NEW_NAME), this.path(index));
        if (round > 0) return;
        const entries = fs.readdirSync(path.join(trial.root, "src"), { recursive: true, withFileTypes: true });
        assert.equal(entries.filter((entry) => !entry.isDirectory()).length, trial.size, "stray files");
      },
    };
  }
}
