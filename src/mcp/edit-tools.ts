import { areBlocks } from "../actions/blocks.ts";
import { blocks } from "../workspace/edit/actions.ts";
import * as z from "zod";
import { TxError } from "../base/error.ts";
import { CONFLICT_POLICIES } from "../land/prepare.ts";
import { resultText } from "../present/results.ts";
import { apply, redo, undo } from "../workspace/land/apply.ts";
import { patch } from "../workspace/edit/edit.ts";
import { entryOf } from "../workspace/history/inspect.ts";
import { holderOf } from "../workspace/history/moved-root.ts";
import { restore } from "../workspace/land/restore.ts";
import type { EditResult } from "../workspace/result.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { type Answer, EFFECTS, type Tool, tool } from "./tool.ts";

const flag = z.boolean().optional();
export const text = z.string().optional();
export const amount = z.int().min(0).optional();
const anyGlobs = z.array(z.string());
/** An empty choice would otherwise mean every file. */
export const globs = anyGlobs
  .refine((list) => list.length > 0, "an empty list picks no file; name some, or leave it out for all")
  .optional();
const hunkChoice = {
  hunks: anyGlobs
    .refine((list) => list.length > 0, "an empty list picks no hunk; name some, or leave it out for all")
    .describe("PATH:LINE")
    .optional(),
  excludeHunks: anyGlobs.optional(),
};
const onConflict = z.enum(CONFLICT_POLICIES).optional();

const RUN = `Edit files, all or nothing, syntax-checked. Returns a diff and an id for apply; writes only with apply:true (add brief:true for a short report). on: a previewed id to go on from.
script is blocks: header lines, each followed by verbatim text if it takes any.
@@@ PATH write|append|remove
@@@ PATH before|after|replace|delete PLACE (25, 25-30, "text", "from" "to", or a symbol; numbers mean the file before the call)
@@@ PATH edit OLD NEW | rename NAME NEW | move TO [NAME…] | set KEY VALUE | unset KEY
@@@ FILES sub [-E] [-w] OLD NEW | rewrite 'f($A)' 'g($A)'
Or it is TypeScript/JavaScript, with a global tx (files = path, glob or list):
read(path) glob(files) grep(files,pattern) write(path,text) edit(path,old,new) replaceAll(files,old,new) insert(path,text,{after}) replace(path,place,text) remove(path)
payload(name): text from payloads, unescaped. node:fs is staged too. console.log is returned. More: resource txedit://topics`;

function answer(result: EditResult, withDiff = false): Answer {
  return { result, text: resultText(result, { withDiff }) };
}

export async function isCheckpoint(workspace: Workspace, id: string | undefined): Promise<boolean> {
  return id !== undefined && (await entryOf(holderOf(workspace, id), id)).kind === "snapshot";
}

export const EDIT_TOOLS: Record<string, Tool> = {
  run: tool(
    RUN,
    EFFECTS.runsCode,
    {
      script: z.string(),
      payloads: z.record(z.string(), z.string()).optional(),
      apply: flag,
      brief: flag,
      on: text,
      message: text,
      include: globs,
      exclude: anyGlobs.optional(),
      timeout: z.number().min(0).describe("seconds").optional(),
      typecheck: flag,
      format: flag,
      force: flag,
      allowExec: flag,
      maxOutput: amount,
    },
    async ({ script, ...options }, { workspace, project, scripts, signal }) => {
      if (script.trim() === "")
        throw new TxError("USAGE", "the script is empty", 'Give one, such as tx.edit("src/app.ts", "old", "new").');
      if (areBlocks(script))
        return answer(await blocks(workspace, script, { ...options, session: project.session, signal }), true);
      const request = { source: script, options: { ...options, session: project.session } };
      return answer(await scripts.run(workspace, request, signal), true);
    },
  ),

  patch: tool(
    "As run, for a unified or git diff, a V4A (*** Begin Patch) envelope or SEARCH/REPLACE blocks.",
    EFFECTS.writes,
    {
      patch: z.string(),
      apply: flag,
      brief: flag,
      on: text,
      message: text,
      include: globs,
      exclude: anyGlobs.optional(),
      overwrite: flag,
      skipFailed: flag,
    },
    async ({ patch: diff, overwrite, skipFailed, ...given }, { workspace, project, signal }) => {
      const options = { ...given, patch: { overwrite, skipFailed }, session: project.session, signal };
      return answer(await patch(workspace, diff, options), true);
    },
  ),

  apply: tool(
    "Write a previewed id (or an undoId) to disk, merging with newer edits. Returns an undoId. force passes syntax errors.",
    EFFECTS.writes,
    {
      id: z.string(),
      include: globs,
      exclude: anyGlobs.optional(),
      ...hunkChoice,
      dryRun: flag,
      force: flag,
      onConflict,
    },
    async ({ id, ...options }, { workspace, project, signal }) =>
      answer(await apply(workspace, id, { ...options, session: project.session, signal })),
  ),

  undo: tool(
    "Take back the newest step, or step id, keeping later edits. paths limits it to some files; all takes others' changes in a turn too. A checkpoint's id restores that checkpoint.",
    EFFECTS.writes,
    { id: text, paths: globs, ...hunkChoice, all: flag, dryRun: flag, onConflict },
    async ({ id, paths, ...given }, { workspace, project, signal }) => {
      const options = { ...given, include: paths, session: project.namedSession, signal };
      const takeBack = (await isCheckpoint(workspace, id)) ? restore : undo;
      return answer(await takeBack(workspace, id, options));
    },
  ),

  redo: tool(
    "Take back the newest undo.",
    EFFECTS.writes,
    { dryRun: flag, onConflict },
    async (options, { workspace, project, signal }) =>
      answer(await redo(workspace, { ...options, session: project.namedSession, signal })),
  ),
};
