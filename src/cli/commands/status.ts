import { byteSize, count, printable } from "../../base/wording.ts";
import { type Savings, status } from "../../workspace/history/inspect.ts";
import type { Command } from "../command.ts";
import { localTime, logRow } from "./log.ts";

const SHOWN_PLANS = 5;
const SHOWN_FAILURES = 3;

function savingsRow({ snapshots, snapshotBytes, distinctBytes, compressedBytes }: Savings): string {
  const [once, packed] = [Math.max(0, snapshotBytes - distinctBytes), distinctBytes - compressedBytes].map(byteSize);
  return distinctBytes === 0
    ? ""
    : `saved    ${once} by deduplication and ${packed} by compression (${count(snapshots, "snapshot")}, ${byteSize(snapshotBytes)} as plain copies)\n`;
}

export const statusCommand: Command = {
  usage: "",
  about: "Show the root, the store and what it saves, open turns, failed hooks, the last step and the plans that wait.",
  arity: [0, 0],
  flags: {},
  examples: ["txedit status"],
  async run({ workspace }) {
    const result = await status(workspace);
    const { root, store, mergeBinding, last, pending, openTurns } = result;
    const lines = [
      `root     ${printable(root)}\n`,
      `store    ${printable(store.path)} (${byteSize(store.bytes)}, ${count(store.steps, "step")})\n`,
      savingsRow(result.savings),
      `merges   libgit2 through ${mergeBinding}\n`,
      ...openTurns.map(
        ({ id, session }) => `turn     ${id} is open${session === null ? "" : ` in session ${printable(session)}`}\n`,
      ),
      ...result.hookFailures
        .slice(0, SHOWN_FAILURES)
        .map(
          ({ agent, times, time, message, hint }) =>
            `hook     ${printable(`${agent} failed ${count(times, "time")}, last at ${localTime(time)}: ${message}. ${hint}`)}\n`,
        ),
      last ? `last     ${logRow(last)}` : "",
      ...pending.slice(0, SHOWN_PLANS).map((plan) => `waiting  ${logRow(plan)}`),
    ];
    return { result, text: lines.join("") };
  },
};
