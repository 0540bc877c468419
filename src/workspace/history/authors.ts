// Who changed each file during a turn, in words for a reader.
import { clip, printable } from "../../base/wording.ts";
import { type Changeset, select } from "../../change/changeset.ts";
import { compareTrees, withMoves } from "../../snapshot/compare.ts";
import type { LeftPath, Step, TurnRecord } from "../../store/steps.ts";
import type { Store } from "../../store/store.ts";
import { Trees } from "../../store/trees.ts";

const SESSION_LENGTH = 20;

export function leftBy({ left, others }: TurnRecord): LeftPath[] {
  return left ?? others.map((path) => ({ path, by: "session" }));
}

function otherAuthor({ by, session }: LeftPath): string {
  if (by === "nobody") return "somebody else";
  if (by === "unfinished") return "an unfinished command or somebody else";
  return session === undefined ? "another session" : `session ${printable(clip(session, SESSION_LENGTH))}`;
}

function sharedAuthors(left: LeftPath): string {
  const other = otherAuthor(left);
  if (left.own === "kept apart") return `the agent (shown) and ${other} (not shown)`;
  if (left.own === "tangled") return `the agent and ${other}`;
  return left.own === "possible" ? `${other}, or the agent` : other;
}

export function authorsIn(turn: TurnRecord): (path: string) => string {
  const authors = new Map<string, string>();
  for (const path of turn.unclaimed) authors.set(path, "the agent's command, or somebody else");
  for (const path of turn.unsure ?? []) authors.set(path, "the agent, or somebody else");
  for (const left of leftBy(turn)) authors.set(left.path, sharedAuthors(left));
  return (path) => authors.get(path) ?? "the agent";
}

/** What changed between a turn's ends at the paths that are not among its `own` changes. */
export function othersChanges(store: Store, { turn, tree }: Step, own: Changeset): Changeset {
  const paths = new Set(turn && leftBy(turn).map(({ path }) => path));
  for (const { path } of own) paths.delete(path);
  if (paths.size === 0 || turn?.base === undefined) return [];
  const { changes } = compareTrees(new Trees(store.blobs), turn.base, tree!);
  return withMoves(select(changes, (path) => paths.has(path)));
}
