// A test must see the plan, and a dry run must not reach the project, however the project is laid out.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { committed, git } from "../support/git.ts";
import { makeTree, readTree, writeTree } from "../support/tree.ts";
import { bulk, has, inBothModes, pathsWith } from "./support.ts";

const sh = (cwd, line) => execFileSync("sh", ["-c", line], { cwd, encoding: "utf8", stdio: "pipe" });
const project = (files) => makeTree({ "txedit.json": "{}", ...files });
const LIB = { "packages/lib/index.js": 'module.exports = "disk";' };
const PLANNED_LIB = { "packages/lib/index.js": 'module.exports = "plan";' };
const PLUGIN = 'module.exports = require("@s/lib");';
const stamps = (folder) => sh(folder, "find . -printf '%p %C@\\n' | sort");

inBothModes((at, isBound) => {
  test.each([
    ["small", {}],
    ["large", bulk("node_modules/big")],
  ])("npm: a %s node_modules leads to the plan, also through a package that needs the project's", (_, more) => {
    const root = project({
      ...LIB,
      ...more,
      "node_modules/@s/lib": { link: "../../packages/lib" },
      "node_modules/plugin/index.js": PLUGIN,
      "node_modules/plugin/package.json": '{"peerDependencies":{"@s/lib":"*"}}',
      "node_modules/runner/cli.js": { content: '#!/usr/bin/env node\nconsole.log(require("plugin"))', mode: 0o755 },
      "node_modules/runner/package.json": '{"dependencies":{"plugin":"*"}}',
      "node_modules/.bin/runner": { link: "../runner/cli.js" },
    });
    writeTree(root, { "node_modules/absolute": { link: path.join(root, "packages/lib") } });
    const tx = at(root);
    const line = `node -p 'require("@s/lib") + require("absolute")'; node_modules/.bin/runner`;
    expect(tx.try(tx.plan(PLANNED_LIB), line).output).toBe("planplan\nplan\n");
  });

  test("pnpm: a peer's link in the store leads to the plan", () => {
    const root = project({
      ...LIB,
      ...bulk("node_modules/.pnpm/big@1/node_modules/big"),
      "node_modules/.pnpm/plugin@1/node_modules/plugin/index.js": PLUGIN,
      "node_modules/.pnpm/plugin@1/node_modules/@s/lib": { link: "../../../../../packages/lib" },
      "packages/app/node_modules/plugin": { link: "../../../node_modules/.pnpm/plugin@1/node_modules/plugin" },
      "packages/app/node_modules/big": { link: "../../../node_modules/.pnpm/big@1/node_modules/big" },
      "packages/app/node_modules/@s/lib": { link: "../../../lib" },
      "packages/app/test.js": 'console.log(require("plugin"), require("@s/lib"), require.resolve("big/7") !== "")',
    });
    const tx = at(root);
    expect(tx.try(tx.plan(PLANNED_LIB), "cd packages/app; node test.js").output).toBe("plan plan true\n");
  });

  test("a change to a large node_modules is seen by the next run, and a new package there is dropped", () => {
    const root = project(bulk("node_modules/big"));
    const tx = at(root);
    const result = tx.exec("mkdir node_modules/new; echo 1 > node_modules/new/index.js");
    expect(pathsWith(result, "not-staged")).toEqual(["node_modules"]);
    writeTree(root, { "node_modules/later/index.js": "" });
    expect(tx.exec("ls node_modules").output).toBe("big\nlater\n");
  });

  test("a write into a large ignored folder is dropped, or the folder is named as real", () => {
    const root = project({ ".gitignore": "data\n", ...bulk("data") });
    const { notes } = at(root).exec("echo new > data/7");
    expect(readTree(root)["data/7"]).toBe(isBound ? "" : "new\n");
    expect(notes.join()).toContain(isBound ? "not staged: data" : "what is in data");
  });

  test.runIf(has("python3")).each([
    ["small", () => ({})],
    ["large", (packages) => bulk(`${packages}/big`)],
  ])("Python: an editable install in a %s environment leads to the plan", (_, more) => {
    const root = project({ "src/pkg/__init__.py": 'V = "disk"\n' });
    sh(root, "python3 -m venv --without-pip .venv");
    const packages = path.relative(
      root,
      sh(root, ".venv/bin/python -c 'import site; print(site.getsitepackages()[0])'").trim(),
    );
    writeTree(root, {
      ...more(packages),
      [`${packages}/__editable__.pkg.pth`]: `${root}/src\n`,
      ".venv/bin/tool": { content: `#!${root}/.venv/bin/python\nimport pkg; print(pkg.V)\n`, mode: 0o755 },
    });
    // This leaves bytecode for a source of the same size, within the same second or so.
    sh(root, ".venv/bin/tool");
    const tx = at(root, { PATH: `${root}/.venv/bin:${process.env.PATH}` });
    const seen = ["plan", "next"].map(
      (word) => tx.try(tx.plan({ "src/pkg/__init__.py": `V = "${word}"\n` }), "tool").output,
    );
    expect(seen).toEqual(["plan\n", "next\n"]);
    expect(sh(root, ".venv/bin/tool")).toBe("disk\n");
  });

  test.runIf(has("go"))("Go: a replace that leaves the root is found", { timeout: 180_000 }, () => {
    const top = makeTree({
      "dep/go.mod": "module dep\n",
      "dep/dep.go": 'package dep\n\nconst Name = "dep"\n',
      "app/txedit.json": "{}",
      "app/go.mod": "module app\n\nrequire dep v0.0.0\n\nreplace dep => ../dep\n",
    });
    const tx = at(path.join(top, "app"), { GOPROXY: "off" });
    const id = tx.plan({ "main.go": 'package main\n\nimport "dep"\n\nfunc main() { println(dep.Name) }\n' });
    expect(tx.try(id, "go run .").output).toBe("dep\n");
  });

  test.runIf(has("cargo"))(
    "Cargo: each try builds its own plan, stays warm, and spoils no build",
    { timeout: 180_000 },
    () => {
      const manifest = (name) => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n`;
      const lib = (word) => ({ "lib/src/lib.rs": `pub const V: &str = "${word}";\n` });
      const root = project({
        ".gitignore": "target\n",
        "Cargo.toml": '[workspace]\nmembers = ["app", "lib"]\nresolver = "2"\n',
        "lib/Cargo.toml": manifest("lib"),
        ...lib("disk"),
        "app/Cargo.toml": `${manifest("app")}[dependencies]\nlib = { path = "../lib" }\n`,
        "app/src/main.rs": 'fn main() { println!("{}", lib::V); }\n',
      });
      const run = "cargo run -q --offline";
      sh(root, run);
      const tx = at(root);
      const id = tx.plan(lib("plan"));
      expect(tx.try(id, run).output).toBe("plan\n");
      expect(tx.try(id, "cargo build --offline").output).not.toContain("Compiling");
      expect(tx.exec(run).output).toBe("disk\n");
      expect(sh(root, run)).toBe("disk\n");
    },
  );

  test.runIf(has("make"))("make: an ignored output is never taken for built, here or there", () => {
    const root = project({
      ".gitignore": "dist\n",
      Makefile: "dist/out: in\n\t@mkdir -p dist; cp in $@; echo built\n",
      in: "disk\n",
    });
    const make = "make -s; cat dist/out";
    const tx = at(root);
    const id = tx.plan({ in: "plan\n" });
    expect(tx.try(id, make).output).toBe("built\nplan\n");
    expect(tx.try(id, make).output).toBe("plan\n");
    expect(sh(root, make)).toBe("built\ndisk\n");
    expect(tx.try(id, make).output).toBe("built\nplan\n");
    expect(tx.exec("cat dist/out").output).toBe("disk\n");
    expect(tx.exec(make).output).toMatch(/disk\n$/);
  });

  test.runIf(has("make"))("make: a generated source that is out of date stays so", () => {
    const root = project({
      ".gitignore": "*.o\n",
      "a.o": "",
      Makefile: "out: in\n\t@cp in out\n",
      in: "new\n",
      out: "old\n",
    });
    fs.utimesSync(path.join(root, "out"), 1000, 1000);
    const tx = at(root);
    expect(tx.exec("make -s").files).toMatchObject([{ path: "out" }]);
    expect(tx.exec("make -s").files).toMatchObject([{ path: "out" }]);
  });

  test("an absolute path as an argument leads into the copy, and the copy's path is never shown", () => {
    const root = project({ a: "old\n" });
    const tx = at(root);
    expect(tx.run("exec", "--", "sed", "-i", "s/old/new/", path.join(root, "a")).files).toMatchObject([{ path: "a" }]);
    expect(readTree(root).a).toBe("old\n");
    expect(tx.exec('pwd -P; pwd -P > where; ln -s "$(pwd -P)/a" link', "--apply").output).toBe(`${root}\n`);
    expect(readTree(root)).toMatchObject({ where: `${root}\n`, link: { link: `${root}/a` } });
  });

  test("a write by an absolute path is staged, or else is reported and can be undone", () => {
    const root = project({ a: "old\n" });
    const tx = at(root);
    const result = tx.exec(`echo new > ${root}/a`);
    expect(result.files).toHaveLength(isBound ? 1 : 0);
    expect(pathsWith(result, "reached-project")).toEqual(isBound ? [] : ["a"]);
    if (!isBound) tx.run("undo");
    expect(readTree(root).a).toBe("old\n");
  });

  test("a read by an absolute path sees the plan, or else a note says that it may not", () => {
    const root = project({ a: "disk" });
    const tx = at(root);
    const { output, notes } = tx.try(tx.plan({ a: "plan" }), `cat ${root}/a`);
    expect(output).toBe(isBound ? "plan" : "disk");
    expect(notes.some((note) => note.includes("absolute path"))).toBe(!isBound);
  });

  test("links that leave the root can be read and are named, and one that comes back leads into the copy", () => {
    const top = makeTree({
      "side/x": "beside\n",
      "app/txedit.json": "{}",
      "app/a": "disk\n",
      "app/out": { link: "../side" },
    });
    writeTree(top, { "app/round": { link: "../app/a" }, "app/absolute": { link: path.join(top, "app/a") } });
    const { output, notes } = at(path.join(top, "app")).exec("echo new > absolute; cat out/x round");
    expect(output).toBe("beside\nnew\n");
    expect(notes).toContainEqual(expect.stringMatching(/links leave the project.*: out$/));
    expect(readTree(top)["app/a"]).toBe("disk\n");
  });

  test("a command runs in the current subfolder", () => {
    const root = project({ "sub/a": "1", b: "1" });
    const { files, output } = at(path.join(root, "sub")).exec("pwd; echo 2 > a; echo 2 > ../b");
    expect(output).toBe(`${root}/sub\n`);
    expect(files.map((file) => file.path)).toEqual(["b", "sub/a"]);
  });

  test.each([
    ["a repository", (top) => top],
    ["a folder of a larger repository", (top) => path.join(top, "sub")],
    [
      "a linked worktree",
      (top) => {
        const root = path.join(makeTree(), "other");
        git(top, "worktree", "add", "-q", root);
        return root;
      },
    ],
  ])("git works in %s, and the real one is not written", (_, rootIn) => {
    const top = committed({ a: "1\n", "sub/a": "1\n", "sub/txedit.json": "{}" });
    const tx = at(rootIn(top));
    const id = tx.plan({ a: "2\n" });
    // Without a namespace, git renews the time of an object that it finds it need not write.
    const renewable = isBound ? /^$/ : /(?<=objects\/\w\w\/\w+) .*/g;
    const state = () => stamps(path.join(top, ".git")).replace(renewable, "");
    const before = state();
    const commit = "git -c user.name=t -c user.email=t@example.invalid commit -qam tried";
    const { output } = tx.try(id, `git diff --name-only --relative; ${commit}; git tag t; git log --format=%s`);
    expect(output).toBe("a\ntried\nstart\n");
    expect(state()).toBe(before);
    expect(tx.try(id, "git log --format=%s; git tag").output).toBe("start\n");
  });

  test("a plan may change an ignored file, which is as the disk has it afterwards", () => {
    const root = project({ ".gitignore": "dist\n", "dist/a": "disk ", "dist/b": "b" });
    const tx = at(root);
    expect(tx.try(tx.plan({ "dist/a": "plan " }), "cat dist/*").output).toBe("plan b");
    const result = tx.exec("cat dist/*; echo x > dist/a");
    expect(result.output).toBe("disk b");
    expect(result.files).toEqual([]);
  });
});
