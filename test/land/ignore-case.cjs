// Preloaded into the real command: paths in the project find a name whatever its case, as on macOS and Windows.
const fs = require("node:fs");
const path = require("node:path");

const { readdirSync, existsSync, statSync } = fs;
const root = process.env.IGNORE_CASE_BELOW ?? process.cwd();

function spelled(file) {
  if (typeof file !== "string" || !file.startsWith(root + path.sep)) return file;
  const [folder, name] = [spelled(path.dirname(file)), path.basename(file)];
  const names = existsSync(folder) && statSync(folder).isDirectory() ? readdirSync(folder) : [];
  return path.join(folder, names.find((other) => other.toLowerCase() === name.toLowerCase()) ?? name);
}

for (const name of [
  "lstatSync",
  "statSync",
  "existsSync",
  "readdirSync",
  "readFileSync",
  "open",
  "openSync",
  "chmodSync",
  "renameSync",
  "unlinkSync",
  "mkdirSync",
  "rmdirSync",
]) {
  const original = fs[name];
  fs[name] = (...args) => original(...args.map(spelled));
}

// As on those systems, only the native call answers in the disk's own spelling.
const { realpathSync } = fs;
fs.realpathSync = (file, ...rest) => {
  const real = realpathSync(spelled(file), ...rest);
  return typeof file === "string" && String(real).toLowerCase() === file.toLowerCase() ? file : real;
};
fs.realpathSync.native = (file, ...rest) => realpathSync.native(spelled(file), ...rest);

// Windows also gives the current folder back as it was typed.
const { chdir } = process;
process.chdir = (folder) => {
  const typed = path.resolve(folder);
  chdir(spelled(typed));
  process.cwd = () => typed;
};
