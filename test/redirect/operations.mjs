// Seeded random node:fs operations, and a player that runs them on any fs. Scripts under test import this file too.
export const START = {
  a: "alpha\n",
  "b/a": { content: "#!/bin/sh\n", mode: 0o755 },
  "b/b/c": Buffer.from([0, 255, 13, 10]),
  "b/c": { link: "b/../a" },
  c: { link: "b" },
  d: { folder: true, mode: 0o750 },
};

export function randomOperations(seed, count) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  const below = (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    return Math.floor(((state >>> 0) / 2 ** 32) * limit);
  };
  const pick = (...choices) => choices[below(choices.length)];
  const plain = () => Array.from({ length: pick(1, 1, 1, 2, 2, 3) }, () => pick("a", "b", "c", "d", "e")).join("/");
  const file = () => plain() + (below(12) === 0 ? "/" : "");
  const looked = () => file() + (below(12) === 0 ? pick("/.", "/../a") : "");
  const text = () => pick("", "x", "é\r\n", "some longer text\n", "\0\uFEFF") + pick("", below(100));
  const mode = () => pick(0o700, 0o755, 0o775, 0o711);
  const slot = () => ({ slot: below(3) });
  const position = () => pick(null, null, 0, below(24));
  const makers = [
    () => [
      "writeFile",
      file(),
      text(),
      pick({}, { flag: "wx" }, { flag: "r+" }, { mode: 0o600 }, { encoding: "utf16le" }),
    ],
    () => ["writeFile", plain(), text()],
    () => ["appendFile", file(), text()],
    () => ["readFile", looked(), "latin1"],
    () => ["truncate", file(), below(12)],
    () => ["mkdir", file(), pick({}, { mode: 0o700 })],
    () => ["mkdir", plain(), { recursive: true }],
    () => ["rmdir", file()],
    () => ["unlink", file()],
    () => ["rm", plain(), pick({ recursive: true }, { recursive: true, force: true }, {})],
    () => ["rename", file(), file()],
    () => ["rename", plain(), plain()],
    () => ["copyFile", plain(), file(), pick(0, 1)],
    () => ["symlink", plain(), file()],
    () => ["readlink", looked()],
    () => ["chmod", file(), mode()],
    () => [pick("stat", "lstat"), looked(), { bigint: pick(true, false) }],
    () => [pick("exists", "realpath"), plain()],
    () => ["access", looked(), pick(0, 1, 4)],
    () => ["readdir", pick(".", looked()), { withFileTypes: pick(true, false) }],
    () => ["open", slot(), file(), pick("r", "r+", "w", "w+", "a", "a+", "wx", "ax+")],
    () => ["open", slot(), plain(), pick("r+", "w+", "a+")],
    () => ["write", slot(), `${text()}!`, position()],
    () => ["write", slot(), `${text()}!`, position()],
    () => ["writev", slot(), [text(), "v"], position()],
    () => ["read", slot(), 1 + below(20), position()],
    () => ["readv", slot(), [1 + below(4), 1 + below(9)], position()],
    () => ["ftruncate", slot(), below(20)],
    () => ["fchmod", slot(), mode()],
    () => ["fstat", slot()],
  ];
  return Array.from({ length: count }, () => pick(...makers)());
}

const summary = (stats) => ({
  mode: Number(stats.mode),
  size: stats.isDirectory() ? 0 : Number(stats.size),
  type: typeof stats.size,
});
const nameAndKind = (entry) =>
  typeof entry === "string"
    ? entry
    : `${entry.name} ${entry.isFile()} ${entry.isDirectory()} ${entry.isSymbolicLink()}`;

/** What each operation gave or threw. `call(name, ...args)` makes one node:fs call, in any form. */
export async function play(operations, root, call) {
  const slots = [];
  const at = (name) => `${root}/${name}`;
  const hide = (text) => text.replaceAll(root, "");
  const perform = async (name, first, ...rest) => {
    if (name === "open") {
      const fd = await call("open", at(rest[0]), rest[1]);
      if (slots[first.slot] !== undefined) await call("close", slots[first.slot]);
      slots[first.slot] = fd;
      return "opened";
    }
    if (typeof first === "object") {
      const fd = slots[first.slot];
      if (fd === undefined) return "not open";
      if (name === "fstat") return summary(await call(name, fd));
      if (name === "writev")
        return call(
          name,
          fd,
          rest[0].map((text) => Buffer.from(text)),
          rest[1],
        );
      if (!name.startsWith("read")) return call(name, fd, ...rest);
      const buffers = [rest[0]].flat().map((size) => Buffer.alloc(size));
      const count = await (name === "read"
        ? call(name, fd, buffers[0], 0, rest[0], rest[1])
        : call(name, fd, buffers, rest[1]));
      return [count, Buffer.concat(buffers).toString("hex")];
    }
    // Which failures force passes over differs between Node's versions.
    if (
      rest[0]?.force &&
      (await call("lstat", at(first)).then(
        () => false,
        ({ code }) => code !== "ENOENT",
      ))
    )
      return "skipped";
    if (name === "symlink") return call(name, first, at(rest[0]));
    // libuv deletes the destination when the source turns out to be a folder, which is not worth copying.
    if (name === "copyFile" && (await call("stat", at(first))).isDirectory()) return "skipped";
    if (name === "rename" || name === "copyFile") return call(name, at(first), at(rest[0]), ...rest.slice(1));
    const result = await call(name, at(first), ...rest);
    if (name.endsWith("stat")) return summary(result);
    return name === "readdir" ? result.map(nameAndKind).toSorted() : typeof result === "string" ? hide(result) : result;
  };
  const outcomes = [];
  for (const operation of operations) {
    const outcome = await perform(...operation).catch(({ code, errno, syscall, message }) => {
      // Node does these in several steps, so the system call that it names differs between its versions and its forms.
      if (["rm", "realpath"].includes(operation[0]) || operation[2]?.recursive) return code;
      return { code, errno, syscall, message: hide(message) };
    });
    outcomes.push(`${JSON.stringify(operation)} gives ${JSON.stringify(outcome)}`);
  }
  for (const fd of slots) if (fd !== undefined) await call("close", fd);
  return outcomes;
}

export const syncCalls =
  (fs) =>
  async (name, ...args) =>
    fs[`${name}Sync`](...args);

export const callbackCalls =
  (fs) =>
  (name, ...args) =>
    new Promise((resolve, reject) =>
      fs[name](...args, name === "exists" ? resolve : (error, value) => (error ? reject(error) : resolve(value))),
    );
