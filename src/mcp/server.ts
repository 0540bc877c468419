import { setTimeout as delay } from "node:timers/promises";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import {
  CallToolRequestSchema,
  type CallToolResult,
  ErrorCode,
  ListResourcesRequestSchema,
  ListResourceTemplatesRequestSchema,
  ListToolsRequestSchema,
  McpError,
  ReadResourceRequestSchema,
} from "@modelcontextprotocol/sdk/types.js";
import * as z from "zod";
import { disk } from "../base/disk.ts";
import { errorMessage, withDetails } from "../base/error.ts";
import { nativePath } from "../base/native-path.ts";
import { packageFile, packageVersion } from "../base/packages.ts";
import { printableLines } from "../base/wording.ts";
import { errorText, notesText, problemsText } from "../present/results.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { COMMAND_TOOLS } from "./command-tools.ts";
import { EDIT_TOOLS } from "./edit-tools.ts";
import { endOpenTurn, HISTORY_TOOLS } from "./history-tools.ts";
import { Projects } from "./projects.ts";
import { ScriptPool } from "../host/script-pool.ts";
import { type Answer, listed, type Tool } from "./tool.ts";

export interface ServeOptions {
  folder: string;
  session?: string;
  /** Leaves out `structuredContent`, which some agents show the model in place of the much shorter text. */
  isTextOnly?: boolean;
  /** Ends the server, as the end of its input does. */
  signal: AbortSignal;
  /** For faults that belong to no call. */
  warn(message: string): void;
}

const TOOLS = { ...EDIT_TOOLS, ...COMMAND_TOOLS, ...HISTORY_TOOLS };
const MANUALS = [
  { uri: "txedit://manual", name: "manual", description: "Every way to edit, and what each error asks for." },
  { uri: "txedit://topics", name: "topics", description: "The whole script API, patterns and history." },
].map((manual) => ({ ...manual, mimeType: "text/markdown" }));
const MANUAL_FILES: Record<string, string> = { manual: "skill.md", topics: "skill-topics.md" };
const INSTRUCTIONS =
  "Preview edits with run or patch, write them with apply, take them back with undo. " +
  "Hints use command-line words: `txedit apply ID --on-conflict=skip` means the apply tool with id and onConflict.";
const NO_PROJECT =
  " Give every call `project`, the absolute path of the project's folder; ask the user if you do not know it.";
const IN_WORKTREE = " When you work in a git worktree, give every call `project`, its absolute path.";
const LARGEST_MESSAGE_BYTES = 64 * 1024 * 1024;
/** The SDK takes only file: URLs, and Cursor sends plain paths. */
const ROOTS = z.object({ roots: z.array(z.object({ uri: z.string() })) });
const ROOTS_TIMEOUT_MS = 5000;
/** How long calls may go on once the input has ended. A client that will not wait sends a signal. */
const LAST_CALLS_MS = 10_000;
const LAST_OUTPUT_MS = 1000;

function success({ result, text }: Answer, sideNotes: string[]): CallToolResult {
  const notes = [...(result.notes ?? []), ...sideNotes];
  const output = result.output ? printableLines(result.output.replace(/\n?$/, "\n")) : "";
  return {
    content: [{ type: "text", text: output + notesText(notes) + problemsText(result.problems) + text }],
    structuredContent: { ...result, notes },
  };
}

function failure(thrown: unknown, notes: string[] | undefined): CallToolResult {
  const error = withDetails(thrown, { notes }).toJSON();
  const text = errorText(error);
  return { isError: true, content: [{ type: "text", text }], structuredContent: { ok: false, error } };
}

async function foldersOfClient(server: Server): Promise<string[]> {
  if (!server.getClientCapabilities()?.roots) return [];
  // A client that fails to say is like one that has none: the call is refused, and asks for `project`.
  const answer = server.request({ method: "roots/list" }, ROOTS, { timeout: ROOTS_TIMEOUT_MS });
  const { roots } = await answer.catch(() => ({ roots: [] }));
  return roots.map(({ uri }) => nativePath(uri));
}

function offerManual(server: Server): void {
  server.setRequestHandler(ListResourcesRequestSchema, () => ({ resources: MANUALS }));
  server.setRequestHandler(ListResourceTemplatesRequestSchema, () => ({ resourceTemplates: [] }));
  server.setRequestHandler(ReadResourceRequestSchema, ({ params: { uri } }) => {
    const manual = MANUALS.find((candidate) => candidate.uri === uri);
    if (!manual) {
      const known = MANUALS.map((other) => other.uri).join(" and ");
      throw new McpError(ErrorCode.InvalidParams, `there is no resource ${uri}; there are ${known}`);
    }
    const text = disk.readFileSync(packageFile(MANUAL_FILES[manual.name]!), "utf8");
    return { contents: [{ uri, mimeType: manual.mimeType, text }] };
  });
}

/** Gives the set of calls that are still running. */
function offerTools(
  server: Server,
  projects: Projects,
  scripts: ScriptPool,
  isTextOnly: boolean,
): Set<Promise<unknown>> {
  const callTool = async (tool: Tool, given: Record<string, unknown>, signal: AbortSignal): Promise<CallToolResult> => {
    const { project: named, ...args } = given;
    let workspace: Workspace | undefined;
    try {
      const project = await projects.choose(named ?? undefined, () => foldersOfClient(server));
      workspace = project.open();
      return success(await tool.call(args, { workspace, project, scripts, signal }), workspace.takeNotes());
    } catch (error) {
      return failure(error, workspace?.takeNotes());
    }
  };
  const calls = new Set<Promise<unknown>>();
  const projectArgument: z.ZodRawShape = { project: z.string().optional() };
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: Object.entries(TOOLS).map(([name, tool]) => listed(name, tool, projectArgument)),
  }));
  server.setRequestHandler(CallToolRequestSchema, ({ params }, { signal }) => {
    if (!Object.hasOwn(TOOLS, params.name)) {
      const names = Object.keys(TOOLS).join(", ");
      throw new McpError(ErrorCode.InvalidParams, `there is no tool ${params.name}; the tools are ${names}`);
    }
    const call = callTool(TOOLS[params.name]!, params.arguments ?? {}, signal).finally(() => calls.delete(call));
    calls.add(call);
    return isTextOnly ? call.then(({ content, isError }) => ({ content, isError })) : call;
  });
  return calls;
}

/** The short delays let the last request reach its handler, and the last answer leave it. */
async function lastAnswers(calls: Set<Promise<unknown>>): Promise<void> {
  await delay();
  await Promise.all(calls);
  await delay();
}

function clientLeaves(server: Server, calls: Set<Promise<unknown>>, signal: AbortSignal): Promise<unknown> {
  return new Promise((resolve) => {
    server.onclose = () => resolve(undefined);
    process.stdin.once("end", () => void Promise.race([lastAnswers(calls), delay(LAST_CALLS_MS)]).then(resolve));
    process.stdout.on("error", resolve);
    signal.addEventListener("abort", resolve);
  });
}

/** Serves on standard input and output until the client has gone and every landing is whole or rolled back. */
export async function serve({ folder, session, isTextOnly = false, signal, warn }: ServeOptions): Promise<void> {
  const projects = new Projects(folder, session);
  const scripts = new ScriptPool();
  // Not McpServer: that answers bad arguments with its own text, where a caller expects txedit's error object.
  const server = new Server(
    { name: "txedit", version: packageVersion() },
    {
      capabilities: { tools: {}, resources: {} },
      instructions: INSTRUCTIONS + (projects.fixed ? IN_WORKTREE : NO_PROJECT),
    },
  );
  offerManual(server);
  const calls = offerTools(server, projects, scripts, isTextOnly);
  server.onerror = (error) => warn(errorMessage(error));
  const ended = clientLeaves(server, calls, signal);
  if (projects.fixed) scripts.keepWarm(projects.fixed.folder);
  const transport = new StdioServerTransport(process.stdin, process.stdout, { maxBufferSize: LARGEST_MESSAGE_BYTES });
  await server.connect(transport);
  try {
    // Hooks may come before the first call.
    projects.fixed?.open();
  } catch (error) {
    warn(errorMessage(error));
  }
  await ended;
  scripts.close();
  // This cancels the calls that are still running.
  await server.close();
  await Promise.all(calls);
  for (const project of projects.all) {
    await endOpenTurn(project).catch((error: unknown) => warn(errorMessage(error)));
    project.close();
  }
  await Promise.race([new Promise((resolve) => process.stdout.write("", resolve)), delay(LAST_OUTPUT_MS)]);
}
