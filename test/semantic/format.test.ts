import { describe, expect, test } from "vitest";
import { formatChanges } from "../../src/workspace/edit/format.ts";
import { stageOn } from "../support/stage.ts";
import { raw, readTree } from "../support/tree.ts";

const UPPER = "LC_ALL=C tr a-z A-Z";

/** Stages `writes` over `files`, formats the result, and gives each changed file's bytes. */
async function format(formatters, writes, files = {}, settings = {}) {
  const stage = stageOn({ ...files, "txedit.json": JSON.stringify({ format: formatters, ...settings }) });
  if (typeof writes === "function") writes(stage);
  else for (const [name, content] of Object.entries(writes)) stage.write(name, content);
  const disk = readTree(stage.project.root);
  const { changes, notes } = await formatChanges(stage.project, stage.overlay.changeset());
  expect(readTree(stage.project.root)).toEqual(disk);
  const written = changes.filter(({ after }) => after.kind === "file");
  return { changes, notes, bytes: Object.fromEntries(written.map(({ path, after }) => [path, after.content.bytes])) };
}

describe("formatChanges", () => {
  test("formats by the last glob that matches, and names what none does", async () => {
    const formatters = { "**/*.txt": UPPER, "keep/**": "", "b.txt": "sed s/b/x/" };
    const { bytes, notes } = await format(formatters, {
      "d/a.txt": "a\n",
      "b.txt": "b\n",
      "keep/c.txt": "c\n",
      "e.md": "e\n",
    });
    expect(bytes).toEqual({ "d/a.txt": raw("A\n"), "b.txt": raw("x\n"), "keep/c.txt": raw("c\n"), "e.md": raw("e\n") });
    expect(notes).toEqual(["formatted 2 files: b.txt, d/a.txt", expect.stringMatching(/not formatted.*e\.md/)]);
  });

  test("leaves binaries, empty files and plain moves alone", async () => {
    const { bytes, changes } = await format(
      { "**": "false" },
      (stage) => {
        stage.write("a.bin", raw("a\0b"));
        stage.write("empty", "");
        stage.overlay.rename(stage.locate("old").file, stage.locate("new").file);
      },
      { old: "text\n" },
    );
    expect(bytes).toEqual({ "a.bin": raw("a\0b"), empty: raw(""), new: raw("text\n") });
    expect(changes.find(({ path }) => path === "new").from).toBe("old");
  });

  test("drops a change that the formatter takes back", async () => {
    expect((await format({ a: UPPER }, { a: "a\n" }, { a: "A\n" })).changes).toEqual([]);
  });

  test("keeps encoding and BOM", async () => {
    const wide = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
    const { bytes } = await format(
      { "*": UPPER },
      { bom: Buffer.from("\ufeffaé\r\n"), wide: wide("a🦊\n"), legacy: raw("a\xe9\n") },
    );
    expect(bytes).toEqual({ bom: Buffer.from("\ufeffAé\r\n"), wide: wide("A🦊\n"), legacy: raw("A\xe9\n") });
  });

  test("says when line endings change", async () => {
    expect((await format({ a: "tr -d '\\r'" }, { a: "a\r\n" })).notes).toContain(
      "the formatter changed the line endings of a",
    );
  });

  test.each(["{file}", '"{file}"', "'{file}'"])("a file's name stays text in %s", async (placeholder) => {
    const name = `-a b'"$(echo x)\`echo y\`;*.txt`;
    const { bytes } = await format({ "*.txt": `cat; printf %s ${placeholder}` }, { [name]: "a\n" });
    expect(bytes[name].toString()).toBe(`a\n./${name}`);
  });

  test("finds the formatter in the nearest node_modules/.bin", async () => {
    const tool = (text) => ({ content: `#!/bin/sh\ncat; echo ${text}\n`, mode: 0o755 });
    const files = { "node_modules/.bin/tidy": tool("root"), "p/node_modules/.bin/tidy": tool("own") };
    expect((await format({ "**": "tidy" }, { a: "a\n", "p/b": "b\n" }, files)).bytes).toEqual({
      a: raw("a\nroot\n"),
      "p/b": raw("b\nown\n"),
    });
  });

  test.each([
    ["fails", "echo 'line 3: no good' >&2; exit 2", "VERIFY", /a: .*exited with 2:\nline 3: no good/],
    ["is missing", "no-such-formatter", "VERIFY", /was not found/],
    ["prints nothing", "cat >/dev/null; echo ignored >&2", "VERIFY", /printed nothing:\nignored/],
    ["reads the old file from disk", "cat {file}", "VERIFY", /did not read the new text/],
    ["hangs", "echo waiting >&2; sleep 100 | cat", "TIMEOUT", /did not finish in 2 s:\nwaiting/],
    ["prints without end", "yes", "LIMIT", /printed more than/],
    ["damages legacy bytes", "LC_ALL=C tr '\\351' '?'", "ENCODING", /damaged/],
  ])("fails when the formatter %s", async (_title, command, code, message) => {
    const run = format(
      { a: command },
      { a: raw("new \xe9\n") },
      { a: "old\n" },
      { timeout: 2, limits: { stagedBytes: 100_000 } },
    );
    await expect(run).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
  });

  test("needs a formatter in the settings", async () => {
    await expect(format({}, { a: "a\n" })).rejects.toMatchObject({
      code: "USAGE",
      hint: expect.stringContaining("txedit.json"),
    });
  });
});
