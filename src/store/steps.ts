import type { GitState } from "../tree/git-state.ts";
import type Crypto from "node:crypto";
import { TxError } from "../base/error.ts";
import type { Finding } from "../base/finding.ts";
import { loadPackage } from "../base/packages.ts";
import { shortList } from "../base/wording.ts";
import { DamagedStore, type Database, type SqlValue } from "./database.ts";

export type LandingKind = "apply" | "undo" | "redo" | "restore";
export type StepKind = "plan" | LandingKind | "snapshot" | "turn";

export const LANDING_KINDS: readonly LandingKind[] = ["apply", "undo", "redo", "restore"];

/** Enough about a step's files to list it without opening its changeset. */
export interface StepSummary {
  files: number;
  /** The first few. */
  paths: string[];
  added?: number;
  removed?: number;
  /** For a snapshot: the size of its files. */
  bytes?: number;
}

/** A path that somebody else changed during a turn. Undo leaves that, and `undo --all` takes it too. */
export interface LeftPath {
  path: string;
  /** Another session; nobody whose tools were running; or anyone after a command that never reported its end. */
  by: "session" | "nobody" | "unfinished";
  session?: string;
  /** The turn's own part: one that could be told from the rest, one that could not, or one that it may have. */
  own?: "kept apart" | "tangled" | "possible";
}

export interface TurnRecord {
  /** The snapshots around the turn. gc may take the first, so `base` is its tree. */
  start: string;
  end: string;
  base?: string;
  /** Where git stood at the start. */
  git?: GitState;
  /** Among the turn's changes: those that no tool named, and those that somebody else may have made. */
  unclaimed: string[];
  unsure?: string[];
  /** Not among its changes. `others` are those of them that are left whole to other sessions. */
  left?: LeftPath[];
  others: string[];
  /** Changed, but not captured; `vanished` are those of them that are gone. */
  unknown?: string[];
  vanished?: string[];
  /** Added files that are older than the turn. */
  movedIn?: string[];
}

/** A file of which a step lands or takes back only some hunks. */
export interface StepPart {
  path: string;
  /** Their positions in the diff of the step that it reverses, or else of its source. Unset if chosen at second hand. */
  hunks?: number[];
}

/** One row of the append-only history. */
export interface Step {
  /** The order of steps. The clock never decides it. */
  readonly seq: number;
  readonly id: string;
  readonly kind: StepKind;
  /** Milliseconds since 1970. */
  readonly time: number;
  /** Names this step's inverse. Landings and turns have one. */
  readonly undoId?: string;
  readonly message?: string;
  readonly session?: string;
  /** The turn that was open. */
  readonly parent?: string;
  /** The step that this one takes back, or would if it were landed. */
  readonly reverses?: string;
  /** For an undo or a redo: the first step of the chain that it reverses. */
  readonly origin?: string;
  /** The plan that this step lands, or that it is a merged form of. */
  readonly source?: string;
  /** The plan that this step went on from, and holds. */
  readonly replaces?: string;
  /** The snapshot that this step goes back to, or would if it were landed. */
  readonly restores?: string;
  /** For a plan that went through the syntax gate: the paths where it found problems. */
  readonly flawed?: string[];
  /** For a plan: what was found when it was made, and the checks of a landing do not look for. */
  readonly warnings?: Finding[];
  /** The blob that holds the changeset. */
  readonly changes?: string;
  /** The paths of the step that this one lands or reverses, where they are not just those it wrote. */
  readonly covers?: string[];
  readonly parts?: StepPart[];
  /** The root tree of a snapshot, or of a turn's end. */
  readonly tree?: string;
  readonly summary: StepSummary;
  /** Set on the snapshot that a restore takes first, which is never the default of another restore. */
  readonly precaution?: true;
  /** Set on a snapshot that `watch` took outside any turn. Undo can take back what it found. */
  readonly watched?: true;
  /** For the first snapshot after some landings: when each file was written, if that was after the first of them. */
  readonly written?: [path: string, time: number][];
  /** Where git stood after the step. */
  readonly git?: GitState;
  readonly turn?: TurnRecord;
}

export type NewStep = Omit<Step, "seq" | "id" | "time"> & { id?: string };

/** A step, and whether it was named by its undo id. */
export interface StepReference {
  step: Step;
  inverse: boolean;
}

interface StepFilter {
  kinds?: readonly StepKind[];
  /** All of them by default. */
  limit?: number;
  /** Only steps whose `seq` is lower. */
  before?: number;
}

interface Row {
  seq: number;
  body: string;
}

const ID_BYTES = 4;

export class Steps {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  /** Eight hex digits that no step uses. */
  newId(): string {
    for (;;) {
      const id = loadPackage<typeof Crypto>("node:crypto").randomBytes(ID_BYTES).toString("hex");
      if (!this.#database.get("SELECT seq FROM steps WHERE id = ? OR undo_id = ?", id, id)) return id;
    }
  }

  append(fields: NewStep): Step {
    return this.#database.transaction(() => {
      const step = { ...fields, id: fields.id ?? this.newId(), time: Date.now() };
      this.#insert(null, step);
      return this.byId(step.id)!;
    });
  }

  /** Gives a removed step its old place, which no later step can have taken. */
  putBack({ seq, ...step }: Step): void {
    this.#insert(seq, step);
  }

  byId(id: string): Step | undefined {
    return this.#select("WHERE id = ?", id)[0];
  }

  /** The steps whose id or undo id begins with `prefix`, each with that id. */
  matching(prefix: string): { step: Step; id: string }[] {
    const wanted = String(prefix).toLowerCase();
    if (!/^[0-9a-f]{1,8}$/.test(wanted)) return [];
    return this.#select("WHERE id GLOB ? OR undo_id GLOB ?", `${wanted}*`, `${wanted}*`).flatMap((step) =>
      [step.id, step.undoId].filter((id) => id?.startsWith(wanted)).map((id) => ({ step, id: id! })),
    );
  }

  /** The step that an id, an undo id or a unique prefix of either names. */
  resolve(prefix: string): StepReference {
    const found = this.matching(prefix);
    if (found.length === 1) return { step: found[0]!.step, inverse: found[0]!.id !== found[0]!.step.id };
    if (found.length > 1) {
      const ids = shortList(found.map(({ id }) => id));
      throw new TxError("AMBIGUOUS", `${prefix} begins several ids: ${ids}`, "Give more of its digits.");
    }
    const hint = "`txedit log` lists the ids. For another project's id, add -C with its folder.";
    throw new TxError("UNKNOWN_ID", `no step has the id ${prefix} in this project`, hint);
  }

  /** Newest first. */
  list({ kinds, limit = -1, before = Number.MAX_SAFE_INTEGER }: StepFilter = {}): Step[] {
    const ofKind = kinds ? `AND kind IN (${kinds.map(() => "?").join(", ")})` : "";
    return this.#select(`WHERE seq < ? ${ofKind} ORDER BY seq DESC LIMIT ?`, before, ...(kinds ?? []), limit);
  }

  /** The steps of these kinds that came after `seq`, up to `last`, oldest first. */
  since(seq: number, kinds: readonly StepKind[], last = Number.MAX_SAFE_INTEGER): Step[] {
    const ofKind = `kind IN (${kinds.map(() => "?").join(", ")})`;
    return this.#select(`WHERE seq > ? AND seq <= ? AND ${ofKind} ORDER BY seq`, seq, last, ...kinds);
  }

  /** The undos and redos that descend from a step, oldest first. */
  reversalsOf(origin: string): Step[] {
    return this.#select("WHERE origin = ? ORDER BY seq", origin);
  }

  /** The landings of a plan, oldest first. */
  landingsOf(plan: string): Step[] {
    return this.#select("WHERE source = ? AND kind != 'plan' ORDER BY seq", plan);
  }

  /** The newest step that went on from a plan. */
  replacementOf({ id, seq }: Step): Step | undefined {
    return this.#select("WHERE seq > ? AND json_extract(body, '$.replaces') = ? ORDER BY seq DESC LIMIT 1", seq, id)[0];
  }

  oldest(): Step | undefined {
    return this.#select("ORDER BY seq LIMIT 1")[0];
  }

  count(): number {
    return this.#database.get<{ total: number }>("SELECT count(*) AS total FROM steps")!.total;
  }

  /** Only `drop` and `gc` take rows away. */
  remove(id: string): void {
    this.#database.run("DELETE FROM steps WHERE id = ?", id);
  }

  #insert(seq: number | null, step: Omit<Step, "seq">): void {
    this.#database.run(
      "INSERT INTO steps (seq, id, undo_id, kind, origin, source, body) VALUES (?, ?, ?, ?, ?, ?, ?)",
      seq,
      step.id,
      step.undoId ?? null,
      step.kind,
      step.origin ?? null,
      step.source ?? null,
      JSON.stringify(step),
    );
  }

  /** The newest snapshot or turn, up to the step numbered `last`. Only these hold a whole tree. */
  newestWithTree(last = Number.MAX_SAFE_INTEGER - 1): Step | undefined {
    return this.list({ kinds: ["snapshot", "turn"], limit: 1, before: last + 1 })[0];
  }

  #select(clause: string, ...values: SqlValue[]): Step[] {
    return this.#database.all<Row>(`SELECT seq, body FROM steps ${clause}`, ...values).map(({ seq, body }) => {
      try {
        return { ...(JSON.parse(body) as Step), seq };
      } catch {
        throw new DamagedStore(`step ${seq} cannot be read`, this.#database.file);
      }
    });
  }
}
