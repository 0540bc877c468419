import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

const GIT_SETTINGS = ["user.name=bench", "user.email=bench@example.invalid", "core.autocrlf=false"];

export const run = (cwd, command, ...args) =>
  execFileSync(command, args, { cwd, maxBuffer: 1 << 30, stdio: ["ignore", "pipe", "pipe"] });

export const git = (cwd, ...args) => run(cwd, "git", ...GIT_SETTINGS.flatMap((setting) => ["-c", setting]), ...args);

/** A repository inside `scratch` with one commit for each of a package's last published versions. */
export function historyOfPackage(scratch, name, versions) {
  const store = fs.mkdtempSync(path.join(scratch, "packed-"));
  const repository = fs.mkdtempSync(path.join(scratch, "history-"));
  git(repository, "init", "-q");
  const specs = JSON.parse(run(store, "npm", "view", name, "versions", "--json"))
    .filter((version) => !version.includes("-"))
    .slice(-versions)
    .map((version) => `${name}@${version}`);
  const packed = JSON.parse(run(store, "npm", "pack", "--json", "--ignore-scripts", ...specs));
  for (const [index, { filename }] of packed.entries()) {
    git(repository, "rm", "-rqf", "--ignore-unmatch", ".");
    run(repository, "tar", "xzf", path.join(store, filename), "--strip-components=1");
    git(repository, "add", "-Af");
    git(repository, "commit", "-q", "--allow-empty", "-m", specs[index]);
  }
  return repository;
}
