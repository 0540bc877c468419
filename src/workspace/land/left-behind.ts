// What an undo or a restore cannot do, or is unsure of.
import { type Finding, findingsFor, WHOLE_PROJECT } from "../../base/finding.ts";
import { printable } from "../../base/wording.ts";
import type { Changeset } from "../../change/changeset.ts";
import { isLeaf } from "../../change/entry.ts";
import { losses } from "../../snapshot/uncaptured.ts";
import type { LeftPath, Step } from "../../store/steps.ts";
import { type GitState, gitStateOf, REFTABLE_MARK } from "../../tree/git-state.ts";
import { leftBy } from "../history/authors.ts";

const SHORT_COMMIT = 8;
const WHO = {
  session: "another session changed them",
  nobody: "they changed while none of the agent's tools was running",
  unfinished: "the agent's last command never reported its end, so anyone may have changed them",
};

function aboutLeft({ path, by, session, own }: LeftPath, id: string): Finding {
  const all = `to take them too: txedit undo ${id} --all`;
  const hint = session === undefined ? all : `session ${printable(session)} has them; ${all}`;
  let message = `skipped, since ${WHO[by]}`;
  if (own === "kept apart") message = "only the agent's part is taken back, and somebody else's changes stay";
  if (own === "tangled")
    message = `skipped, with the agent's part, which does not come apart from the rest, since ${WHO[by]}`;
  return { code: "not-ours", path, line: null, message, hint };
}

/** What taking back a turn by these changes leaves, or is unsure of. With `takesAll`, it leaves nobody's changes. */
export function aboutTurn({ id, turn }: Step, changes: Changeset, takesAll = false): Finding[] {
  if (!turn) return [];
  const { unsure = [], unknown = [], vanished = [], movedIn = [] } = turn;
  const left = leftBy(turn);
  const touched = new Set(changes.map(({ path }) => path));
  const among = (paths: readonly string[]): string[] => paths.filter((path) => touched.has(path));
  const removed = changes.filter(({ before, after }) => isLeaf(before) && !isLeaf(after)).map(({ path }) => path);
  const unnamed = among(turn.unclaimed).filter((path) => !unsure.includes(path));
  const doubt =
    "taken back, though somebody else may have written them (a tool's end was not reported, or two sessions ran commands)";
  const taken = findingsFor(
    "not-ours",
    among(left.map(({ path }) => path)),
    "taken back too, though not the agent's alone",
  );
  return [
    ...findingsFor("unnamed", unnamed, "changed in that turn, but named by no tool (a shell command, or someone else)"),
    ...findingsFor("unnamed", among(unsure), doubt),
    ...(takesAll ? taken : left.map((one) => aboutLeft(one, id))),
    ...findingsFor(
      "not-captured",
      unknown.filter((path) => !vanished.includes(path)),
      "changed in that turn but not captured, so left as they are",
    ),
    ...losses(vanished, movedIn, removed),
  ];
}

function placeOf({ branch, head }: GitState): string {
  if (head?.startsWith(REFTABLE_MARK)) return `refs numbered ${printable(head.slice(REFTABLE_MARK.length))}`;
  const commit = head === null ? "no commit" : head.slice(0, SHORT_COMMIT);
  return branch === null ? `a detached HEAD at ${commit}` : `the branch ${printable(branch)} at ${commit}`;
}

/** `then` is git's state at the moment that the files go back to, where that is known. */
export function aboutGit(root: string, then: GitState | undefined): Finding[] {
  const now = gitStateOf(root);
  const facts: string[] = [];
  if (then && !now) facts.push("git's repository (.git) is gone");
  if (then && now && (then.head !== now.head || then.branch !== now.branch))
    facts.push(`git was on ${placeOf(then)} then, and is on ${placeOf(now)} now`);
  if (now?.underWay) facts.push(`a git ${now.underWay} is under way`);
  if (facts.length === 0) return [];
  const message = `${facts.join(", and ")}; only the files go back, and git's own state (HEAD, branch, index) is not put back`;
  return findingsFor("git-state", [WHOLE_PROJECT], message);
}
