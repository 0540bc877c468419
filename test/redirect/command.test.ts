import realFs from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { dryRun, json, land } from "../support/command.ts";
import { makeTree, readTree } from "../support/tree.ts";
import { play, randomOperations, START, syncCalls } from "./operations.mjs";

const OPERATIONS = new URL("operations.mjs", import.meta.url).href;
const MODULES = fileURLToPath(new URL("../../node_modules", import.meta.url));

test("every form stages its write, and only apply makes it", () => {
  const root = makeTree({ old: "moved\n" });
  const plan = dryRun(
    root,
    `
    import fs, { createWriteStream, renameSync } from "node:fs";
    import { open, writeFile } from "fs/promises";
    import { createRequire } from "node:module";
    import { promisify } from "node:util";
    renameSync("old", "new");
    fs.writeFile("callback", "x", () => {});
    await writeFile("promise", "x");
    await promisify(fs.appendFile)("promisified", "x");
    await (await open("handle", "w")).write("x");
    fs.writeSync(fs.openSync("unclosed", "a"), "x");
    createWriteStream("stream").end("x");
    new fs.WriteStream("constructed").end("x");
    createRequire(import.meta.url)("fs").promises.cp("promise", "required");
    process.getBuiltinModule("fs").writeFileSync("built-in", tx.read("promise"));
  `,
  );
  const written = [
    "built-in",
    "callback",
    "constructed",
    "handle",
    "promise",
    "promisified",
    "required",
    "stream",
    "unclosed",
  ];
  expect(plan.files).toContainEqual(expect.objectContaining({ path: "new", from: "old", status: "moved" }));
  expect(readTree(root)).toEqual({ old: "moved\n" });

  json(root, ["apply", plan.id]);
  expect(readTree(root)).toEqual({ new: "moved\n", ...Object.fromEntries(written.map((name) => [name, "x"])) });
});

test("an unchanged ts-morph script that saves is a dry run", () => {
  const files = { "a.ts": "export const one = 1;\n", "b.ts": 'import { one } from "./a";\nconsole.log(one);\n' };
  const root = makeTree(files);
  const plan = dryRun(
    root,
    `
    import { Project } from ${JSON.stringify(`${MODULES}/ts-morph/dist/ts-morph.js`)};
    const project = new Project();
    project.addSourceFilesAtPaths("*.ts");
    const file = project.getSourceFileOrThrow("a.ts");
    file.getVariableDeclarationOrThrow("one").rename("uno");
    file.move("lib/a.ts");
    await project.save();
  `,
  );
  expect(plan).toMatchObject({ ok: true, applied: false });
  expect(readTree(root)).toEqual(files);

  json(root, ["apply", plan.id]);
  expect(readTree(root)).toEqual({
    "lib/a.ts": "export const uno = 1;\n",
    "b.ts": 'import { uno } from "./lib/a";\nconsole.log(uno);\n',
  });
});

test("modules load from the real disk", () => {
  const root = makeTree({
    "a.cjs": 'module.exports = "disk";',
    "b.mjs": 'export default "disk";',
    "c.json": '"disk"',
    "d.cjs": 'exports.d = "disk";',
  });
  const { output } = dryRun(
    root,
    `
    import fs from "node:fs";
    import { createRequire } from "node:module";
    const require = createRequire(process.cwd() + "/");
    fs.writeFileSync("a.cjs", 'module.exports = "staged";');
    for (const name of ["b.mjs", "c.json", "d.cjs"]) await fs.promises.rm(name);
    console.log(require("./a.cjs"), (await import(process.cwd() + "/b.mjs")).default, require("./c.json"), (await import(process.cwd() + "/d.cjs")).d);
  `,
  );
  expect(output).toBe("disk disk disk disk\n");
});

test("fs.glob, where Node has it, sees staged files", ({ skip }) => {
  if (!realFs.globSync) skip();
  const { output } = dryRun(
    makeTree({ "a.txt": "" }),
    `
    import fs from "node:fs";
    fs.renameSync("a.txt", "b.txt");
    console.log(...fs.globSync("*.txt"), ...(await Array.fromAsync(fs.promises.glob("*.txt"))));
  `,
  );
  expect(output).toContain("b.txt b.txt\n");
});

test.each([
  'import { execSync } from "node:child_process"; execSync("echo > made");',
  'process.getBuiltinModule("child_process").spawn("sh", ["-c", "echo > made"]);',
  'import { exec } from "child_process"; import { promisify } from "node:util"; await promisify(exec)("echo > made");',
  `const { Worker } = await import("node:worker_threads"); new Worker('process.getBuiltinModule("fs").writeFileSync("made", "\\\\n")', { eval: true });`,
])("needs --allow-exec: %s", (script) => {
  const root = makeTree({ a: "" });
  expect(dryRun(root, script).error).toMatchObject({ code: "ESCAPE", hint: expect.stringContaining("--allow-exec") });
  expect(readTree(root)).toEqual({ a: "" });

  expect(dryRun(root, script, "--allow-exec").ok).toBe(true);
  expect(readTree(root)).toEqual({ a: "", made: "\n" });
});

test("a refused write fails the run, and nothing lands", () => {
  const root = makeTree({ a: "1" });
  const { error } = land(root, 'import fs from "node:fs"; fs.writeFileSync("a", "2"); fs.linkSync("a", "b");');
  expect(error.code).toBe("ESCAPE");
  expect(readTree(root)).toEqual({ a: "1" });
});

test("each scope has its own files, and a stream that outlives one fails the run", () => {
  const root = makeTree({ a: "1" });
  const concurrent = land(
    root,
    `
    import fs from "node:fs/promises";
    await fs.writeFile("a", "2");
    await Promise.all(["b", "c"].map((name) => tx.scope(async () => fs.writeFile(name, await fs.readFile("a")))));
  `,
  );
  const late = land(root, 'import fs from "node:fs"; tx.scope(() => { fs.createWriteStream("late").end("x"); });');
  expect(concurrent.ok).toBe(true);
  expect(late.error.code).toBe("SCRIPT");
  expect(readTree(root)).toEqual({ a: "2", b: "1", c: "1" });
});

test("/dev/stdout is the script's output", () => {
  expect(dryRun(makeTree(), 'import fs from "node:fs"; fs.writeFileSync("/dev/stdout", "hello\\n");')).toMatchObject({
    ok: true,
    id: null,
    output: "hello\n",
  });
});

test.each([1, 2, 3, 4])(
  "random operations land as on a real folder, and the undo id takes them back (seed %i)",
  async (seed) => {
    const [root, folder] = [makeTree(START), makeTree(START)];
    const first = readTree(root);
    const outcomes = await play(randomOperations(seed, 200), folder, syncCalls(realFs));

    const plan = dryRun(
      root,
      `
    import fs from "node:fs";
    import { callbackCalls, play, randomOperations, syncCalls } from ${JSON.stringify(OPERATIONS)};
    const outcomes = await play(randomOperations(${seed}, 200), process.cwd(), (${seed} % 2 ? syncCalls : callbackCalls)(fs));
    console.log(outcomes.findIndex((outcome, index) => outcome !== JSON.parse(tx.payload("expected"))[index]));
__PAYLOADS__
@@@ expected
${JSON.stringify(outcomes)}
`,
    );
    expect(plan).toMatchObject({ ok: true, output: "-1\n" });
    expect(readTree(root)).toEqual(first);

    const { undoId } = json(root, ["apply", plan.id]);
    expect(readTree(root)).toEqual(readTree(folder));

    json(root, ["apply", undoId]);
    expect(readTree(root)).toEqual(first);
  },
);

test.for([
  ["Utf8Stream", 'new fs.Utf8Stream({ dest: "new/a", mkdir: true }).end("x")'],
  ["Utf8Stream", 'new fs.Utf8Stream({ dest: "new/a", mkdir: true, sync: true, fsync: true }).end("x")'],
  ["mkdtempDisposableSync", 'fs.writeFileSync(fs.mkdtempDisposableSync("t").path + "/a", "x")'],
  ["openAsBlobSync", 'fs.writeFileSync("a", "x"); if (fs.openAsBlobSync("a").size !== 1) process.exit(1)'],
])("fs.%s, where Node has it, works on staged files", ([name, script], { skip }) => {
  if (!realFs[name]) skip();
  const root = makeTree();
  const { files } = dryRun(root, `import fs from "node:fs"; ${script}`);
  expect(files).toContainEqual(expect.objectContaining({ path: expect.stringMatching(/a$/) }));
  expect(readTree(root)).toEqual({});
});
