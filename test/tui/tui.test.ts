import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { shellWord } from "../../src/base/wording.ts";
import { findOnPath } from "../studio/browser.mjs";
import { available } from "../studio/support.ts";
import { COMMAND, dryRun, json, land, txedit } from "../support/command.ts";
import { makeTree, numberedLines, readTree, writeTree } from "../support/tree.ts";

test("without a terminal it points to log", () => {
  const { status, stderr } = txedit(makeTree({ "a.txt": "" }), ["tui"]);
  expect(status).toBe(2);
  expect(stderr).toEqual(expect.stringContaining("txedit log"));
});

/** Starts the view from a shell in a tmux server of its own. The shell then reports the exit code, and whether the terminal's modes are as before. */
function openTerminal(root) {
  const scratch = makeTree();
  const tmux = (...args) =>
    execFileSync("tmux", ["-u", "-f", "/dev/null", "-S", path.join(scratch, "socket"), ...args], { encoding: "utf8" });
  const run = `sh -c 'echo $$ > "$0"; exec "$@"' ${[path.join(scratch, "pid"), process.execPath, COMMAND].map(shellWord).join(" ")} tui`;
  tmux(
    "new-session",
    "-d",
    "-x",
    "120",
    "-y",
    "30",
    "-c",
    root,
    "sh",
    "-c",
    `echo earlier output; a=$(stty -g); ${run}; code=$?; [ "$a" = "$(stty -g)" ] && echo "exit $code, modes kept"; read x`,
  );
  onTestFinished(() => void tmux("kill-server"));
  const screen = () => tmux("capture-pane", "-p");
  const see = (text) => expect.poll(screen, { timeout: 60_000 }).toMatch(text);
  return {
    tmux,
    screen,
    see,
    pid: () => Number(fs.readFileSync(path.join(scratch, "pid"), "utf8")),
    press: (...keys) => tmux("send-keys", ...keys),
  };
}

describe.runIf(available("tmux", findOnPath(["tmux"])))("in a terminal", () => {
  test("applies ticked hunks, and reverts one", async () => {
    const root = makeTree({ "a.txt": "a\nb\nc\nd\ne\n" });
    dryRun(root, `tx.write("a.txt", "A\\nb\\nC\\nd\\nE\\n")`, "-m", "Capitals");
    const { see, press } = openTerminal(root);
    await see("+ E");
    press("]", "]", "Space");
    await see(/▌ +3 \+ C {2}\(left out\)/);
    press("a", "y");
    await see("Applied 1 file");
    expect(readTree(root)).toEqual({ "a.txt": "A\nb\nc\nd\nE\n" });
    press("]", "H");
    await see("Revert a.txt:1 from “Capitals”?");
    press("y");
    await see("Reverted 1 file");
    expect(readTree(root)).toEqual({ "a.txt": "a\nb\nc\nd\nE\n" });
  });

  test("applies ticked files, undoes, redoes and restores, each only after a yes", async () => {
    const root = makeTree({ "a.txt": "zero\n", "b.txt": "bee\n" });
    land(root, `tx.write("a.txt", "one\\n")`, "-m", "First");
    dryRun(root, `tx.write("a.txt", "two\\n"); tx.write("b.txt", "wasp\\n")`, "-m", "Second");
    const { see, press } = openTerminal(root);
    const answer = async (key, question, outcome, files) => {
      const before = readTree(root);
      press(key);
      await see(question);
      expect(readTree(root)).toEqual(before);
      press("y");
      await see(outcome);
      expect(readTree(root)).toEqual(files);
    };
    await see("+ two");
    press("a");
    await see("yes, write 2 files");
    press("n", "n", "Space");
    await see("[ ] M b.txt");
    await answer("a", "Apply “Second”?", /Applied 1 file\. To take it back: txedit apply \w{8}/, {
      "a.txt": "two\n",
      "b.txt": "bee\n",
    });
    await answer("u", "Undo “Second”?", "Undid 1 file", { "a.txt": "one\n", "b.txt": "bee\n" });
    await answer("U", "Redo “Second”?", "Redid 1 file", { "a.txt": "two\n", "b.txt": "bee\n" });
    press("G");
    await answer("r", "Restore the tree as it was after “First”?", "Restored 1 file", {
      "a.txt": "one\n",
      "b.txt": "bee\n",
    });
    press("g", "d");
    await see("Drop “Second” for good?");
    press("y");
    await see("Dropped");
    expect(json(root, ["status"]).pending).toEqual([]);
  });

  test("refuses a conflict until a way is chosen, and takes no pasted text for keys", async () => {
    const root = makeTree({ "a.txt": "zero\n" });
    land(root, `tx.write("a.txt", "one\\n")`, "-m", "First");
    writeTree(root, { "a.txt": "mine\n" });
    const { tmux, see, press } = openTerminal(root);
    await see("+ one");
    tmux("set-buffer", "voy");
    tmux("paste-buffer", "-p");
    press("v", "y");
    await see("conflict: a.txt");
    expect(readTree(root)).toEqual({ "a.txt": "mine\n" });
    press("o", "y");
    await see("Reverted 1 file");
    expect(readTree(root)).toEqual({ "a.txt": "zero\n" });
  });

  test("shows new steps, scrolls, resizes, and keeps escape sequences as text", async () => {
    const root = makeTree({ "a.txt": "" });
    const { tmux, screen, see, press } = openTerminal(root);
    await see("No steps yet");
    land(
      root,
      `tx.write("日本\\x1b[2J.txt", "\\x1b]2;title\\x07 漢字\\n" + ${JSON.stringify(numberedLines(99))})`,
      "-m",
      "red \x1b[31m",
    );
    await see("\\x1b]2;title\\x07 漢字");
    expect(screen()).toContain("日本\\x1b[2J.txt");
    expect(screen()).toContain("red \\x1b[31m");
    press("Tab", "Tab", "G");
    await see("line 99");
    tmux("resize-window", "-x", "60", "-y", "24");
    await see(/^╭─ Timeline ─{46}─╮$/m);
    tmux("resize-window", "-x", "26", "-y", "5");
    await see("too small");
    tmux("resize-window", "-x", "140", "-y", "40");
    await see(/^.{139}╯$/m);
  });

  test.each([
    ["q", 0],
    ["C-c", 130],
    ["SIGTERM", 130],
    ["SIGQUIT", 130],
  ])("leaves the terminal clean on %s", async (how, code) => {
    const { tmux, screen, see, press, pid } = openTerminal(makeTree({ "a.txt": "" }));
    await see("No steps yet");
    if (how.startsWith("SIG")) process.kill(pid(), how);
    else press(how);
    await see("exit");
    expect(screen().trim()).toBe(`earlier output\nexit ${code}, modes kept`);
    expect(tmux("display", "-p", "#{alternate_on} #{cursor_flag} #{wrap_flag}").trim()).toBe("0 1 1");
  });
});
