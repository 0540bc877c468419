import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { MB } from "./installation.mjs";
import { quoted, shell, txedit } from "./processes.mjs";
import { OLD_NAME, Tree } from "./tree.mjs";

/** Neither txedit nor git trusts its stat cache with a file written within a tick of the clock, which is at most this. */
const SETTLE_MS = 3000;
export const GROWTH_BOUNDS = { growthLimit: 12, peakLimit: 400 * MB };

/** A tree whose files are old enough for a stat cache, with a shadow git repository beside it. */
export class SnapshotTree extends Tree {
  #edits = 0;

  static async make(trial) {
    const tree = new SnapshotTree(trial);
    tree.shadow = path.join(trial.folder, "shadow.git");
    tree.emptyShadow();
    await delay(SETTLE_MS);
    return tree;
  }

  #git(line) {
    return shell(`export GIT_DIR=${quoted(this.shadow)} GIT_WORK_TREE=.; ${line}`);
  }

  emptyShadow() {
    fs.rmSync(this.shadow, { recursive: true, force: true });
    this.trial.run(this.#git("git init -q"));
  }

  /** Gives one file new content. The checks then look for that content in the snapshot. */
  editOne() {
    this.#edits++;
    this.latest = this.callers[this.#edits % this.callers.length];
    this.trial.write(this.path(this.latest), this.text(this.latest, this.#edits, OLD_NAME));
  }

  #holdsLatest(show) {
    const file = this.path(this.latest ?? 0);
    assert.ok(this.trial.run(show(file)).stdout === this.trial.read(file), `the snapshot lacks the bytes of ${file}`);
  }

  checkSnapshot(id) {
    this.#holdsLatest((file) => txedit("show", id, file));
  }

  snap(before) {
    return {
      before,
      command: txedit("snap", "--json"),
      check: ({ stdout }) => {
        const { id, files } = JSON.parse(stdout);
        assert.equal(files, this.trial.size);
        this.checkSnapshot(id);
      },
    };
  }

  shadowGit(before) {
    return {
      before,
      peer: true,
      command: this.#git("git add -A && git write-tree"),
      check: ({ stdout }) => {
        assert.equal(
          Number(this.trial.run(this.#git(`git ls-tree -r ${stdout.trim()} | wc -l`)).stdout),
          this.trial.size,
        );
        this.#holdsLatest((file) => this.#git(`git show ${stdout.trim()}:${file}`));
      },
    };
  }

  /** Takes both sides' first snapshot, untimed. */
  prime() {
    this.trial.ask("snap");
    if (this.trial.withPeers) this.trial.run(this.shadowGit().command);
  }
}
