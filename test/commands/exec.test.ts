import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { outwardStream } from "../../src/checkout/environment.ts";
import { Site } from "../../src/checkout/site.ts";
import { open } from "../../src/library.ts";
import { until } from "../snapshot/support.ts";
import { json, start, txedit } from "../support/command.ts";
import { makeTree, numberedLines, readTree, writeTree } from "../support/tree.ts";
import { at, hasNamespace, inBothModes, pathsWith } from "./support.ts";

const project = (files) => makeTree({ "txedit.json": "{}", ...files });
const waitFor = (file) => `while [ ! -e ${file} ]; do sleep 0.02; done`;
const checkoutsOf = (tx) => path.join(tx.run("status").store.path, "checkouts");

test("standard input passes through, the output goes to standard error, and the diff to standard output", () => {
  const root = project();
  const { stdout, stderr } = txedit(root, ["exec", "--", "sh", "-c", "cat > a.txt; echo said"], { input: "given\n" });
  expect(stdout).toContain("+given");
  expect(stderr).toContain("said");
  expect(readTree(root)["a.txt"]).toBeUndefined();
});

test("moves are found, also with an edit", () => {
  const tx = at(project({ "d/a": "same\n", b: numberedLines(10) }));
  const { files } = tx.exec("mv d e; mv b c; echo more >> c");
  expect(files).toMatchObject([
    { path: "c", from: "b" },
    { path: "e/a", from: "d/a" },
  ]);
});

test("a command that fails lands nothing, and its changes are a plan beside the draft", () => {
  const root = project({ a: "1" });
  const tx = at(root);
  const draft = tx.plan({ b: "draft" });
  const { error, exit } = tx.exec("cat b > a; printf '\\033[31mno\\033[0m'; exit 3", "--apply", "--on", draft);
  expect(exit).toBe(1);
  expect(error).toMatchObject({ code: "COMMAND", output: "no" });
  expect(readTree(root).a).toBe("1");
  expect(tx.run("status").pending.map(({ id }) => id)).toEqual([error.id, draft]);
  tx.run("apply", error.id);
  expect(readTree(root)).toMatchObject({ a: "draft", b: "draft" });
});

test("the gate and the limits hold", () => {
  const tx = at(makeTree({ "txedit.json": '{"limits":{"stagedFiles":2,"stagedBytes":99}}', "a.ts": "f(1);\n" }));
  expect(tx.exec("echo 'f(' > a.ts", "--apply").error.code).toBe("SYNTAX");
  expect(tx.exec("touch a b c").error.code).toBe("LIMIT");
  expect(tx.exec("seq 100 > a").error.code).toBe("LIMIT");
  expect(tx.run("exec").error.code).toBe("USAGE");
});

test("what is ignored, by old rules or new ones, is named and not staged", () => {
  const tx = at(project({ ".gitignore": "*.log\n", "old.log": "" }));
  const result = tx.exec("echo 1 > old.log; mkdir -p new/out; echo out > new/.gitignore; touch new/out/x; mkfifo pipe");
  expect(result.files.map((file) => file.path)).toEqual(["new/.gitignore"]);
  expect(pathsWith(result, "not-staged")).toEqual(["old.log", "new/out"]);
  expect(result.notes).toContainEqual(expect.stringMatching(/socket, pipe or device: pipe$/));
  expect(tx.exec("cat old.log").output).toBe("");
});

test("a file that changes on disk while the command changes its copy is never overwritten", async () => {
  const root = project({ a: numberedLines(20) });
  const flags = makeTree();
  await delay(150);
  const line = `echo end >> a; touch ${flags}/ready; ${waitFor(`${flags}/go`)}`;
  const { done } = start(root, ["exec", "--json", "--apply", "--", "sh", "-c", line]);
  await until(() => readTree(flags).ready === "");
  writeTree(root, { a: `mine\n${numberedLines(20)}` });
  writeTree(flags, { go: "" });
  expect(JSON.parse((await done).stdout).error.code).toBe("CONFLICT");
  expect(readTree(root).a).toBe(`mine\n${numberedLines(20)}`);
});

test("when the time is up the whole group ends, and the end of the output is kept", async () => {
  const flags = makeTree();
  const line = `seq 100000; (${waitFor(`${flags}/go`)}; touch ${flags}/late) & sleep 100`;
  const { error, exit } = at(project()).exec(line, "--timeout", "2");
  expect(exit).toBe(124);
  expect(error.output).toMatch(/^….*\n\d+\n[^]*\n100000\n$/);
  writeTree(flags, { go: "" });
  await delay(200);
  expect(readTree(flags)).toEqual({ go: "" });
});

test("a txedit inside the command edits the copy, and leaves the project's history alone", () => {
  const root = project({ a: "1" });
  const inner = [process.execPath, path.resolve("dist/txedit.cjs"), "--apply", "-e", 'tx.write("a", "2")'];
  expect(json(root, ["exec", "--", ...inner]).files).toMatchObject([{ path: "a" }]);
  expect(json(root, ["undo"]).error.code).toBe("NOT_FOUND");
});

test.runIf(hasNamespace)("where a mount fails, the command runs once, without the namespace", () => {
  const bin = makeTree({ mount: { content: "#!/bin/sh\nexit 32\n", mode: 0o755 } });
  const { output, notes } = at(project(), { PATH: `${bin}:${process.env.PATH}` }).exec("echo ran");
  expect(output).toBe("ran\n");
  expect(notes).toContainEqual(expect.stringContaining("no mount namespace"));
});

test("the copy's path is replaced in output, wherever the stream is cut", () => {
  const site = new Site("/work/app", "/state/x", false);
  const text = Buffer.from(`at ${site.copy}/é.ts, ${site.copy}-2 and ${site.copy}`);
  for (let cut = 0; cut <= text.length; cut++) {
    const rewrite = outwardStream(site);
    const pieces = [rewrite(text.subarray(0, cut)), rewrite(text.subarray(cut)), rewrite()];
    expect(Buffer.concat(pieces).toString()).toBe(`at /work/app/é.ts, ${site.copy}-2 and /work/app`);
  }
});

test("checkouts are private, counted, rebuilt when damaged, and removed by gc", () => {
  const tx = at(project({ a: "1", "d/b": "2" }));
  tx.exec("true");
  const place = checkoutsOf(tx);
  expect(fs.statSync(place).mode & 0o777).toBe(0o700);
  expect(tx.run("status").checkouts.count).toBe(1);
  const damages = [
    "-name a -type f -exec sh -c 'printf x > $0' {} ;",
    "-name d -type d -prune -exec sh -c 'rm -r $0; touch $0 $0-extra' {} ;",
    "-name manifest.json -exec sh -c 'echo { > $0' {} ;",
    `-name manifest.json -exec sed -i 's/"items":\\[/"items":[null,/' {} ;`,
    "-name *.lock -exec sh -c 'seq 1000 > $0' {} ;",
  ];
  for (const damage of damages) {
    execFileSync("sh", ["-fc", `find ${place} ${damage.replace(/;$/, "\\;")}`]);
    expect(tx.exec("ls; cat a d/b")).toMatchObject({ output: "a\nd\ntxedit.json\n12", files: [] });
  }
  tx.run("gc");
  expect(tx.run("status").checkouts.count).toBe(0);
});

const NAMES = ["a", "b", "d", "d/a", "d/e", "d/e/f", "link", "'x y'"];
const name = fc.constantFrom(...NAMES);
const operation = fc.oneof(
  fc.tuple(name, fc.nat(9)).map(([file, digit]) => `echo ${digit} > ${file}`),
  fc.tuple(fc.constantFrom("mv", "cp -R", "ln -s", "ln", "mv -T"), name, name).map((words) => words.join(" ")),
  fc
    .tuple(
      fc.constantFrom(
        "rm -rf",
        "mkdir -p",
        "touch",
        "chmod 700",
        "chmod 755",
        "sed -i s/./_/",
        "printf '\\0\\377' >>",
        "true >",
      ),
      name,
    )
    .map((words) => words.join(" ")),
);
const script = fc.array(operation, { minLength: 1, maxLength: 8 }).map((lines) => `${lines.join("\n")}\ntrue`);

inBothModes((at) => {
  test("random shell operations give the tree that they give on a twin", { timeout: 180_000 }, async () => {
    Object.assign(process.env, at(".").env);
    const files = { a: "1\n", b: "1\n", "d/a": "2\n", "d/e/f": "3\n", link: { link: "d" } };
    const rounds = fc.array(fc.tuple(script, fc.constantFrom("apply", "drop", "direct")), {
      minLength: 3,
      maxLength: 5,
    });
    const holds = async (steps) => {
      const root = project(files);
      const twin = project(files);
      const tx = open(root);
      for (const [line, fate] of steps) {
        const before = readTree(root);
        const { id } = await tx.exec(line);
        expect(readTree(root)).toEqual(before);
        if (fate !== "drop") spawnSync("sh", ["-c", line], { cwd: twin });
        if (fate === "direct") spawnSync("sh", ["-c", line], { cwd: root });
        if (fate === "apply" && id) await tx.apply(id);
        expect(readTree(root)).toEqual(readTree(twin));
        // A hard link is no part of a plan, so both trees lose theirs.
        for (const cwd of [root, twin])
          spawnSync("find", [".", "-type", "f", "-links", "+1", "-exec", "sed", "-i", "", "{}", "+"], { cwd });
      }
      tx.close();
    };
    await fc.assert(fc.asyncProperty(rounds, holds), {
      seed: 15,
      numRuns: Number(process.env.RUNS ?? 12),
      endOnFailure: true,
    });
    delete process.env.TXEDIT_NO_NAMESPACE;
  });

  test(
    "killed at any moment, it leaves the project alone, and an orphan cannot spoil the next run",
    { timeout: 180_000 },
    async () => {
      const files = Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`d${n % 10}/${n}`, `${n}\n`]));
      const root = project({ ...files, a: "1\n" });
      const before = readTree(root);
      const flags = makeTree();
      const tx = at(root);
      const began = Date.now();
      tx.exec("true");
      const duration = Date.now() - began;
      const line = `rm -r d1; touch ${flags}/ready; while [ -d ${flags} ]; do echo orphan >> "$PWD/a"; sleep 0.02; done`;
      for (const share of [
        ...fc.sample(fc.double({ min: 0.2, max: 1, noNaN: true }), { seed: 15, numRuns: 5 }),
        "running",
      ]) {
        fs.rmSync(`${flags}/ready`, { force: true });
        const { child, done } = start(root, ["exec", "--apply", "--", "sh", "-c", line], { env: tx.env });
        await (share === "running" ? until(() => fs.existsSync(`${flags}/ready`)) : delay(share * duration));
        child.kill("SIGKILL");
        await done;
        expect(readTree(root)).toEqual(before);
        expect(tx.exec("sleep 0.1; cat a d1/1; echo 2 > b")).toMatchObject({
          output: "1\n1\n",
          files: [{ path: "b" }],
        });
      }
      fs.rmSync(flags, { recursive: true });
    },
  );

  test("a program that is missing is a failed command", () => {
    expect(at(project()).run("exec", "--", "no-such-program").error.code).toBe("COMMAND");
  });
});
