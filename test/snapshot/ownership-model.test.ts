import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { log } from "../../src/workspace/history/inspect.ts";
import { undo } from "../../src/workspace/land/apply.ts";
import { readTree } from "../support/tree.ts";
import { hookedAgent, project } from "./support.ts";

const FILES = ["a", "b", "d/c"];
const SLOTS = 12;
const START = Array.from({ length: SLOTS * 9 }, (_, at) => (at % 9 === 4 ? `slot ${(at - 4) / 9}\n` : `line ${at}\n`));

const event = fc.record({
  who: fc.constantFrom("A", "A", "B", "B", "person"),
  does: fc.constantFrom(
    "shell",
    "shell",
    "edit",
    "edit",
    "write",
    "write",
    "write",
    "finish",
    "finish",
    "stop",
    "prompt",
  ),
  file: fc.constantFrom(...FILES),
  slot: fc.nat(SLOTS - 1),
  isLost: fc.constantFrom(false, false, false, true),
});

/** An agent, and what its reported events say that it may be writing: a file, anything (true), or nothing. */
function actor(workspace, name) {
  const hooks = hookedAgent(workspace, name);
  const self = { running: undefined, reported: undefined, calls: 0 };
  self.step = async ({ does, file, isLost }) => {
    if (does === "shell" || does === "edit") {
      if (self.running) return;
      self.running = { key: `call ${self.calls++}`, paths: does === "edit" ? [file] : [] };
      if (isLost) return;
      await hooks.before(self.running);
      self.reported = self.running;
      return;
    }
    // A prompt while a tool runs is an interrupt: nothing else says that the tool has ended.
    const call = self.running;
    self.running = undefined;
    if (isLost || (does === "finish" && !call)) return;
    await { finish: () => hooks.after(call), stop: hooks.stop, prompt: hooks.prompt }[does]();
    if (does !== "finish" || self.reported === call) self.reported = undefined;
  };
  self.mayWrite = (file) => self.reported?.paths.length === 0 || self.reported?.paths.includes(file) === true;
  return self;
}

/** Plays the events, and gives each line that was written with the sessions whose windows were open on its file. */
async function play(root, agents, events) {
  const lines = [];
  for (const one of events) {
    const agent = agents[one.who];
    if (agent && one.does !== "write") await agent.step(one);
    if (agent && !(agent.running && ["write", "shell", "edit"].includes(one.does))) continue;
    const file = agent?.running.paths[0] ?? one.file;
    const line = `by ${one.who}, number ${lines.length}\n`;
    const place = `slot ${one.slot}\n`;
    fs.writeFileSync(path.join(root, file), readTree(root)[file].replace(place, place + line));
    lines.push({ file, line, inside: Object.keys(agents).filter((name) => agents[name].mayWrite(file)), by: one.who });
  }
  return lines;
}

/** Takes back all of a session's turns, and gives all that was said meanwhile. */
async function undoAll(workspace, session) {
  const named = new Set();
  for (let id, rounds = 0; rounds < 40; rounds++) {
    const result = await undo(workspace, id, { session, onConflict: "skip" }).catch((error) => error);
    const said = [
      result.message,
      ...(result.notes ?? workspace.takeNotes()).filter((note) => note.includes("passed over")),
    ].join("\n");
    for (const file of FILES) {
      const isFound = result.findings?.some((finding) => finding.path === file && finding.code !== "unnamed");
      if (isFound || new RegExp(`(: |, )${file}(,|$)`, "m").test(said)) named.add(file);
    }
    if (result.code === "NOT_FOUND" || (result.ok && result.findings.some(({ code }) => code === "skipped"))) break;
    if (!result.ok && result.code !== "AMBIGUOUS") throw result;
    id = result.details?.id;
  }
  return named;
}

test("undo removes no line from outside a session's windows, and reverts or names every line of its own", async () => {
  const seen = { reverted: 0, kept: 0, named: 0 };
  await fc.assert(
    fc.asyncProperty(fc.array(event, { minLength: 8, maxLength: 24 }), async (events) => {
      const { root, workspace } = project(Object.fromEntries(FILES.map((file) => [file, START.join("")])));
      const agents = { A: actor(workspace, "A"), B: actor(workspace, "B") };
      for (const agent of Object.values(agents)) await agent.step({ does: "prompt" });
      const lines = await play(root, agents, events);

      const named = await undoAll(workspace, "A");
      const { entries } = await log(workspace, { session: "A", limit: 0 });
      const stillStands = entries.some(({ kind, state, files }) => kind === "turn" && files > 0 && state !== "undone");
      const tree = readTree(root);
      for (const { file, line, inside, by } of lines) {
        const isThere = tree[file].includes(line);
        if (!inside.includes("A")) expect(isThere, `${line} is outside A's windows`).toBe(true);
        else if (by === "A" && isThere && !stillStands) expect([...named], `${line} is still there`).toContain(file);
        if (!isThere) seen.reverted++;
        else seen[by === "A" ? "named" : "kept"]++;
      }
      workspace.close();
    }),
    { seed: 13, endOnFailure: true, numRuns: Number(process.env.RUNS ?? 40) },
  );
  for (const [outcome, times] of Object.entries(seen)) expect(times, outcome).toBeGreaterThan(5);
});
