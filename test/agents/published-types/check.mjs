// Type-checks what txedit gives each agent against that agent's published types. It needs a build.
// Only tarballs are fetched: nothing of an agent is installed or run. Arguments such as NAME@VERSION replace a pin.
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { PROOFS } from "./proofs.mjs";

const root = fileURLToPath(new URL("../../..", import.meta.url));
const typescript = path.dirname(createRequire(import.meta.url).resolve("typescript/package.json"));
const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "txedit-published-types-")));
const project = path.join(folder, "project");

function write(file, text, mode = 0o644) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text, { mode });
}

/** Gives the name and the version that it took. */
function unpack(name, pinned) {
  const wanted = process.argv.slice(2).find((given) => given.startsWith(`${name}@`)) ?? `${name}@${pinned}`;
  const unpacked = path.join(folder, "node_modules", name);
  fs.mkdirSync(unpacked, { recursive: true });
  const packed = execFileSync("npm", ["pack", wanted, "--silent", "--ignore-scripts"], {
    cwd: folder,
    encoding: "utf8",
  });
  execFileSync("tar", ["-xzf", path.join(folder, packed.trim()), "-C", unpacked, "--strip-components=1"]);
  return wanted;
}

/** An empty file stands for a new Claude Code, so that init writes the later events too. */
function runInit() {
  const claude = path.join(folder, "claude");
  write(path.join(claude, "claude"), "", 0o755);
  write(path.join(claude, "package.json"), JSON.stringify({ name: "@anthropic-ai/claude-code", version: "99.0.0" }));
  write(path.join(project, "txedit.json"), "{}");
  const env = { HOME: path.join(folder, "home"), TXEDIT_HOME: path.join(folder, "state"), PATH: claude };
  fs.mkdirSync(env.HOME);
  const command = [path.join(root, "dist", "txedit.cjs"), "init", "--agent", Object.keys(PROOFS).join()];
  execFileSync(process.execPath, command, { cwd: project, env, stdio: "pipe" });
}

/** What a proof is made from. */
const material = {
  source: (name) => JSON.stringify(path.join(root, "src", name)),
  written: (name) => JSON.parse(fs.readFileSync(path.join(project, name), "utf8")),
  /** The text of the scripts in a folder of a package, for an agent whose types leave its hooks out. */
  scripts(name) {
    const top = path.join(folder, "node_modules", name);
    const files = fs.readdirSync(top, { recursive: true }).filter((file) => file.endsWith(".js"));
    return files.map((file) => fs.readFileSync(path.join(top, file), "utf8")).join("\n");
  },
};

function typeCheck() {
  const compilerOptions = { typeRoots: [path.join(root, "node_modules", "@types")] };
  const settings = { extends: path.join(root, "tsconfig.json"), compilerOptions, include: ["*.mts"] };
  write(path.join(folder, "tsconfig.json"), JSON.stringify(settings));
  const compiler = path.join(typescript, "bin", "tsc");
  return spawnSync(process.execPath, [compiler, "--pretty", "-p", folder], { stdio: "inherit" }).status ?? 1;
}

try {
  runInit();
  const checked = Object.entries(PROOFS).map(([agent, { packages, proof }]) => {
    const taken = Object.entries(packages).map(([name, version]) => unpack(name, version));
    write(path.join(folder, `${agent}.mts`), proof(material));
    return `${agent} fits ${taken.join(" and ")}`;
  });
  process.exitCode = typeCheck();
  if (process.exitCode === 0) console.log(checked.join("\n"));
} finally {
  fs.rmSync(folder, { recursive: true, force: true });
}
