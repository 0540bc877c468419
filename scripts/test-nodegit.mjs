// Runs the merge tests on the real nodegit. It compiles for minutes, so the build is kept outside the checkout.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

const version = JSON.parse(fs.readFileSync("package.json", "utf8")).peerDependencies.nodegit;
const cache = path.join(
  process.env.XDG_CACHE_HOME ?? path.join(os.homedir(), ".cache"),
  "txedit",
  `nodegit-${version}-abi${process.versions.modules}`,
);
const modules = path.join(cache, "node_modules");

function run(command, args, { cwd, env } = {}) {
  const { status } = spawnSync(command, args, { cwd, stdio: "inherit", env: { ...process.env, ...env } });
  if (status !== 0) process.exit(status ?? 1);
}

if (
  spawnSync(process.execPath, ["-e", "require('nodegit')"], { env: { ...process.env, NODE_PATH: modules } }).status !==
  0
) {
  console.log(
    `Installing nodegit ${version} in ${cache}. Without a prebuilt binary this needs a C++ compiler and libkrb5-dev.`,
  );
  fs.mkdirSync(cache, { recursive: true });
  fs.writeFileSync(path.join(cache, "package.json"), "{}\n");
  // Node's own headers, where it has them, spare node-gyp a download.
  const prefix = path.dirname(path.dirname(fs.realpathSync(process.execPath)));
  const headers = fs.existsSync(path.join(prefix, "include", "node", "node.h")) ? { npm_config_nodedir: prefix } : {};
  run("npm", ["install", "--no-audit", "--no-fund", "--prefix", cache, `nodegit@${version}`], {
    cwd: cache,
    env: { JOBS: "max", ...headers },
  });
}
run(process.execPath, ["build/build.mjs"]);
run("npx", ["vitest", "run", "test/merge"], { env: { NODE_PATH: modules, TXEDIT_TEST_BINDING: "nodegit" } });
