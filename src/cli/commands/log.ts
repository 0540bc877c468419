import { clip, count, printable } from "../../base/wording.ts";
import { log, type LogEntry } from "../../workspace/history/inspect.ts";
import { styled } from "../colour.ts";
import type { Command } from "../command.ts";
import { SESSION_FLAG } from "../flags.ts";

const MESSAGE_LENGTH = 72;
const KIND_WIDTH = "· snapshot ".length;

export function localTime(iso: string): string {
  const time = new Date(iso);
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000)
    .toISOString()
    .replace(/T(\d\d:\d\d:\d\d).*/, " $1");
}

/** One row, whatever a message or a file name holds. */
export function logRow({ id, time, kind, state, message, files, paths, added, removed, parent }: LogEntry): string {
  const what = files === 1 && paths[0] !== undefined ? printable(clip(paths[0], MESSAGE_LENGTH)) : count(files, "file");
  const cells = [
    styled("yellow", id),
    localTime(time),
    (parent === null ? kind : `· ${kind}`).padEnd(KIND_WIDTH) +
      what +
      (added || removed ? ` +${added} -${removed}` : ""),
    state === null || (state === "landed" && kind !== "plan") ? "" : styled("cyan", `(${state})`),
    message ? printable(clip(message.trim(), MESSAGE_LENGTH)) : "",
  ];
  return `${cells.filter(Boolean).join("  ")}\n`;
}

export const logCommand: Command = {
  usage: "",
  about:
    "List plans, landings, turns and snapshots, newest first. A dot marks a step inside a turn. Landed plans show only as their landings.",
  arity: [0, 0],
  flags: {
    limit: { short: "n", value: "N", help: "the newest N steps (50; 0 for all)" },
    session: { ...SESSION_FLAG.session!, help: "only this agent session's steps" },
  },
  examples: ["txedit log", "txedit log -n 0 --json"],
  async run({ workspace, flags }) {
    const result = await log(workspace, { limit: flags.number("limit"), session: flags.text("session") });
    const rows = result.entries.filter(({ kind, state }) => kind !== "plan" || state !== "landed").map(logRow);
    const older = flags.has("session") ? 0 : result.total - result.entries.length;
    return {
      result,
      text:
        rows.join("") + (older > 0 ? `… ${count(older, "older step")} (txedit log -n 0)\n` : "") || "no steps yet\n",
    };
  },
};
