import { setImmediate as letOthersRun, setTimeout as sleep } from "node:timers/promises";
import { TxError } from "../base/error.ts";
import { CONFLICT_POLICIES } from "../land/prepare.ts";
import { type Action, ACTION_KINDS, forecast, perform, type Performed } from "../workspace/land/forecast.ts";
import {
  compare,
  type ComparedFile,
  type Comparison,
  counted,
  pathsAt,
  type Subject,
  unchangedFile,
} from "../workspace/history/comparison.ts";
import { revisionOf, timeline } from "../workspace/history/timeline.ts";
import { bringBackPlan, dropPlan } from "../workspace/upkeep/dropping.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { Fields } from "./fields.ts";
import { newSecret } from "./guard.ts";
import { fileView } from "../present/view/rows.ts";

const POLL_MS = 200;
/** A page reads a comparison's files as they scroll into view, so the last few stay open. */
const OPEN_COMPARISONS = 24;
const REMEMBERED_WRITES = 100;

function subjectOf(fields: Fields): Subject {
  const id = fields.optionalText("id");
  return id === undefined ? { from: fields.text("from"), to: fields.optionalText("to") } : { id };
}

function actionOf(fields: Fields): Action {
  return {
    kind: fields.oneOf("kind", ACTION_KINDS),
    id: fields.text("id"),
    paths: fields.optionalList("paths"),
    onConflict: fields.oneOf("onConflict", CONFLICT_POLICIES, "refuse"),
    choices: fields.choices("choices", CONFLICT_POLICIES),
  };
}

/** The comparisons that a page is reading, each under a key. The one used longest ago is the first to be closed. */
class OpenComparisons {
  readonly #byKey = new Map<string, Comparison>();

  add<T extends Comparison>(comparison: T): Omit<T, "pairs"> & { key: string } {
    const key = newSecret();
    this.#byKey.set(key, comparison);
    if (this.#byKey.size > OPEN_COMPARISONS) this.#byKey.delete(this.#byKey.keys().next().value!);
    return { ...comparison, pairs: undefined, key };
  }

  get(key: string): Comparison {
    const comparison = this.#byKey.get(key);
    if (!comparison) throw new TxError("NOT_FOUND", "this view is no longer open", "Reload the page.");
    this.#byKey.delete(key);
    this.#byKey.set(key, comparison);
    return comparison;
  }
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

/** The calls that the page can make. It takes their types from here. */
export function createApi(workspace: Workspace, { demo = false, watching = false }) {
  const open = new OpenComparisons();
  const writes = new Writes(workspace);
  return {
    /** With `after`, it answers only once the timeline differs from that revision. */
    async timeline(fields: Fields, gone: AbortSignal) {
      const known = fields.optionalText("after");
      while (!gone.aborted && known === revisionOf(workspace)) await sleep(POLL_MS);
      return { ...(await timeline(workspace)), demo, watching };
    },
    compare: async (fields: Fields) => open.add(await compare(workspace, subjectOf(fields))),
    forecast: async (fields: Fields) => open.add(await forecast(workspace, actionOf(fields))),
    perform: (fields: Fields) => writes.perform(fields),
    paths: (fields: Fields) => pathsAt(workspace, subjectOf(fields)),
    unchangedFile: async (fields: Fields) =>
      fileView(await unchangedFile(workspace, subjectOf(fields), fields.text("path")), true),
    file(fields: Fields) {
      const pair = open.get(fields.text("key")).pairs.get(fields.text("path"));
      if (!pair) throw new TxError("NOT_FOUND", "that file is not part of this change", "Reload the page.");
      return fileView(pair, false, fields.optionalList("opened"));
    },
    /** A long comparison's files with their lines counted. Other calls are answered meanwhile. */
    async count(fields: Fields) {
      const { files, pairs } = open.get(fields.text("key"));
      const result: ComparedFile[] = [];
      for (const file of files) result.push(await letOthersRun(counted(file, pairs)));
      return { key: fields.text("key"), files: result };
    },
    drop: (fields: Fields) => dropPlan(workspace, fields.text("id")),
    undrop: (fields: Fields) => bringBackPlan(workspace, fields.text("id")),
  };
}

export type Api = ReturnType<typeof createApi>;
