// Replays the steps between published versions of packages as an agent's own tool calls, and prints all that the
// hooks tell the model.
//   node bench/false-alarms.mjs express,commander,ws,semver [STEPS]
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { git, historyOfPackage } from "./lib/histories.mjs";
import { txedit } from "./lib/processes.mjs";

const [names, wanted = "200"] = process.argv.slice(2);
if (!names) throw new Error("usage: node bench/false-alarms.mjs PACKAGE,… [STEPS]");
const packages = names.split(",");
const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "txedit-false-alarms-")));
const env = { PATH: process.env.PATH, HOME: scratch, TXEDIT_HOME: path.join(scratch, "state") };

function hook(cwd, event, paths) {
  // A patch tool, since it names every file of the step in one call.
  const command = paths?.map((file) => `*** Update File: ${file}`).join("\n");
  const fields = { session_id: "s", cwd, hook_event_name: event, tool_name: "apply_patch", tool_input: { command } };
  const [program, ...args] = txedit("hook", "codex", "--all-tools").argv;
  const told = execFileSync(program, args, { cwd, env, input: JSON.stringify(fields), encoding: "utf8" });
  return told && JSON.parse(told).hookSpecificOutput.additionalContext;
}

function step(root, paths, write) {
  hook(root, "PreToolUse", paths);
  write();
  return hook(root, "PostToolUse", paths);
}

const tally = { steps: 0, files: 0, told: 0 };
try {
  for (const name of packages) {
    const root = historyOfPackage(scratch, name, Math.ceil(Number(wanted) / packages.length) + 1);
    const [first, ...later] = String(git(root, "log", "--reverse", "--format=%H %s"))
      .trim()
      .split("\n");
    const write = (line) => git(root, "read-tree", "-u", "--reset", line.split(" ")[0]);
    write(first);
    hook(root, "UserPromptSubmit");
    for (const line of later) {
      const [id, version] = line.split(" ");
      const paths = String(git(root, "diff", "--no-renames", "--name-only", "-z", `${id}~`, id))
        .split("\0")
        .filter(Boolean);
      const told = step(root, paths, () => write(line));
      tally.steps++;
      tally.files += paths.length;
      if (told) console.log(`${++tally.told}. ${version}\n${told}\n`);
    }
    if (!step(root, ["broken.js"], () => fs.writeFileSync(path.join(root, "broken.js"), "(")))
      throw new Error(`the hooks did not notice a broken file in ${name}, so their silence proves nothing`);
  }
  console.log(
    `${tally.steps} steps changed ${tally.files} files, and the model was told something ${tally.told} times.`,
  );
} finally {
  fs.rmSync(scratch, { recursive: true, force: true });
}
