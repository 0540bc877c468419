// Type-checks the pi extension against pi's published types. Only pi's tarball is fetched: nothing of it is installed or run.
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";

const PI = "@earendil-works/pi-coding-agent";
const version = process.argv[2] ?? "1.10.0";
const root = fileURLToPath(new URL("../../..", import.meta.url));
const compiler = path.join(
  path.dirname(createRequire(import.meta.url).resolve("typescript/package.json")),
  "bin",
  "tsc",
);

const proof = `import type { ExtensionAPI, ExtensionCommandContext, ExtensionFactory } from "${PI}";
import extension from ${JSON.stringify(path.join(root, "src/agents/pi.entry.ts"))};
import type { CommandContext, Handler } from ${JSON.stringify(path.join(root, "src/agents/pi/api.ts"))};

export const factory: ExtensionFactory = extension;
export const context = (real: ExtensionCommandContext): CommandContext => real;
// @ts-expect-error Had pi's types not been found, everything would fit them.
export const misfit = (pi: ExtensionAPI, handler: Handler<{ noSuchField: string }>) => pi.on("before_agent_start", handler);
`;

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "txedit-pi-types-"));
try {
  const unpacked = path.join(folder, "node_modules", PI);
  fs.mkdirSync(unpacked, { recursive: true });
  const tarball = execFileSync("npm", ["pack", `${PI}@${version}`, "--silent", "--ignore-scripts"], {
    cwd: folder,
    encoding: "utf8",
  }).trim();
  execFileSync("tar", ["-xzf", path.join(folder, tarball), "-C", unpacked, "--strip-components=1"]);
  fs.writeFileSync(path.join(folder, "proof.mts"), proof);
  const compilerOptions = { typeRoots: [path.join(root, "node_modules", "@types")] };
  fs.writeFileSync(
    path.join(folder, "tsconfig.json"),
    JSON.stringify({ extends: path.join(root, "tsconfig.json"), compilerOptions, include: ["proof.mts"] }),
  );
  process.exitCode = spawnSync(process.execPath, [compiler, "-p", folder], { stdio: "inherit" }).status ?? 1;
  if (process.exitCode === 0) console.log(`the pi extension fits the types of pi ${version}`);
} finally {
  fs.rmSync(folder, { recursive: true, force: true });
}
