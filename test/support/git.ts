import { execFileSync } from "node:child_process";
import { makeTree } from "./tree.ts";

const SETTINGS = ["user.name=Test", "user.email=test@example.com", "protocol.file.allow=always"];

/** Runs the real git, and gives what it printed. */
export function git(cwd, ...args) {
  const settings = SETTINGS.flatMap((setting) => ["-c", setting]);
  return execFileSync("git", [...settings, ...args], { cwd, encoding: "utf8", stdio: "pipe" }).trimEnd();
}

/** A fresh repository on the branch main, whose one commit holds all of `files`, ignored or not. */
export function committed(files, ...initFlags) {
  const root = makeTree(files);
  git(root, "init", "-q", "-b", "main", ...initFlags);
  git(root, "add", "-Af");
  git(root, "commit", "-qm", "start");
  return root;
}
