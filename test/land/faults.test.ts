import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { realIo, retryingWhileBusy } from "../../src/land/io.ts";
import { apply } from "../../src/workspace/land/apply.ts";
import { status } from "../../src/workspace/history/inspect.ts";
import { Workspace } from "../../src/workspace/workspace.ts";
import { failure, workspaceOn } from "../support/workspace.ts";
import { AFTER, BEFORE, everyKindOfChange, FIRST } from "./scenario.ts";

/** docs/safety.md states this number. */
const FAULT_POINTS = 57;

const systemError = (code) => Object.assign(new Error(`${code}: injected`), { code });

/** The real I/O, with `intercept(number, name, args)` called before each call. */
function intercepted(intercept) {
  let calls = 0;
  const io = Object.fromEntries(
    Object.entries(realIo).map(([name, call]) => [
      name,
      (...args) => {
        try {
          intercept(++calls, name, args);
        } catch (error) {
          if (name === "close") call(...args);
          if (name === "write") call(args[0], args[1].subarray(0, 2), 0);
          throw error;
        }
        return call(...args);
      },
    ]),
  );
  return { io, calls: () => calls };
}

const failing = (code, when) =>
  intercepted((number) => {
    if (when(number)) throw systemError(code);
  });

async function planned() {
  const project = workspaceOn(FIRST);
  const { id } = await project.plan(everyKindOfChange);
  const using = async (io, work) => {
    const workspace = new Workspace(project.root, { io });
    return work(workspace).finally(() => workspace.close());
  };
  return {
    ...project,
    applyWith: (io) => using(io, (workspace) => apply(workspace, id)),
    statusWith: (io) => using(io, status),
  };
}

test("the landing has the stated number of fault points", async () => {
  const [project, counter] = [await planned(), intercepted(() => {})];
  await project.applyWith(counter.io);
  expect(project.tree()).toEqual(AFTER);
  expect(counter.calls()).toEqual(FAULT_POINTS);
});

test.each(["ENOSPC", "EACCES", "EIO"])("%s at any one call rolls back at once", async (code) => {
  const project = await planned();
  for (let point = 1; point <= FAULT_POINTS; point++) {
    const error = await failure(project.applyWith(failing(code, (number) => number === point).io));
    expect(error.code, point).toBe("IO");
    expect(error.exitCode, point).toBe(1);
    expect(project.tree(), point).toEqual(BEFORE);
  }
  await project.applyWith(realIo);
  expect(project.tree()).toEqual(AFTER);
});

test.each(["ENOSPC", "EACCES", "EIO"])("%s from any call on is rolled back by the next command", async (code) => {
  const project = await planned();
  for (let point = 1; point <= FAULT_POINTS; point++) {
    const error = await failure(project.applyWith(failing(code, (number) => number >= point).io));
    expect(error.exitCode, point).toEqual(point === 1 ? 1 : 3);
    await project.statusWith(realIo);
    expect(project.tree(), point).toEqual(BEFORE);
  }
});

test("a recovery that fails at any call is finished by the next", async () => {
  const project = await planned();
  let interruptions = 0;
  // Stopped among the temporary files, among the renames, and just before the commit point.
  for (const point of [12, 38, FAULT_POINTS]) {
    for (let second = 1, recovered = false; !recovered; second++) {
      await failure(project.applyWith(failing("EIO", (number) => number >= point).io));
      recovered = await project.statusWith(failing("EIO", (number) => number >= second).io).then(
        () => true,
        (error) => expect(error.exitCode).toBe(3) && false,
      );
      await project.statusWith(realIo);
      expect(project.tree(), point).toEqual(BEFORE);
      interruptions++;
    }
  }
  expect(interruptions).toBeGreaterThan(FAULT_POINTS);
});

test("short writes are continued", async () => {
  const project = await planned();
  await project.applyWith({
    ...realIo,
    write: (descriptor, bytes, offset) => fs.writeSync(descriptor, bytes, offset, 1),
  });
  expect(project.tree()).toEqual(AFTER);
});

test("a file edited after a crash is kept and reported, and its old bytes stay within reach", async () => {
  const project = await planned();
  await failure(project.applyWith(failing("EIO", (number) => number >= FAULT_POINTS).io));
  project.write({ edited: "someone's work\n", "to/deep/theirs": "theirs\n" });
  const { notes } = await project.statusWith(realIo);
  expect(project.tree()).toEqual({ ...BEFORE, edited: "someone's work\n", "to/deep/theirs": "theirs\n" });
  const [, id] = /kept: edited .*txedit show (\w+)/.exec(notes.join("\n"));
  await apply(project.workspace, id, { onConflict: "overwrite" });
  expect(project.tree().edited).toBe("old\n");
});

test("a file that changes while the landing writes is kept, and the rest rolled back", async () => {
  const project = await planned();
  const { io } = intercepted(
    (_, name) => name === "mkdir" && fs.writeFileSync(path.join(project.root, "edited"), "raced\n"),
  );
  expect((await failure(project.applyWith(io))).code).toBe("CONFLICT");
  expect(project.tree()).toEqual({ ...BEFORE, edited: "raced\n" });
});

test("a busy file, as on Windows, is tried again", async () => {
  const project = await planned();
  let refusals = 0;
  const { io } = intercepted((_, name) => {
    if (["rename", "unlink", "rmdir"].includes(name) && ++refusals % 3 !== 0) throw systemError("EBUSY");
  });
  await project.applyWith(retryingWhileBusy(io));
  expect(project.tree()).toEqual(AFTER);
});
