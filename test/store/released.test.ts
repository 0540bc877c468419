import fs from "node:fs";
import zlib from "node:zlib";
import { expect, test } from "vitest";
import { expectedFolder } from "../../src/store/location.ts";
import { SCHEMA_VERSION } from "../../src/store/store.ts";
import { json } from "../support/command.ts";
import { makeTree, numberedLines, raw, readTree } from "../support/tree.ts";

// Each fixture is the store.db that a release made of one history. They are never made again: a new format adds its own.
const FIRST = {
  "long.txt": numberedLines(100),
  "a.bin": raw("\0\x01").toString(),
  "old.txt": "old\n",
  hollow: { folder: true },
  link: { link: "long.txt" },
};
const LAST = {
  "long.txt": numberedLines(100).replace("line 50\n", "fifty\n"),
  "a.bin": { content: "\0\x01", mode: 0o600 },
  "dir/new.txt": "old\n",
  "made.txt": "made\n",
};

process.umask(0o022);

test.each(Array.from({ length: SCHEMA_VERSION }, (_, index) => index + 1))(
  "a store of format %i opens whole, and every kind of step in it works",
  (format) => {
    const database = zlib.gunzipSync(fs.readFileSync(new URL(`../fixtures/store-${format}.db.gz`, import.meta.url)));
    const state = makeTree({ "txedit.json": '{ "gc": { "auto": false } }' });
    const root = makeTree({ ...LAST, ".txedit/store.db": database });
    const run = (...args) => json(root, args, { env: { TXEDIT_HOME: state } });
    const tree = () =>
      Object.fromEntries(Object.entries(readTree(root)).filter(([name]) => !name.startsWith(".txedit")));
    const { entries } = run("log");
    const idOf = (message) => entries.findLast((entry) => entry.message === message).id;
    expect(run("doctor").exit).toBe(0);
    expect(
      entries.filter(({ kind }) => kind !== "snapshot").map(({ kind, state: stands }) => `${kind} ${stands}`),
    ).toEqual(["plan pending", "undo landed", "apply undone", "turn landed", "apply landed"]);

    run("redo");
    run("apply", idOf("waiting"));
    expect(tree()).toEqual({
      ...LAST,
      "long.txt": LAST["long.txt"].replace("line 1\n", "one\n"),
      "gone.txt": "gone\n",
    });
    for (let step = 0; step < 4; step++) run("undo");
    expect(tree()).toEqual(FIRST);
    run("redo");
    run("restore", idOf("first"));
    expect(tree()).toEqual(FIRST);
  },
);

test("a project's store is still looked for under the name that releases gave it", () => {
  expect(expectedFolder({ root: "/no such/project é", state: "/state" })).toBe(
    "/state/stores/project__-5a9a7e57e202eb1e",
  );
});

// The first release left this store in the middle of a turn: session "s" had edited a, and session "other" had named b.
test("a turn that format 1 left open is undone as it would have been", () => {
  const database = zlib.gunzipSync(fs.readFileSync(new URL("../fixtures/store-1-open-turn.db.gz", import.meta.url)));
  const state = makeTree({ "txedit.json": '{ "gc": { "auto": false } }' });
  const root = makeTree({ a: "1", b: "1", c: "1", ".txedit/store.db": database });
  expect(json(root, ["undo", "--session", "s"], { env: { TXEDIT_HOME: state } }).ok).toBe(true);
  expect(readTree(root)).toMatchObject({ a: "0", b: "1", c: "0" });
});
