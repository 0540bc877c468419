import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { onTestFinished } from "vitest";
import { Content } from "../../src/change/content.ts";
import { toChangeset } from "../../src/change/changeset.ts";
import { DiskView } from "../../src/land/disk-view.ts";
import { scan } from "../../src/snapshot/scan.ts";
import { ChangeTracker } from "../../src/snapshot/tracker.ts";
import { Trees } from "../../src/store/trees.ts";
import { land } from "../../src/workspace/land/landing.ts";
import { afterTool, beforeTool, beginTurn, endTurn } from "../../src/workspace/turns/turns.ts";
import { Workspace } from "../../src/workspace/workspace.ts";
import { txedit } from "../support/command.ts";
import { makeTree, writeTree } from "../support/tree.ts";

export function project(files) {
  const root = makeTree(files);
  return { root, workspace: new Workspace(root) };
}

/** A scan, with the files that it captured, and the node of every path but the captured folders. */
export async function scanned(workspace, options) {
  await options?.tracker?.catchUp();
  return workspace.exclusively((store) => {
    const capture = scan(workspace.project, store, options);
    const nodes = [...new Trees(store.blobs).walk(capture.tree)].filter(([, [kind]]) => kind !== "directory");
    const pathsOf = (some) => some.map(([file]) => file).toSorted();
    const captured = pathsOf(nodes.filter(([, [kind]]) => kind !== "unknown"));
    return { ...capture, captured, nodes: Object.fromEntries(nodes) };
  });
}

/** A tracker for the length of one test. */
export function trackerFor(workspace) {
  const tracker = new ChangeTracker(workspace.project.root, path.join(workspace.store.folder, "cookies"));
  onTestFinished(() => tracker.close());
  return tracker;
}

/** Lands new texts, as a script with --apply would. */
export function landWrites(workspace, texts, options = {}) {
  const view = new DiskView(workspace.project);
  const changes = Object.entries(texts).map(([file, text]) => ({
    path: file,
    before: view.entry(file),
    after: { kind: "file", mode: 0o666 & ~process.umask(), content: Content.ofBytes(Buffer.from(text)) },
  }));
  return land(workspace, () => ({ changes: toChangeset(changes) }), options);
}

const place = fc.constantFrom("a", "b", "d", "d/a", "d/b", "d/e", "d/e/a", "d/e/f/a", "x/y/z", "é \n.txt");

export const shellChanges = fc.array(
  fc.record({
    does: fc.constantFrom("write", "write", "write", "remove", "move", "mkdir", "link", "chmod"),
    at: place,
    to: place,
    text: fc.constantFrom("1\n", "2\n", "3\n", "", "\0\x01"),
  }),
  { maxLength: 4 },
);

/** One change as a shell would make it. One that the tree does not allow, such as a write below a file, does nothing. */
export function shellChange(root, { does, at, to, text }) {
  const [file, other] = [path.join(root, at), path.join(root, to)];
  try {
    if (["write", "link"].includes(does)) fs.mkdirSync(path.dirname(file), { recursive: true });
    if (does === "write")
      fs.writeFileSync(file, text, {
        flag: fs.constants.O_WRONLY | fs.constants.O_CREAT | fs.constants.O_TRUNC | fs.constants.O_NOFOLLOW,
      });
    if (does === "remove") fs.rmSync(file, { recursive: true });
    if (does === "move") fs.renameSync(file, other);
    if (does === "mkdir") fs.mkdirSync(file, { recursive: true });
    if (does === "link") fs.symlinkSync(`nowhere/${to}`, file);
    if (does === "chmod") fs.chmodSync(file, fs.statSync(file).mode ^ 0o011);
  } catch (error) {
    if (!["ENOENT", "ENOTDIR", "EEXIST", "EISDIR", "ENOTEMPTY", "EINVAL", "ELOOP"].includes(error.code)) throw error;
  }
}

/** Sends one event to `txedit hook`, which must exit 0 in silence. */
export function hook(root, agent, event, options) {
  const { status, stdout, stderr } = txedit(root, ["hook", agent], { input: JSON.stringify(event), ...options });
  if (status !== 0 || stdout + stderr !== "") throw new Error(`the hook exited with ${status}: ${stdout}${stderr}`);
}

export async function until(isTrue) {
  for (const began = Date.now(); !(await isTrue()); await new Promise((resolve) => setTimeout(resolve, 25))) {
    if (Date.now() - began > 20_000) throw new Error(`never came true: ${isTrue}`);
  }
}

/** An agent whose hooks report every tool, before and after. */
export function hookedAgent(workspace, session) {
  const common = { session, coverage: "tool windows" };
  const agent = {
    prompt: (message, more) => beginTurn(workspace, { ...common, message, ...more }),
    before: (call) => beforeTool(workspace, { ...common, paths: [], ...call }),
    after: (call) => afterTool(workspace, { ...common, paths: [], ...call }),
    stop: () => endTurn(workspace, common),
    async shell(files, call = {}) {
      await agent.before(call);
      writeTree(workspace.project.root, files);
      return agent.after(call);
    },
    edit: (files) => agent.shell(files, { key: "edit", paths: Object.keys(files) }),
    async turn(files) {
      await agent.prompt();
      await agent.shell(files);
      return agent.stop();
    },
  };
  return agent;
}
