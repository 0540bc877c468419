// Adds the prebuilt binaries that package-lock.json lacks. `npm install` leaves out an optional package that its
// registry does not offer, and `npm ci` then refuses the lock file on every platform.
// Usage: node scripts/complete-lock.mjs [--check] [FILE]
import fs from "node:fs";
import { parseArgs } from "node:util";

const PLATFORM = /-(android|darwin|freebsd|linux|win32)-(arm64|arm|ia32|x64)(?:-|$)/;
const EXACT_VERSION = /^\d+\.\d+\.\d+[\w.+-]*$/;

const { values, positionals } = parseArgs({ allowPositionals: true, options: { check: { type: "boolean" } } });
const file = positionals[0] ?? new URL("../package-lock.json", import.meta.url);
const lock = JSON.parse(fs.readFileSync(file, "utf8"));

function isLocked(name) {
  return Object.keys(lock.packages).some((place) => place.endsWith(`node_modules/${name}`));
}

/** All that `npm ci` needs to know to pass over a package, or to fetch it on its own platform. */
function entryFor(name, version) {
  const [, os, cpu] = PLATFORM.exec(name) ?? [];
  if (!os || !EXACT_VERSION.test(version)) throw new Error(`${name}@${version} is missing. Add its entry by hand.`);
  return { version, cpu: [cpu], optional: true, os: [os] };
}

const missing = Object.values(lock.packages)
  .flatMap(({ optionalDependencies = {} }) => Object.entries(optionalDependencies))
  .filter(([name]) => !isLocked(name));

if (missing.length > 0 && values.check) {
  console.error(`The lock file lacks ${missing.map(([name]) => name).join(", ")}. Run: npm run lock`);
  process.exitCode = 1;
} else if (missing.length > 0) {
  for (const [name, version] of missing) lock.packages[`node_modules/${name}`] = entryFor(name, version);
  // npm's own order, so that its next write changes nothing.
  lock.packages = Object.fromEntries(Object.entries(lock.packages).sort(([a], [b]) => a.localeCompare(b, "en")));
  fs.writeFileSync(file, `${JSON.stringify(lock, null, 2)}\n`);
}
