// Every test file gets its own HOME and TXEDIT_HOME, so that nothing reads or changes the machine's own.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterAll } from "vitest";

const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "txedit-test-")));
process.env.RUSTUP_HOME ??= path.join(os.homedir(), ".rustup");
process.env.TXEDIT_TEST_SCRATCH = scratch;
process.env.HOME = path.join(scratch, "home");
process.env.TXEDIT_HOME = path.join(scratch, "state");
for (const name of [
  "XDG_CONFIG_HOME",
  "XDG_STATE_HOME",
  "NODE_EXTRA_CA_CERTS",
  "FORCE_COLOR",
  "NO_COLOR",
  "TXEDIT_SESSION",
])
  delete process.env[name];
fs.mkdirSync(process.env.HOME);
if (process.env.TXEDIT_TEST_BINDING) {
  fs.mkdirSync(process.env.TXEDIT_HOME);
  fs.writeFileSync(
    path.join(process.env.TXEDIT_HOME, "txedit.json"),
    JSON.stringify({ mergeBinding: process.env.TXEDIT_TEST_BINDING }),
  );
}

afterAll(() => fs.rmSync(scratch, { recursive: true, force: true }));
