import assert from "node:assert/strict";
import { flushDisk, node, txedit } from "./processes.mjs";
import { source } from "./sources.mjs";

const SETTING = {
  ts: (value) => `const RETRIES = ${value};\n\n`,
  py: (value) => `RETRIES = ${value}\n\n\n`,
  rs: (value) => `const RETRIES: i64 = ${value};\n\n`,
};
const COMMENT = { ts: "//", py: "#", rs: "//" };

/** Contenders that edit one file. A last line that differs in each round keeps the store from knowing the content already. */
export function fileEdit(trial, file, before, after) {
  const last = (round) => `${COMMENT[file.split(".").at(-1)]} round ${round}\n`;
  const reset = (round) => {
    trial.write(file, before + last(round));
    flushDisk();
  };
  const holds = (text) => (_, round) =>
    assert.ok(trial.read(file) === text + last(round), `${file} is not as expected`);
  return {
    reset,
    isUnchanged: holds(before),
    isEdited: holds(after),
    landing: (command) => ({ command, before: reset, check: holds(after) }),
  };
}

/** A one-line edit to a file of `bytes`: the file's name, its text before and after, and the script. */
export function oneLineEdit(language, bytes) {
  const file = `src/app.${language}`;
  const [before, after] = [3, 5].map((value) => SETTING[language](value));
  const script = `tx.edit("${file}", ${JSON.stringify(before.trim())}, ${JSON.stringify(after.trim())})`;
  return {
    file,
    script,
    old: before.trim(),
    fresh: after.trim(),
    added: `+${after.trim()}`,
    before: source(language, 1, bytes, before),
    after: source(language, 1, bytes, after),
  };
}

/** Times the script's dry run, the `apply` of its id, and bare Node. `withShortForms` adds `sub` and a block. */
export function raceOneEdit(trial, language, { withShortForms = false } = {}) {
  const { file, script, old, fresh, added, before, after } = oneLineEdit(language, trial.size);
  const { reset, isUnchanged, isEdited } = fileEdit(trial, file, before, after);
  let id;
  const dryRun = (command) => ({
    command,
    before: reset,
    check(output, round) {
      isUnchanged(output, round);
      assert.ok(output.stdout.includes(added), "the diff lacks the edit");
      assert.equal(output.stderr, "", "the gate did not pass the file");
      [, id] = /dry-run (\w+):/.exec(output.stdout);
    },
  });
  const block = { ...txedit(), input: trial.aside("block.txt", `@@@ ${file} edit "${old}" "${fresh}"\n`) };
  return trial.race({
    dryRun: dryRun(txedit("-e", script)),
    apply: {
      command: () => txedit("apply", id ?? trial.ask("-e", script).id),
      check: (output, round) => {
        id = undefined;
        isEdited(output, round);
      },
    },
    ...(withShortForms && { sub: dryRun(txedit("sub", old, fresh, file)), block: dryRun(block) }),
    node: { peer: true, command: node("-e", "0") },
  });
}

export function oneEditLines({ dryRun, apply, node: theirs }, kind, bounds) {
  const against = { against: "`node -e 0`", theirs, ...bounds };
  return [
    { work: `one edit to ${kind}, dry run`, ours: dryRun, ...against },
    { work: `one edit to ${kind}, its apply`, ours: apply, ...against },
  ];
}
