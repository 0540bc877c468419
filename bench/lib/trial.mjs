import fs from "node:fs";
import path from "node:path";
import { canWeigh, commandLine, execute, median, quoted, txedit } from "./processes.mjs";

/** Variables that slow every Node start, or lead a program to the user's own settings. */
const UNSET = /^(NODE_|npm_|GIT_|XDG_|TXEDIT_|CLAUDE_|FORCE_COLOR$)/;

/** One row at one size: a project, a HOME and a store of its own, and the means to time commands there. */
export class Trial {
  #closers = [];
  #replays = [];

  /** `withPeers` is false when txedit is measured against itself at another size. */
  constructor(folder, { size, runs, withPeers, keep }) {
    Object.assign(this, {
      folder,
      size,
      runs,
      withPeers,
      keep,
      root: path.join(folder, "project"),
      state: path.join(folder, "state"),
    });
    this.ownEnv = { HOME: path.join(folder, "home"), TXEDIT_HOME: this.state };
    this.env = {
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !UNSET.test(name))),
      ...this.ownEnv,
    };
    for (const made of [this.root, this.state, this.ownEnv.HOME]) fs.mkdirSync(made);
    this.run({ argv: ["git", "init", "-q"] });
  }

  write(name, content) {
    const file = path.resolve(this.root, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content);
    return file;
  }

  /** Writes a script or an input beside the project, and returns its path. */
  aside(name, content) {
    return this.write(path.join(this.folder, name), content);
  }

  read(name) {
    return fs.readFileSync(path.join(this.root, name), "utf8");
  }

  settings(values) {
    this.write(path.join(this.state, "txedit.json"), JSON.stringify(values));
  }

  run(command, peakFile) {
    return execute(command, { cwd: this.root, env: this.env, peakFile });
  }

  /** An untimed txedit command, for setting up and checking. */
  ask(...args) {
    return JSON.parse(this.run(txedit(...args, "--json")).stdout);
  }

  /**
   * Runs the contenders in turn, round after round, and gives { ms, peak } under each one's key. A contender has:
   * - `command`, or a function that makes it
   * - `before(round)` and `check(output, round)`, untimed
   * - `peer`, unless it is txedit
   * - `once`, when it is so slow that its first run has to do.
   * Round 0 is the warm-up. It alone runs under time(1), whose own start would otherwise be added to both sides of a ratio.
   */
  async race(contenders) {
    const entries = Object.entries(contenders).filter(([, { peer }]) => this.withPeers || !peer);
    const results = Object.fromEntries(entries.map(([name]) => [name, { times: [] }]));
    const ready = async ({ before, command }, round) => {
      await before?.(round);
      return typeof command === "function" ? command() : command;
    };
    for (let round = 0; round <= this.runs; round++) {
      for (const [name, contender] of entries.filter(([, { once }]) => !once || round === 0)) {
        const output = this.run(
          await ready(contender, round),
          round === 0 && canWeigh ? path.join(this.folder, "peak") : undefined,
        );
        try {
          await contender.check?.(output, round);
        } catch (error) {
          throw new Error(`${name} gave the wrong result: ${error.message}`, { cause: error });
        }
        if (round === 0) results[name].peak = output.peak;
        if (round > 0 || contender.once) results[name].times.push(output.ms);
      }
    }
    if (this.keep) for (const [name, contender] of entries) this.replay(name, await ready(contender, this.runs + 1));
    return Object.fromEntries(
      Object.entries(results).map(([name, { times, peak }]) => [name, { ms: median(times), peak }]),
    );
  }

  replay(name, command) {
    this.#replays.push(`${commandLine(command)}  # ${name}`);
  }

  /** Shell lines that repeat the row's commands in a kept tree. */
  get replays() {
    const exported = Object.entries(this.ownEnv)
      .map(([name, value]) => `${name}=${quoted(value)}`)
      .join(" ");
    return [`cd ${quoted(this.root)}`, `unset NODE_EXTRA_CA_CERTS; export ${exported}`, ...this.#replays].join("\n");
  }

  onClose(closer) {
    this.#closers.push(closer);
  }

  async close() {
    for (const closer of this.#closers.splice(0).toReversed()) await closer();
    if (!this.keep) fs.rmSync(this.folder, { recursive: true, force: true });
  }
}
