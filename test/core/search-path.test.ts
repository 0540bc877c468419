import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { programsNamed, THIS_SYSTEM } from "../../src/base/search-path.ts";

const simulated = (platform, env, files, links = {}) => ({
  platform,
  env,
  resolveProgram: (file) => links[file] ?? (files.includes(file) ? file : undefined),
});

test("only files that may be run, in absolute folders, are found, each once", () => {
  const top = fs.mkdtempSync(path.join(os.tmpdir(), "txedit-path-"));
  onTestFinished(() => fs.rmSync(top, { recursive: true }));
  for (const folder of ["folder/tool", "plain", "good", "relative"])
    fs.mkdirSync(`${top}/${folder}`, { recursive: true });
  fs.writeFileSync(`${top}/plain/tool`, "");
  for (const folder of ["good", "relative"]) fs.writeFileSync(`${top}/${folder}/tool`, "", { mode: 0o755 });
  const folders = [
    `${top}/folder`,
    `${top}/plain`,
    path.relative(".", `${top}/relative`),
    `${top}/good`,
    `${top}/good/`,
  ];
  expect(programsNamed("tool", { ...THIS_SYSTEM, env: { PATH: folders.join(":") } })).toEqual([`${top}/good/tool`]);
});

describe("on a simulated Windows", () => {
  const files = ["C:\\npm\\tool", "C:\\npm\\tool.js", "C:\\npm\\tool.cmd", "C:\\npm\\tool.exe", "C:\\a b\\tool.bat"];
  const PATH = '.;C:\\npm;"C:\\a b"';

  test.each([
    ["tool", undefined, ["C:\\npm\\tool.exe", "C:\\npm\\tool.cmd", "C:\\a b\\tool.bat"]],
    ["tool", ".JS;.CMD;.EXE", ["C:\\npm\\tool.cmd", "C:\\npm\\tool.exe"]],
    ["tool.cmd", undefined, ["C:\\npm\\tool.cmd"]],
    ["C:\\a b\\tool", undefined, ["C:\\a b\\tool.bat"]],
  ])("%s with PATHEXT %s", (name, PATHEXT, found) => {
    expect(programsNamed(name, simulated("win32", { PATH, PATHEXT }, files))).toEqual(found);
  });
});

describe("on a simulated macOS", () => {
  const env = { PATH: "/Users/me/bin:/usr/bin:/opt/homebrew/bin" };
  const stub = "/usr/bin/python3";
  const brewed = "/opt/homebrew/bin/python3";

  test("the installer stub is passed over, and so is a link to it", () => {
    const system = simulated("darwin", env, [stub, brewed], { "/Users/me/bin/python3": stub });
    expect(programsNamed("python3", system)).toEqual([brewed]);
  });

  test("the developer tools' Python takes the stub's place", () => {
    const real = "/Library/Developer/CommandLineTools/usr/bin/python3";
    expect(programsNamed("python3", simulated("darwin", env, [stub, brewed, real]))).toEqual([real, brewed]);
  });

  test("the same path is an ordinary program on Linux", () => {
    expect(programsNamed("python3", simulated("linux", env, [stub]))).toEqual([stub]);
  });
});
