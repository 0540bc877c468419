// Installs the package outside the checkout, with install scripts on and no compiler on PATH, and uses it as a user would.
// Usage: node scripts/test-install.mjs [pack] [git] [--keep]
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { CHECKOUT, install, INSTALLED_LIMIT, installedSize, MB, pack } from "../bench/lib/installation.mjs";

/** All that PATH holds: npm and git, and what their own shell scripts call. No cc, make, python or cargo. */
const PROGRAMS = ["npm", "git", "sh", "env", "sed", "uname", "basename", "dirname"];

const BEFORE = {
  "src/app.ts":
    'import fs from "node:fs";\n\nconst cfg = fs.readFileSync("app.json");\n\nexport const app = parse(cfg);\n',
  "src/tool.py": "def total(items):\n    return sum(items)\n",
  "src/lib.rs": "pub fn double(x: i32) -> i32 {\n    x + x\n}\n",
};
const AFTER = {
  "src/app.ts":
    'import fs from "node:fs";\nimport os from "node:os";\n\nconst cfg = fs.readFileSync("app.json");\n\nexport const app = parse(cfg, strict);\n',
  "src/tool.py": "def total(items):\n    return sum(items, 0)\n",
  "src/lib.rs": "pub fn double(x: i32) -> i32 {\n    x * 2\n}\n",
};
const MAIN_JOB = `
tx.edit("src/app.ts", "parse(cfg)", "parse(cfg, strict)");
tx.scope(() => tx.insert("src/app.ts", 'import os from "node:os";\\n', { after: 'import fs from "node:fs";' }));
tx.edit("src/tool.py", "sum(items)", "sum(items, 0)");
tx.edit("src/lib.rs", "x + x", "x * 2");
`;
const BREAKING_JOB = `tx.edit("src/app.ts", "(cfg)", "(cfg"); tx.edit("src/tool.py", "total(items)", "total(items"); tx.edit("src/lib.rs", "x + x", "(x + x");`;
const LIBRARY_JOB = `
import { open } from "txedit";
const workspace = await open(".");
const plan = await workspace.edit((tx) => { ${MAIN_JOB} });
await workspace.apply(plan.id ?? "");
`;
// An expected error that does not come fails the check, so types that have decayed to `any` are caught.
const TYPED = {
  "global.ts": `/// <reference types="txedit/global" />\n${MAIN_JOB}\n// @ts-expect-error\ntx.read(1);\nexport {};\n`,
  "library.ts": `${LIBRARY_JOB}\n// @ts-expect-error\nawait workspace.edit((tx) => { tx.read(1); });\n`,
};

const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "txedit-install-")));
const PATH = path.join(scratch, "bin");

function makePath() {
  fs.mkdirSync(PATH);
  fs.symlinkSync(process.execPath, path.join(PATH, "node"));
  for (const name of PROGRAMS) {
    const found = process.env.PATH.split(path.delimiter)
      .map((folder) => path.resolve(folder, name))
      .find((file) => fs.existsSync(file));
    assert.ok(found, `${name} is not on PATH`);
    fs.symlinkSync(found, path.join(PATH, name));
  }
}

/** A repository of the working tree as it stands, so that both installs hold the same code, committed or not. */
function gitUrl() {
  const repository = path.join(scratch, "repository");
  const files = execFileSync("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], {
    cwd: CHECKOUT,
    encoding: "utf8",
  });
  for (const file of files.split("\0").filter((name) => name && fs.existsSync(path.join(CHECKOUT, name)))) {
    fs.cpSync(path.join(CHECKOUT, file), path.join(repository, file), { verbatimSymlinks: true });
  }
  for (const args of [
    ["init", "-q"],
    ["add", "-Af"],
    ["-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "Test"],
  ]) {
    execFileSync("git", args, { cwd: repository, env: { PATH, HOME: scratch }, stdio: "pipe" });
  }
  return `git+${pathToFileURL(repository).href}`;
}

function checksOf(project) {
  const env = { PATH, HOME: `${project}-home`, TXEDIT_HOME: `${project}-state` };
  fs.mkdirSync(env.HOME);
  const write = (files) =>
    Object.entries(files).forEach(([name, text]) => {
      fs.mkdirSync(path.dirname(path.join(project, name)), { recursive: true });
      fs.writeFileSync(path.join(project, name), text);
    });
  const tree = () =>
    Object.fromEntries(Object.keys(BEFORE).map((name) => [name, fs.readFileSync(path.join(project, name), "utf8")]));
  const bin = (name) => path.join(project, "node_modules", ".bin", name);
  const run = (program, args, input) => {
    const { status, stdout, stderr, error } = spawnSync(program, args, { cwd: project, env, input, encoding: "utf8" });
    if (status !== 0)
      throw error ?? new Error(`${path.basename(program)} ${args.join(" ")} ended with ${status}:\n${stdout}${stderr}`);
    return stdout;
  };
  const txedit = (args, input) => JSON.parse(run(bin("txedit"), [...args, "--json"], input));
  const typeCheck = (file) => () => {
    const compilerOptions = { strict: true, noEmit: true, skipLibCheck: false, module: "nodenext", target: "es2023" };
    write({ [file]: TYPED[file], "tsconfig.json": JSON.stringify({ compilerOptions, files: [file] }) });
    run(bin("tsc"), []);
  };

  return {
    "the main job: plan, apply, undo"() {
      write(BEFORE);
      const plan = txedit(["run"], MAIN_JOB);
      assert.deepEqual([plan.problems, tree()], [[], BEFORE]);
      const { undoId } = txedit(["apply", plan.id]);
      assert.deepEqual(tree(), AFTER);
      txedit(["apply", undoId]);
      assert.deepEqual(tree(), BEFORE);
    },
    "the gate finds broken TypeScript, Python and Rust"() {
      write(BEFORE);
      assert.deepEqual(
        new Set(txedit(["run"], BREAKING_JOB).problems.map((problem) => problem.path)),
        new Set(Object.keys(BEFORE)),
      );
    },
    "the manual is in the package"() {
      assert.match(run(bin("txedit"), ["skill"]), /txedit sub -y/);
      assert.match(run(bin("txedit"), ["skill", "script"]), /tx\.edit/);
    },
    'import { open } from "txedit"'() {
      write({ ...BEFORE, "library.mjs": LIBRARY_JOB });
      run(process.execPath, ["library.mjs"]);
      assert.deepEqual(tree(), AFTER);
    },
    "strict types for the global tx": typeCheck("global.ts"),
    "strict types for open": typeCheck("library.ts"),
    [`at most ${INSTALLED_LIMIT / MB} MB installed`]() {
      const { bytes, largest } = installedSize(project);
      console.log(
        `        ${(bytes / MB).toFixed(1)} MB: ${largest.map((part) => `${part.name} ${(part.bytes / MB).toFixed(1)}`).join(", ")}`,
      );
      assert.ok(bytes <= INSTALLED_LIMIT, "the installed package is too large");
    },
  };
}

function passes(name, check) {
  try {
    check();
    console.log(`ok      ${name}`);
    return true;
  } catch (error) {
    console.log(`FAILED  ${name}\n${error.message}`);
    process.exitCode = 1;
    return false;
  }
}

const SOURCES = { pack: () => pack(scratch), git: gitUrl };
let keep = false;
try {
  const { values, positionals } = parseArgs({ allowPositionals: true, options: { keep: { type: "boolean" } } });
  keep = values.keep;
  for (const name of positionals)
    assert.ok(Object.hasOwn(SOURCES, name), `there is no source "${name}": use pack or git`);
  makePath();
  for (const name of positionals.length ? positionals : Object.keys(SOURCES)) {
    const project = path.join(scratch, name);
    if (!passes(`${name}: installs`, () => install(SOURCES[name](), project, { ...process.env, PATH }))) continue;
    for (const [title, check] of Object.entries(checksOf(project))) passes(`${name}: ${title}`, check);
  }
} finally {
  if (keep) console.log(`Kept in ${scratch}`);
  else fs.rmSync(scratch, { recursive: true, force: true });
}
