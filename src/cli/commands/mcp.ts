import type V8 from "node:v8";
import { EXIT } from "../../base/error.ts";
import { keepHeapSmall } from "../../base/heap.ts";
import { loadPackage } from "../../base/packages.ts";
import type { Command } from "../command.ts";
import { SESSION_FLAG } from "../flags.ts";
import { notesText } from "../../present/results.ts";
import { catchInterrupts, isTerminal, STDERR, STDIN, write } from "../../base/terminal.ts";

export const mcpCommand: Command = {
  usage: "",
  about:
    "Serve txedit's tools over the Model Context Protocol, on standard input and output. An agent starts this; `txedit init` sets that up.",
  arity: [0, 0],
  // Cursor's editor puts the project's folder in place of this. Its other runtimes pass it on as it is written.
  noFolder: "${workspaceFolder}",
  flags: { ...SESSION_FLAG, text: { help: "answer with text alone, and no structuredContent" } },
  examples: ["txedit mcp", "txedit mcp -C ~/code/app"],
  async run({ flags }) {
    // V8 would let its heap grow by tens of megabytes over a long session, for no gain here.
    loadPackage<typeof V8>("node:v8").setFlagsFromString("--semi-space-growth-factor=1");
    keepHeapSmall();
    const warn = (message: string): void => write(STDERR, notesText([message]));
    if (isTerminal(STDIN))
      warn("waiting for an MCP client on standard input (Ctrl-C ends this; `txedit init` sets an agent up)");
    const { serve } = await import("../../mcp/server.ts");
    const { session } = flags.landOptions;
    await serve({ folder: process.cwd(), session, isTextOnly: flags.has("text"), signal: catchInterrupts(), warn });
    return EXIT.done;
  },
};
