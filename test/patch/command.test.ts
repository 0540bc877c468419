import { expect, test } from "vitest";
import { dryRun, json, land, txedit } from "../support/command.ts";
import { makeTree, numberedLines, raw, readTree } from "../support/tree.ts";
import { block } from "./support.ts";

const FILES = {
  "a b.txt": "1\r\n2\r\n",
  "é.txt": "\ufeffx",
  moved: numberedLines(20),
  gone: "g\n",
  legacy: raw("se\xf1al\nmax=1\n"),
  wide: raw("\xff\xfev\0=\x001\0\n\0"),
  secret: "s\n",
};
const SCRIPT = `
  tx.edit("a b.txt", "2", "3\\n4"); tx.edit("é.txt", "x", "y"); tx.move("moved", "d/there"); tx.edit("d/there", "line 7", "seven"); tx.remove("gone");
  tx.edit("legacy", "max=1", "max=2"); tx.edit("wide", "1", "2"); tx.write("empty", ""); tx.write("run", "#!/bin/sh\\n", { mode: 0o755 }); tx.symlink("run", "link");`;

function landed(script) {
  const root = makeTree(FILES);
  expect(land(root, script).ok).toBe(true);
  return readTree(root);
}

test("a dry run's printed output, fed back in, lands the same tree", () => {
  const script = `${SCRIPT} tx.chmod("secret", 0o600);`;
  const root = makeTree(FILES);
  expect(json(root, ["patch", "--apply"], { input: txedit(root, ["run"], { input: script }).bytes })).toMatchObject({
    ok: true,
  });
  expect(readTree(root)).toEqual(landed(script));
});

test("so does show --patch, with binaries and legacy bytes", () => {
  const script = `${SCRIPT} tx.write("bin", Uint8Array.of(0, 1, 255)); tx.write("new", Uint8Array.of(0xf1, 10));`;
  const root = makeTree(FILES);
  expect(
    json(root, ["patch", "--apply"], { input: txedit(root, ["show", dryRun(root, script).id, "--patch"]).bytes }),
  ).toMatchObject({ ok: true });
  expect(readTree(root)).toEqual(landed(script));
});

test("printed output that has lost bytes is refused", () => {
  const root = makeTree();
  const printed = txedit(root, ["run"], { input: 'tx.write("new", Uint8Array.of(0xf1, 10))' }).bytes;
  expect(json(root, ["patch"], { input: printed }).error).toMatchObject({
    code: "BAD_PATCH",
    hint: expect.stringContaining("--patch"),
  });
});

test("tx.applyPatch sees staged text, and a failed one leaves it as it was", () => {
  const root = makeTree({ f: "a\n" });
  const [good, bad] = [block("f", "b\n", "c\n"), block("f", "c\n", "d\n") + block("g", "x\n", "y\n")].map((patch) =>
    JSON.stringify(patch),
  );
  expect(
    land(
      root,
      `tx.edit("f", "a", "b"); tx.applyPatch(${good}); try { tx.applyPatch(${bad}); } catch (error) { console.log(error.code); }`,
    ).output,
  ).toContain("NOT_FOUND");
  expect(readTree(root)).toEqual({ f: "c\n" });
});
