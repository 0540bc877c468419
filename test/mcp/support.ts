import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ListRootsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished } from "vitest";
import { COMMAND } from "../support/command.ts";

/** The SDK's own client on the built server. The test fails if anything but the protocol reaches standard output. */
export async function connect(
  cwd,
  { command = process.execPath, args = [COMMAND, "mcp"], env = {}, roots = undefined } = {},
) {
  const transport = new StdioClientTransport({ command, args, cwd, env: { ...process.env, ...env } });
  const client = new Client({ name: "test", version: "1" }, { capabilities: roots ? { roots: {} } : {} });
  if (roots)
    client.setRequestHandler(ListRootsRequestSchema, () => ({
      roots: roots.map((root) => ({ uri: pathToFileURL(root).href })),
    }));
  const faults = [];
  client.onerror = (error) => faults.push(error.message);
  await client.connect(transport);
  onTestFinished(async () => {
    await client.close();
    expect(faults).toEqual([]);
  });
  /** The structured result, with the text and the error flag beside it. */
  const call = async (name, given = {}, options = undefined) => {
    const {
      structuredContent,
      content,
      isError = false,
    } = await client.callTool({ name, arguments: given }, undefined, options);
    return { ...structuredContent, text: content[0].text, isError };
  };
  return { client, call, pid: transport.pid };
}

export const until = (condition) => expect.poll(condition, { timeout: 60_000, interval: 2 }).toBeTruthy();

export function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
