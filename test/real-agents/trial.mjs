// One agent's trials. run.mjs starts this with an empty environment, in a network that has only loopback.
import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import { AGENTS } from "./agents.mjs";
import { startModel } from "./model.mjs";

const [name, scratch] = process.argv.slice(2);
const agent = AGENTS.find((one) => one.name === name);
const AGENT_TIMEOUT_MS = 180_000;

assert.deepEqual(Object.keys(os.networkInterfaces()), ["lo"], "an agent runs only where it can reach no other host");

function writeFiles(folder, files) {
  for (const [file, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, file)), { recursive: true });
    fs.writeFileSync(path.join(folder, file), text);
  }
}

/** A fresh project and home, and a way to have the agent make some tool calls there. */
function setUp(files) {
  const top = fs.mkdtempSync(path.join(scratch, `${name}-`));
  const project = path.join(top, "project");
  const env = { PATH: process.env.PATH, HOME: path.join(top, "home"), TXEDIT_HOME: path.join(top, "state") };
  writeFiles(project, files);
  fs.mkdirSync(env.HOME);
  const run = (program, ...args) => execFileSync(program, args, { cwd: project, env, encoding: "utf8", stdio: "pipe" });
  run("git", "init", "-q");
  return {
    run,
    read: (file) => fs.readFileSync(path.join(project, file), "utf8"),
    /** Gives what the model was told of each call. */
    async prompt(prompt, calls) {
      const model = await startModel(agent, calls);
      try {
        const trial = { url: model.url, project, PATH: env.PATH };
        writeFiles(env.HOME, agent.homeFiles(trial));
        const [program, ...args] = agent.command(prompt);
        const running = promisify(execFile)(program, args, {
          cwd: project,
          env: { ...env, ...agent.env?.(trial) },
          timeout: AGENT_TIMEOUT_MS,
        });
        running.child.stdin.end();
        const { stdout, stderr } = await running;
        assert.equal(model.requests.length, calls.length + 1, `the agent stopped early:\n${stdout}${stderr}`);
        return model.requests.slice(1).map(agent.lastResult);
      } finally {
        model.close();
      }
    },
  };
}

async function mainJob() {
  const large = Array.from({ length: 9000 }, (_, at) => `export const value${at}: number = ${at};\n`).join("");
  const files = {
    "a.py": "def one():\n    return 1\n",
    "large.ts": large,
    "b.ts": "export function parse() {}\n\n\n\n\nparse();\n",
    "tsconfig.json": "{}\n",
    "txedit.json": '{ "format": { "*.txt": "tr a-z A-Z" } }\n',
  };
  const { prompt, read } = setUp(files);
  const script = (flags, code) => agent.shell(`txedit ${flags} <<'TS'\n${code}\nTS`);
  const told = await prompt("Edit with txedit.", [
    script("--apply", 'tx.edit("a.py", "    return 1", "  x = 1\\n    return x")'),
    script("--apply", 'tx.edit("large.ts", "= 8999;", "= (8999;")'),
    script("--apply --typecheck", 'tx.edit("large.ts", "= 8999;", "= null;")'),
    script("--apply --format", 'tx.write("c.txt", "quiet\\n")'),
    script(
      "--apply",
      'await tx.renameSymbol("b.ts", "parse", "read"); tx.scope(() => tx.edit("b.ts", "{}\\n\\n\\n", "{}\\n\\n// here\\n"))',
    ),
    script("--apply", 'tx.edit("a.py", "return 1", "return 2")'),
    agent.shell("txedit undo"),
  ]);
  assert.match(told[0], /error SYNTAX.*a\.py:3.*indent/);
  assert.match(told[1], /error SYNTAX.*large\.ts:9000/);
  assert.match(told[2], /error TYPES/);
  assert.equal(read("c.txt"), "QUIET\n", told[3]);
  assert.equal(read("b.ts"), "export function read() {}\n\n// here\n\n\nread();\n", told[4]);
  assert.match(told[5], /txedit applied/);
  assert.equal(read("a.py"), files["a.py"], told[6]);
}

async function checkedTurn() {
  const files = { "a.ts": "export const a = 1;\n", "b.txt": "one\n", "c.py": "def one():\n    return 1\n" };
  const { prompt, read, run } = setUp(files);
  run("txedit", "init", "--agent", name);
  if (agent.byHand) run(...agent.byHand(path.join(scratch, "installed", "node_modules", "txedit")));
  const told = await prompt("Edit in every way.", [
    agent.write("a.ts", files["a.ts"], "export const a = (2;\n"),
    agent.shell("sed -i s/one/two/ b.txt"),
    agent.shell("txedit sub -y 'return 1' 'return 2' c.py"),
    ...(agent.mcp ? [agent.mcp("log", {})] : []),
  ]);
  assert.match(told[0], /txedit checked what that tool wrote.*a\.ts:1: syntax/);
  assert.doesNotMatch(told[1], /txedit checked/);
  assert.match(told[2], /txedit applied/);
  if (agent.mcp) assert.match(told[3], /apply.*c\.py/);
  assert.equal(read("b.txt"), "two\n");
  assert.match(run("txedit", "log"), /turn.*Edit in every way/);
  run("txedit", "undo");
  for (const [file, text] of Object.entries(files)) assert.equal(read(file), text);
}

const TRIALS = {
  "a turn of every kind of edit is checked, and one undo takes it back": checkedTurn,
  ...(name === "codex" && { "the main job runs in its sandbox": mainJob }),
};

for (const [title, trial] of Object.entries(TRIALS)) {
  await trial().then(
    () => console.log(`ok      ${name}: ${title}`),
    (error) => {
      console.log(`FAILED  ${name}: ${title}\n${error.stack}`);
      process.exitCode = 1;
    },
  );
}
