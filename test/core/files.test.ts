import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { apply } from "../../src/workspace/land/apply.ts";
import { thrownBy } from "../support/stage.ts";
import { makeTree, raw, readTree } from "../support/tree.ts";
import { after, txOn, workspaceOn } from "../support/workspace.ts";

describe("globs", () => {
  const files = {
    ".gitignore": "out/\n*.log\n!keep.log\n",
    ".dot.ts": "",
    "a.ts": "",
    "src/b.ts": "",
    "src/deep/c.tsx": "",
    "out/d.ts": "",
    "x.log": "",
    "keep.log": "",
    "node_modules/m/e.ts": "",
    ".git/f.ts": "",
    "app/[id].tsx": "",
    "app/i.tsx": "",
    "app/(shop)/[slug]/page.tsx": "",
  };
  test.each([
    ["*.ts", [".dot.ts", "a.ts"]],
    ["**/*.ts", [".dot.ts", "a.ts", "src/b.ts"]],
    ["./src/**/*.{ts,tsx}", ["src/b.ts", "src/deep/c.tsx"]],
    ["src", ["src/b.ts", "src/deep/c.tsx"]],
    [["src/**", "!src/deep"], ["src/b.ts"]],
    ["*.log", ["keep.log"]],
    ["out/d.ts", ["out/d.ts"]],
    ["out/*.ts", []],
    ["app/[id].tsx", ["app/[id].tsx"]],
    ["app/(shop)/[slug]/*.tsx", ["app/(shop)/[slug]/page.tsx"]],
    ["**/(shop)/**", ["app/(shop)/[slug]/page.tsx"]],
    ["missing.ts", []],
  ])("%j", (pattern, expected) => expect(txOn(files).tx.glob(pattern)).toEqual(expected));

  test("see staged files and staged ignore rules", () => {
    const { tx } = txOn({ a: "", b: "" });
    tx.move("a", "new/c");
    tx.write(".gitignore", "b\n");
    expect(tx.glob("**")).toEqual([".gitignore", "new/c"]);
  });
});

describe("the overlay", () => {
  test("a read is no change, and neither is writing the old bytes back", () => {
    expect(
      after({ a: "1", "d/b": "2" }, (tx) => {
        tx.write("a", tx.read("d/b"));
        tx.write("a", "1");
        tx.move("d", "e");
        tx.move("e", "d");
        tx.readBytes("a").fill(0);
      }),
    ).toEqual({});
  });

  test("an edit goes through a link, and remove takes only the link", () => {
    expect(
      after({ "d/real": "1", link: { link: "d/real" } }, (tx) => {
        tx.edit("link", "1", "2");
        tx.remove("link");
      }),
    ).toEqual({ "d/real": "2", link: null });
  });

  test.each([
    ["..", (tx) => tx.write("../x", ""), "OUTSIDE_ROOT"],
    ["a link out of the root", (tx) => tx.write("out/x", ""), "OUTSIDE_ROOT"],
    ["a staged link out of the root", (tx) => [tx.symlink("/tmp", "t"), tx.write("t/x", "")], "OUTSIDE_ROOT"],
    ["the root itself", (tx) => tx.remove("."), "OUTSIDE_ROOT"],
    [".git in any case", (tx) => tx.write("sub/.GIT/config", ""), "OUTSIDE_ROOT"],
    ["a folder that holds a repository", (tx) => tx.remove("repo"), "OUTSIDE_ROOT"],
    ["the store", (tx) => tx.write(".txedit/x", ""), "OUTSIDE_ROOT"],
    ["a move onto a file", (tx) => tx.move("a", "d/b"), "EXISTS"],
    ["a move into itself", (tx) => tx.move("d", "d/e"), "EXISTS"],
    ["a file as a folder", (tx) => tx.write("a/x", ""), "EXISTS"],
    ["a missing file", (tx) => tx.remove("zzz"), "NOT_FOUND"],
    ["a folder as a file", (tx) => tx.read("d"), "NOT_FOUND"],
    ["a decimal mode", (tx) => tx.chmod("a", 755), "SCRIPT"],
    ["a loop of links", (tx) => tx.write("loop", ""), "IO"],
    ["a name that is too long", (tx) => tx.write("n".repeat(256), ""), "IO"],
  ])("refuses %s", (_, body, code) => {
    const { tx } = txOn({ a: "", "d/b": "", out: { link: ".." }, loop: { link: "loop" }, "repo/.git/HEAD": "" });
    expect(thrownBy(() => body(tx)).code).toBe(code);
  });

  test("a call that passes a limit stages nothing", () => {
    const { tx, staged } = txOn({
      "txedit.json": '{ "limits": { "stagedFiles": 2, "stagedBytes": 100 } }',
      "d/a": "",
      "d/b": "",
      "d/c": "",
      big: "x".repeat(101),
    });
    for (const body of [
      () => tx.remove("d"),
      () => tx.copy("d", "e"),
      () => tx.write("n", "x".repeat(101)),
      () => tx.read("big"),
    ])
      expect(thrownBy(body).code).toBe("LIMIT");
    expect(staged()).toEqual({});
    expect(tx.exists("e")).toBe(false);
  });
});

test("random calls leave the overlay as they leave a real folder; apply gives that folder, and undo the first", async () => {
  const name = fc.array(fc.constantFrom("a", "b", "c"), { minLength: 1, maxLength: 3 }).map((parts) => parts.join("/"));
  const operation = fc.tuple(
    fc.constantFrom("write", "write", "remove", "move", "move", "copy", "symlink", "chmod"),
    name,
    name,
    fc.uint8Array({ maxLength: 4 }),
    fc.constantFrom(0o700, 0o750, 0o755),
  );
  const first = {
    "a/a": "1\n",
    "a/b": { content: raw("\0\xff"), mode: 0o600 },
    "a/c": { folder: true, mode: 0o700 },
    "b/a/a": "2",
    "b/b": { folder: true },
    c: { link: "a" },
  };
  const stands = (file) => fs.lstatSync(file, { throwIfNoEntry: false });
  const copyTree = (from, to) => {
    const stats = fs.lstatSync(from);
    if (stats.isSymbolicLink()) return fs.symlinkSync(fs.readlinkSync(from), to);
    if (stats.isFile()) fs.copyFileSync(from, to);
    else {
      fs.mkdirSync(to);
      for (const inner of fs.readdirSync(from)) copyTree(path.join(from, inner), path.join(to, inner));
    }
    fs.chmodSync(to, stats.mode);
  };
  // A dangling link names a path too, and the folders above that path are made as needed.
  const target = (file, follow) => {
    const here = path.join(path.dirname(file) === file ? file : target(path.dirname(file), true), path.basename(file));
    return follow && stands(here)?.isSymbolicLink()
      ? target(path.resolve(path.dirname(here), fs.readlinkSync(here)), true)
      : here;
  };
  const made = (file, follow) => {
    const end = target(file, follow);
    fs.mkdirSync(path.dirname(end), { recursive: true });
    return end;
  };
  let succeeded = 0;
  await fc.assert(
    fc.asyncProperty(fc.array(operation, { minLength: 1, maxLength: 12 }), async (operations) => {
      const [real, project] = [makeTree(first), workspaceOn(first)];
      const { id } = await project.plan((tx) => {
        for (const [call, one, two, bytes, mode] of operations) {
          const [from, to] = [path.join(real, one), path.join(real, two)];
          const [staged, onDisk] = {
            write: [() => tx.write(one, bytes), () => fs.writeFileSync(made(from, true), bytes)],
            remove: [
              () => tx.remove(one),
              () => (stands(from).isDirectory() ? fs.rmSync(from, { recursive: true }) : fs.unlinkSync(from)),
            ],
            move: [() => tx.move(one, two), () => fs.renameSync(target(from, false), made(to, false))],
            copy: [() => tx.copy(one, two), () => copyTree(fs.realpathSync(from), made(to, false))],
            symlink: [
              () => tx.symlink(path.basename(two), one),
              () => fs.symlinkSync(path.basename(two), made(from, false)),
            ],
            chmod: [() => tx.chmod(one, mode), () => fs.chmodSync(from, mode)],
          }[call];
          try {
            staged();
          } catch (error) {
            expect(["NOT_FOUND", "EXISTS", "IO"]).toContain(error.code);
            continue;
          }
          onDisk();
          succeeded++;
          if (fs.existsSync(to) && fs.statSync(to).isFile()) expect(tx.readBytes(two)).toEqual(fs.readFileSync(to));
        }
      });
      const before = readTree(makeTree(first));
      expect(project.tree()).toEqual(before);
      const undoId = id && (await apply(project.workspace, id)).undoId;
      expect(project.tree()).toEqual(readTree(real));
      if (undoId) await apply(project.workspace, undoId);
      expect(project.tree()).toEqual(before);
      project.workspace.close();
    }),
    { seed: 3, numRuns: 150 },
  );
  expect(succeeded).toBeGreaterThan(250);
});
