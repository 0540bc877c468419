import path from "node:path";
import { describe, expect, test } from "vitest";
import { conventionsFor } from "../../src/stage/conventions.ts";
import { stagedFiles, stageOn, thrownBy } from "../support/stage.ts";
import { raw } from "../support/tree.ts";
import { block, envelope, git, patched, refusal } from "./support.ts";

const declared = (stage, name) => conventionsFor(stage.overlay, path.join(stage.project.root, name));

describe.each([
  ["Shift-JIS", "表", "\x95\x5c", "あ", "\x82\xa0"],
  ["GBK", "中", "\xd6\xd0", "文", "\xce\xc4"],
  ["windows-1252", "€", "\x80", "ñ", "\xf1"],
  ["windows-1251", "ж", "\xe6", "я", "\xff"],
])("%s", (name, old, oldBytes, fresh, freshBytes) => {
  const [before, after] = [raw(`a=${oldBytes}\r\n`), raw(`a=${freshBytes}\r\n`)];

  test("named in the call", () => {
    const stage = stageOn({ f: before });
    const file = stage.open("f", name);
    expect(file.text).toBe(`a=${old}\r\n`);
    stage.splice(file, [{ start: 2, end: 3, text: fresh }]);
    expect(stagedFiles(stage)).toEqual({ f: after });
  });

  test.each([
    [".editorconfig", `[*.txt]\ncharset = ${name}\n`],
    [".gitattributes", `*.txt working-tree-encoding=${name}\n`],
  ])("declared in %s", (config, text) => {
    const files = { [config]: text, "d/f.txt": before };
    expect(patched(files, block("d/f.txt", `a=${old}\n`, `a=${fresh}\n`) + block("n.txt", "", `${fresh}\n`))).toEqual({
      "d/f.txt": after,
      "n.txt": raw(`${freshBytes}\n`),
    });
    expect(refusal(files, block("d/f.txt", `a=${old}\n`, "a=😀\n")).code).toBe("ENCODING");
  });
});

test.each(["constructor", "base64", "klingon"])("%s is not an encoding", (name) => {
  expect(thrownBy(() => stageOn({ f: "a" }).open("f", name)).code).toBe("ENCODING");
});

test("new files take the declared ending, and existing ones keep theirs", () => {
  const files = { ".editorconfig": "[*]\nend_of_line = CRLF\n", ".gitattributes": "*.sh text eol=lf\n", old: "a\n" };
  expect(
    patched(files, envelope("*** Add File: n.bat\n+a\n*** Add File: n.sh\n+a\n*** Update File: old\n a\n+b\n")),
  ).toEqual({ "n.bat": "a\r\n", "n.sh": "a\n", old: "a\nb\n" });
});

test(".editorconfig: patterns, nesting, unset and root", () => {
  const stage = stageOn({
    ".editorconfig":
      "root = true\n[*.{bat,cmd}]\nend_of_line = crlf\n[lib/**.js]\nend_of_line = cr\n[/top]\ncharset = utf-8-bom\n",
    "a/.editorconfig": "[*.cmd]\nend_of_line = unset\n",
    "b/.editorconfig": "root = true\n",
  });
  const names = ["x.bat", "a/x.bat", "a/x.cmd", "b/x.bat", "lib/x.js", "lib/y/x.js", "x.js"];
  expect(names.map((name) => declared(stage, name).eol)).toEqual([
    "\r\n",
    "\r\n",
    undefined,
    undefined,
    "\r",
    "\r",
    undefined,
  ]);
  expect(["top", "a/top"].map((name) => declared(stage, name).encoding)).toEqual([
    { name: "utf8", bom: true },
    undefined,
  ]);
});

test(".gitattributes is read as git reads it", () => {
  const stage = stageOn({
    ".gitattributes":
      '# note\n[attr]dos text eol=crlf\n*.a eol=crlf\n/top.b dos\ndocs/** eol=lf\n"with space" eol=crlf\n*.{c,d} eol=crlf\nsub/*.e eol=crlf\n',
    "sub/.gitattributes": "*.a !eol\nkeep.a eol=lf\n",
  });
  git(stage.project.root, "init", "-q");
  for (const name of [
    "x.a",
    "d/x.a",
    "top.b",
    "d/top.b",
    "docs/y/x.a",
    "with space",
    "x.c",
    "sub/x.e",
    "sub/y/x.e",
    "sub/x.a",
    "sub/keep.a",
  ]) {
    const value = git(stage.project.root, "check-attr", "eol", name).toString().trim().split(" ").at(-1);
    expect(declared(stage, name).eol, name).toBe({ lf: "\n", crlf: "\r\n" }[value]);
  }
});

test("a staged declaration counts at once", () => {
  const stage = stageOn();
  expect(declared(stage, "f").eol).toBeUndefined();
  stage.write(".editorconfig", "[*]\nend_of_line = crlf\n");
  expect(declared(stage, "f").eol).toBe("\r\n");
});

test("UTF-16 with no BOM opens when git declares it", () => {
  expect(
    patched({ ".gitattributes": "f working-tree-encoding=UTF-16LE\n", f: raw("a\0\n\0") }, block("f", "a\n", "é\n")),
  ).toEqual({ f: raw("\xe9\0\n\0") });
});
