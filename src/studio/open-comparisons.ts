import { TxError } from "../base/error.ts";
import { sha256 } from "../change/content.ts";
import type { Entry } from "../change/entry.ts";
import { compare, type Comparison, type Subject } from "../workspace/history/comparison.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { Fields } from "./fields.ts";
import { newSecret } from "./guard.ts";

/** A page reads a comparison's files as they scroll into view, so the last few stay open. */
const KEPT_OPEN = 24;

/** A comparison as the page gets it. */
type Keyed<T extends Comparison> = Omit<T, "pairs"> & { key: string };

export function subjectOf(fields: Fields): Subject {
  if (fields.flag("now")) return { now: true };
  const id = fields.optionalText("id");
  return id === undefined ? { from: fields.text("from"), to: fields.optionalText("to") } : { id };
}

/** The same for as long as the comparison shows the same, so that a page which asks again keeps its place. */
function keyOf(subject: Subject, { files, pairs }: Comparison): string {
  const identity = (entry: Entry): unknown => (entry.kind === "file" ? [entry.mode, entry.content.hash] : entry);
  const sides = [...pairs.values()].map(({ before, after }) => [identity(before), identity(after)]);
  return JSON.stringify({ ...subject, shows: sha256(JSON.stringify([files, sides])) });
}

/** Sets a key as the newest, and closes the comparison that was used longest ago. */
function keep(open: Map<string, Comparison>, key: string, comparison: Comparison): void {
  open.delete(key);
  open.set(key, comparison);
  if (open.size > KEPT_OPEN) open.delete(open.keys().next().value!);
}

/** What the pages are reading. A subject's key says how to read it again, so no tab can close another's. */
export class OpenComparisons {
  readonly #workspace: Workspace;
  readonly #subjects = new Map<string, Comparison>();
  readonly #previews = new Map<string, Comparison>();

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  /** Keeps a preview of a write. Each has a key of its own. */
  add<T extends Comparison>(preview: T): Keyed<T> {
    const key = newSecret();
    keep(this.#previews, key, preview);
    return { ...preview, pairs: undefined, key };
  }

  async read(subject: Subject): Promise<Keyed<Comparison>> {
    const comparison = await compare(this.#workspace, subject);
    const key = keyOf(subject, comparison);
    keep(this.#subjects, key, comparison);
    const { pairs: _pairs, ...listed } = comparison;
    return { ...listed, key };
  }

  async get(key: string): Promise<Comparison> {
    const isSubject = key.startsWith("{");
    const open = isSubject ? this.#subjects : this.#previews;
    if (isSubject && !open.has(key)) await this.read(subjectOf(Fields.parse(key)));
    const comparison = open.get(key);
    if (!comparison) throw new TxError("NOT_FOUND", "this view is out of date", "Reload the page.");
    keep(open, key, comparison);
    return comparison;
  }
}
