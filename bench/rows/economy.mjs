import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { peerFile } from "../lib/peers.mjs";
import { commandLine, shell, txedit } from "../lib/processes.mjs";
import { USUAL_EDITS } from "../lib/usual-edits.mjs";

export const growth = false;
const COMMIT = "git add -A && git -c user.name=bench -c user.email=bench@example.invalid commit -qm edit";

export function measure(trial) {
  for (const part of ["src", "package.json"])
    fs.cpSync(peerFile("rxjs", part), path.join(trial.root, part), { recursive: true });
  const run = (line) => trial.run(shell(`txedit() { ${commandLine(txedit())} "$@"; }; cd src/internal\n${line}`));
  const stagedTree = () => run("git add -A && git write-tree").stdout;
  run(COMMIT);
  const total = { sent: 0, sentToShell: 0, read: 0, diff: 0 };
  for (const edit of USUAL_EDITS) {
    run(edit.shell);
    const expected = stagedTree();
    const diff = run("git diff --cached").stdout;
    run("git reset -q --hard");
    const { stdout, stderr } = run(edit.ours);
    assert.equal(
      stagedTree(),
      expected,
      `${edit.kind}: the two trees differ\n${run(`git diff --cached ${expected}`).stdout}`,
    );
    run(COMMIT);
    const sizes = {
      sent: edit.ours.length,
      sentToShell: edit.shell.length,
      read: (stdout + stderr).length,
      diff: diff.length,
    };
    for (const name of Object.keys(total)) total[name] += sizes[name];
    console.error(`${edit.kind}: ${JSON.stringify(sizes)}`);
  }
  const work = `a dozen usual edits to rxjs`;
  return [
    { work: `${work}: sent`, characters: total.sent, against: "the shell", theirs: total.sentToShell, limit: 1 },
    { work: `${work}: read`, characters: total.read, against: "`git diff`", theirs: total.diff, limit: 1 / 15 },
  ];
}
