// The main job on a scratch copy of a small sample: a dry run, its landing, and its undo.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";

const here = path.dirname(fileURLToPath(import.meta.url));
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "txedit-demo-"));
const project = path.join(scratch, "sample");
const SCRIPT = `tx.edit("src/app.ts", "parse(cfg)", "parse(cfg, strict)");
tx.scope(() => tx.insert("src/app.ts", 'import os from "node:os";\\n', { after: 'import fs from "node:fs";' }));
`;

function txedit(args, input) {
  console.log(`\n$ txedit ${input ? `<<'TS'\n${input}TS` : args.join(" ")}`);
  const { status, stdout, stderr } = spawnSync(
    process.execPath,
    [path.join(here, "..", "dist", "txedit.cjs"), ...args],
    { cwd: project, input, encoding: "utf8", env: { ...process.env, TXEDIT_HOME: path.join(scratch, "state") } },
  );
  process.stdout.write(stderr + stdout);
  if (status !== 0) throw new Error(`txedit exited with ${status}`);
  return /txedit apply (\w+)/.exec(stdout)?.[1];
}

try {
  fs.cpSync(path.join(here, "sample"), project, { recursive: true });
  const read = () => fs.readFileSync(path.join(project, "src", "app.ts"));
  const original = read();
  const undoId = txedit(["apply", txedit([], SCRIPT)]);
  console.log(`\n$ cat src/app.ts\n${read().toString().trimEnd()}`);
  txedit(["apply", undoId]);
  if (!read().equals(original)) throw new Error("the undo did not give the first bytes back");
  console.log("\nsrc/app.ts is back, byte for byte.");
} finally {
  fs.rmSync(scratch, { recursive: true });
}
