// Packs and installs txedit as a user gets it, and weighs the result.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

export const CHECKOUT = fileURLToPath(new URL("../..", import.meta.url));
export const MB = 1_000_000;
export const INSTALLED_LIMIT = 200 * MB;
const LARGEST_PARTS = 6;

export function npm(args, cwd, env = process.env) {
  // `npm run` exports the checkout as the prefix, which must not steer an install elsewhere.
  const own = Object.entries(env).filter(([name]) => !/^npm_(config_local_prefix|package_|lifecycle_)/.test(name));
  execFileSync("npm", [...args, "--no-audit", "--no-fund"], {
    cwd,
    env: Object.fromEntries(own),
    encoding: "utf8",
    stdio: "pipe",
  });
}

/** Returns the tarball's path. */
export function pack(folder) {
  npm(["pack", "--pack-destination", folder], CHECKOUT);
  return path.join(
    folder,
    fs.readdirSync(folder).find((name) => name.endsWith(".tgz")),
  );
}

export function install(source, project, env) {
  fs.mkdirSync(project, { recursive: true });
  fs.writeFileSync(path.join(project, "package.json"), JSON.stringify({ name: "user", private: true, type: "module" }));
  npm(["install", "--ignore-scripts=false", "--prefer-offline", source], project, env);
}

export function bytesUnder(file) {
  const stats = fs.lstatSync(file);
  return stats.isDirectory()
    ? fs.readdirSync(file).reduce((sum, name) => sum + bytesUnder(path.join(file, name)), 0)
    : stats.size;
}

/** The total, and the largest packages as [{ name, bytes }]. */
export function installedSize(project) {
  const modules = path.join(project, "node_modules");
  const inScope = (scope) => fs.readdirSync(path.join(modules, scope)).map((name) => `${scope}/${name}`);
  const parts = fs
    .readdirSync(modules)
    .flatMap((name) => (name.startsWith("@") ? inScope(name) : [name]))
    .map((name) => ({ name, bytes: bytesUnder(path.join(modules, name)) }));
  return {
    bytes: parts.reduce((sum, part) => sum + part.bytes, 0),
    largest: parts.toSorted((a, b) => b.bytes - a.bytes).slice(0, LARGEST_PARTS),
  };
}
