import { join } from "node:path";
import { setImmediate as letOthersRun } from "node:timers/promises";
import { TxError } from "../base/error.ts";
import { CONFLICT_POLICIES } from "../land/prepare.ts";
import { hookFailures } from "../store/hook-failures.ts";
import { type Action, ACTION_KINDS, forecast, perform, type Performed } from "../workspace/land/forecast.ts";
import { blame } from "../workspace/history/blame.ts";
import { type ComparedFile, counted, pathsAt, unchangedFile } from "../workspace/history/comparison.ts";
import { pathInProject, stepsTouching } from "../workspace/history/path-history.ts";
import { planFacts } from "../workspace/history/plan-facts.ts";
import { revisionOf, timeline } from "../workspace/history/timeline.ts";
import { bringBackPlan, dropPlan } from "../workspace/upkeep/dropping.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { Fields } from "./fields.ts";
import { newSecret } from "./guard.ts";
import { OpenComparisons, subjectOf } from "./open-comparisons.ts";
import { withHunks } from "../present/view/row-hunks.ts";
import { warmUpHighlighter } from "../present/view/highlight.ts";
import { fileView } from "../present/view/rows.ts";

const REMEMBERED_WRITES = 100;

function actionOf(fields: Fields): Action {
  return {
    kind: fields.oneOf("kind", ACTION_KINDS),
    id: fields.text("id"),
    paths: fields.optionalList("paths"),
    hunks: fields.optionalList("hunks"),
    onConflict: fields.oneOf("onConflict", CONFLICT_POLICIES, "refuse"),
    choices: fields.choices("choices", CONFLICT_POLICIES),
  };
}

export interface ApiOptions {
  demo?: boolean;
  /** Given while the studio takes snapshots. `failure` is why the last one failed, if it did. */
  recorder?: { failure?: TxError };
}

/** A preview is written once. Its confirmation, if it comes again, gets the first answer. */
class Writes {
  readonly #workspace: Workspace;
  readonly #byPreview = new Map<string, Promise<Performed>>();

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  perform(fields: Fields): Promise<Performed> {
    const preview = fields.optionalText("key") ?? newSecret();
    const earlier = this.#byPreview.get(preview);
    if (earlier) return earlier;
    const confirmation = { fingerprint: fields.text("fingerprint"), force: fields.flag("force") };
    const answer = perform(this.#workspace, actionOf(fields), confirmation);
    this.#byPreview.set(preview, answer);
    if (this.#byPreview.size > REMEMBERED_WRITES) this.#byPreview.delete(this.#byPreview.keys().next().value!);
    answer.catch(() => this.#byPreview.delete(preview));
    return answer;
  }
}

function timelineCalls(workspace: Workspace, { demo = false, recorder }: ApiOptions) {
  const watching = recorder !== undefined;
  /** What may have kept changes out of the timeline. */
  const troubles = () => ({
    snapshotFailure: recorder?.failure?.toJSON(),
    hookFailure: hookFailures(workspace.store.folder).find(({ isHarmless }) => !isHarmless),
  });
  return {
    /** Differs whenever `timeline` would. A page asks often, since a call that waited would hold one of its few connections. */
    revision: () => `${revisionOf(workspace)} ${JSON.stringify(troubles())}`,
    async timeline() {
      const known = troubles();
      const read = await timeline(workspace);
      // The page needs a moment to draw this before it asks for a diff.
      setImmediate(warmUpHighlighter, (read.pending[0] ?? read.moments[0])?.paths[0] ?? "");
      return { ...read, ...known, revision: `${read.revision} ${JSON.stringify(known)}`, demo, watching };
    },
  };
}

/** The calls that the page can make. It takes their types from here. */
export function createApi(workspace: Workspace, options: ApiOptions) {
  const open = new OpenComparisons(workspace);
  const writes = new Writes(workspace);
  /** The page names files from the root, wherever the studio was started. */
  const fileOf = (fields: Fields): string => join(workspace.project.root, fields.text("path"));
  return {
    ...timelineCalls(workspace, options),
    compare: (fields: Fields) => open.read(subjectOf(fields)),
    plan: (fields: Fields) => planFacts(workspace, fields.text("id")),
    forecast: async (fields: Fields) => open.add(await forecast(workspace, actionOf(fields))),
    perform: (fields: Fields) => writes.perform(fields),
    paths: (fields: Fields) => pathsAt(workspace, subjectOf(fields)),
    unchangedFile: async (fields: Fields) =>
      fileView(await unchangedFile(workspace, subjectOf(fields), fields.text("path")), true),
    async file(fields: Fields) {
      const pair = (await open.get(fields.text("key"))).pairs.get(fields.text("path"));
      if (!pair) throw new TxError("NOT_FOUND", "that file is not part of this change", "Reload the page.");
      const view = fileView(pair, false, fields.optionalList("opened"));
      return fields.flag("hunks") ? withHunks(view, pair) : view;
    },
    /** A long comparison's files with their lines counted. Other calls are answered meanwhile. */
    async count(fields: Fields) {
      const { files, others = [], pairs } = await open.get(fields.text("key"));
      const result: ComparedFile[] = [];
      for (const file of [...files, ...others]) result.push(await letOthersRun(counted(file, pairs)));
      return { key: fields.text("key"), files: result };
    },
    /** The ids of the steps that touched a file, newest first. */
    async fileSteps(fields: Fields) {
      await workspace.ready();
      return stepsTouching(workspace, pathInProject(workspace.project, fileOf(fields))).map(({ id }) => id);
    },
    blame: (fields: Fields) => blame(workspace, fileOf(fields)),
    drop: (fields: Fields) => dropPlan(workspace, fields.text("id")),
    undrop: (fields: Fields) => bringBackPlan(workspace, fields.text("id")),
  };
}

export type Api = ReturnType<typeof createApi>;
