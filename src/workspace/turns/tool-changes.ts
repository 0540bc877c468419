import { type Changeset, toChangeset } from "../../change/changeset.ts";
import { type Books, landingsDuring } from "../../snapshot/attribution.ts";
import { withMoves } from "../../snapshot/compare.ts";
import { Stretches } from "../../snapshot/stretches.ts";
import { Authors, names } from "../../snapshot/windows.ts";
import type { OpenTurn, ToolCall } from "../../store/open-turns.ts";

/** What one finished call wrote itself. Landings are left out, since they have been through the checks. */
export function changesOfCall(books: Books, turn: OpenTurn, turns: readonly OpenTurn[], call: ToolCall): Changeset {
  const looks = turn.looks.filter(({ at }) => at >= call.began);
  const others = turns.filter((other) => other !== turn);
  const authors = new Authors({ ...turn, calls: [call] }, others, "stopped", call.ended!);
  const landings = landingsDuring(books.store, { ...turn, looks });
  const landed = new Set(landings.flatMap(({ changes }) => changes.map(({ path }) => path)));
  const { byPath } = new Stretches(books.trees, authors, looks, landings);
  const changes = [...byPath]
    .filter(([path]) => !landed.has(path) && (call.paths.length === 0 || names(call.paths, path)))
    .filter(([, stretches]) => stretches.every(({ author }) => author.is === "own"))
    .map(([path, stretches]) => ({ path, before: stretches[0]!.before, after: stretches.at(-1)!.after }));
  return withMoves(toChangeset(changes));
}
