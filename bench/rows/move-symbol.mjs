import assert from "node:assert/strict";
import path from "node:path";
import { nativeTsc } from "../lib/peers.mjs";
import { commandLine, median, quoted, shell, txedit } from "../lib/processes.mjs";
import { writeRxjs } from "../lib/rxjs.mjs";
import { seeded } from "../lib/sources.mjs";

const MOVES = 50;
const LEAST_DONE = 45;
const SEED = 1;
const EXPORTED = /^export (?:abstract )?(?:function|class|const|interface|type|enum) (\w+)/gm;

const copyOf = (file) => file.split("/")[1];

/** Each symbol with its target, which in turn is a new file in another folder and another symbol's file. */
function chooseMoves(files) {
  const random = seeded(SEED);
  const symbols = [...files.keys()].sort().flatMap((file) => {
    const names = new Set(Array.from(files.get(file).matchAll(EXPORTED), ([, name]) => name));
    return [...names].map((name) => ({ file, name }));
  });
  return Array.from({ length: MOVES }, (_, round) => {
    const [{ file, name }] = symbols.splice(random(symbols.length), 1);
    // In another copy, the names that a symbol needs are taken by that copy's own.
    const others = symbols.filter((other) => other.file !== file && copyOf(other.file) === copyOf(file));
    const fresh = path.join(path.dirname(file), "moved", `${name}.ts`);
    return { file, name, to: round % 2 === 0 ? fresh : others[random(others.length)].file };
  });
}

/** What the compiler itself reports, without the places, which a move changes. */
function typeErrors(trial) {
  const { stdout } = trial.run(shell(`${quoted(nativeTsc())} --noEmit; true`));
  return (stdout.match(/error TS.*/g) ?? []).sort();
}

export function measure(trial) {
  const moves = chooseMoves(writeRxjs(trial));
  const known = typeErrors(trial);
  const times = [];
  for (const { file, name, to } of moves) {
    const command = txedit("-e", `await tx.moveSymbol("${file}", "${name}", "${to}")`, "--apply", "--json");
    const { stdout, ms } = trial.run(shell(`${commandLine(command)}; true`));
    const { ok, undoId, error } = JSON.parse(stdout);
    if (!ok) {
      assert.ok(["EXISTS", "SCRIPT"].includes(error.code) && error.hint, stdout);
      console.error(`${name} was refused: ${error.message}`);
      continue;
    }
    assert.deepEqual(typeErrors(trial), known, `moving ${name} from ${file} to ${to} changed the type errors`);
    times.push(ms);
    trial.ask("apply", undoId);
  }
  assert.ok(times.length >= LEAST_DONE, `only ${times.length} of ${MOVES} moves were done`);
  const work = `move a symbol of rxjs, landed (${times.length} of ${MOVES} done, none with a new type error)`;
  return [{ work, ours: { ms: median(times) } }];
}
