import { once } from "node:events";
import { EXIT, TxError } from "../../base/error.ts";
import { printable } from "../../base/wording.ts";
import type { ApiOptions } from "../../studio/api.ts";
import type { Studio } from "../../studio/server.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Command, Invocation } from "../command.ts";
import type { Given } from "../flags.ts";
import { errorText, notesText } from "../../present/results.ts";
import { catchInterrupts, STDERR, STDOUT, write } from "../../base/terminal.ts";

const DEFAULT_PORT = 4141;
const HIGHEST_PORT = 65_535;

const note = (text: string): void => write(STDERR, notesText([text]));

/** A port that was asked for must be had. The default gives way, so that two projects can each have a studio. */
async function listen(workspace: Workspace, flags: Given, recorder: ApiOptions["recorder"]): Promise<Studio> {
  const { startStudio } = await import("../../studio/server.ts");
  const options = { demo: flags.has("demo"), recorder, port: flags.number("port") ?? DEFAULT_PORT };
  return startStudio(workspace, options).catch((error: unknown) => {
    const isTaken = error instanceof TxError && error.code === "EXISTS";
    if (!isTaken || flags.has("port")) throw error;
    note(`${error.message}, so the studio takes another`);
    return startStudio(workspace, { ...options, port: 0 });
  });
}

async function serve({ flags, json }: Invocation, workspace: Workspace, signal: AbortSignal): Promise<void> {
  const recorder: ApiOptions["recorder"] = flags.has("watch") ? {} : undefined;
  const studio = await listen(workspace, flags, recorder);
  const { root } = workspace.project;
  if (json) write(STDOUT, `${JSON.stringify({ ok: true, url: studio.url, root })}\n`);
  else write(STDOUT, `txedit studio for ${printable(root)} (Ctrl-C stops it)\n${studio.url}\n`);
  if (!flags.has("no-open")) {
    const { openBrowser } = await import("../../studio/open-browser.ts");
    openBrowser(studio.launchUrl, () => note("no browser could be opened; open the address above"));
  }
  try {
    if (recorder) {
      const { record } = await import("../../host/recorder.ts");
      const onError = (error: TxError): void => {
        recorder.failure = error;
        write(STDERR, errorText(error.toJSON()));
      };
      await record(workspace, { signal, onNote: note, onError, onRecovery: () => delete recorder.failure });
    } else if (!signal.aborted) await once(signal, "abort");
  } finally {
    await studio.close();
  }
}

export const studioCommand: Command = {
  usage: "",
  about: "Review plans, scrub the timeline and revert steps in the browser. It serves on 127.0.0.1 until Ctrl-C.",
  arity: [0, 0],
  flags: {
    port: { value: "N", help: `the port (${DEFAULT_PORT}; 0 for any)` },
    "no-open": { help: "only print the address" },
    watch: { help: "also record what other programs write, as `txedit watch` does" },
    demo: { help: "open a scratch project with a short history and a tour" },
  },
  examples: ["txedit studio --watch", "txedit studio --demo"],
  async run(invocation) {
    const port = invocation.flags.number("port");
    if (port !== undefined && port > HIGHEST_PORT)
      throw new TxError("USAGE", `--port cannot be ${port}`, `Give a port up to ${HIGHEST_PORT}, or 0 for any.`);
    const signal = catchInterrupts();
    if (invocation.flags.has("demo")) {
      const { withDemo } = await import("../../studio/demo.ts");
      await withDemo((workspace) => serve(invocation, workspace, signal));
    } else await serve(invocation, invocation.workspace, signal);
    return EXIT.done;
  },
};
