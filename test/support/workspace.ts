import { Stage } from "../../src/stage/stage.ts";
import { Transaction } from "../../src/script/transaction.ts";
import { openProject } from "../../src/tree/project.ts";
import { edit } from "../../src/workspace/edit/edit.ts";
import { Workspace } from "../../src/workspace/workspace.ts";
import { stagedFiles } from "./stage.ts";
import { makeTree, readTree, writeTree } from "./tree.ts";

/** A workspace on a fresh folder that holds `files`. */
export function workspaceOn(files = {}) {
  const root = makeTree(files);
  const workspace = new Workspace(root);
  return {
    root,
    workspace,
    tree: () => readTree(root),
    write: (more) => writeTree(root, more),
    plan: (body, options) => edit(workspace, body, options),
    land: (body, options) => edit(workspace, body, { ...options, apply: true }),
  };
}

/** `tx` on a fresh folder that holds `files`, and a look at what it has staged. */
export function txOn(files = {}, options = {}) {
  const transaction = new Transaction(Stage.open(openProject(makeTree(files))), options);
  return {
    tx: transaction.tx,
    staged: () => stagedFiles(transaction.root),
    notes: () => [...transaction.root.run.notes],
    transaction,
  };
}

/** What `body` changes in `files`. */
export function after(files, body, options) {
  const { tx, staged } = txOn(files, options);
  body(tx);
  return staged();
}

export const failure = (promise) =>
  promise.then(
    () => Promise.reject(new Error("expected an error")),
    (error) => error,
  );
