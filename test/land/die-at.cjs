// Preloaded into the real command: it is killed just before its Nth call that changes the project's tree.
const fs = require("node:fs");

const descriptors = new Set();
let calls = 0;

const noting = (callback) => (error, descriptor) => {
  descriptors.add(descriptor);
  callback(error, descriptor);
};

for (const name of [
  "open",
  "openSync",
  "writeSync",
  "fsync",
  "closeSync",
  "chmodSync",
  "symlinkSync",
  "renameSync",
  "unlinkSync",
  "mkdirSync",
  "rmdirSync",
]) {
  const original = fs[name];
  fs[name] = (...args) => {
    const inTree =
      descriptors.has(args[0]) || args.some((arg) => typeof arg === "string" && arg.startsWith(process.cwd()));
    const counts = inTree && (name !== "openSync" || fs.statSync(args[0]).isDirectory());
    if (counts && ++calls === Number(process.env.DIE_AT)) process.kill(process.pid, "SIGKILL");
    if (counts && name === "open") args.push(noting(args.pop()));
    const result = original(...args);
    if (counts && name === "openSync") descriptors.add(result);
    if (name === "closeSync") descriptors.delete(args[0]);
    return result;
  };
}
