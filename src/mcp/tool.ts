import type { Tool as ListedTool, ToolAnnotations } from "@modelcontextprotocol/sdk/types.js";
import * as z from "zod";
import { type Problem, TxError } from "../base/error.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { OpenProject } from "./projects.ts";
import type { ScriptPool } from "../host/script-pool.ts";

export interface Call {
  workspace: Workspace;
  project: OpenProject;
  scripts: ScriptPool;
  signal: AbortSignal;
}

/** The JSON that the command line gives under --json, and the text that it prints otherwise. */
export interface Answer {
  result: { ok: true; notes?: readonly string[]; problems?: readonly Problem[]; output?: string };
  text: string;
}

export interface Tool {
  description: string;
  input: z.ZodObject;
  annotations: ToolAnnotations;
  call(args: Record<string, unknown>, call: Call): Promise<Answer>;
}

/** Hints left out take the protocol's defaults: not read-only, destructive, not idempotent, open-world. */
export const EFFECTS = {
  reads: { readOnlyHint: true, openWorldHint: false },
  records: { destructiveHint: false, openWorldHint: false },
  writes: { destructiveHint: true, openWorldHint: false },
  runsCode: { destructiveHint: true, openWorldHint: true },
} satisfies Record<string, ToolAnnotations>;

/** Arguments are strict: a misspelt `exclude` that was ignored would land more than was meant. */
export function tool<Shape extends z.ZodRawShape>(
  description: string,
  annotations: ToolAnnotations,
  shape: Shape,
  run: (args: z.output<z.ZodObject<Shape>>, call: Call) => Promise<Answer>,
): Tool {
  const input = z.strictObject(shape);
  return {
    description,
    annotations,
    input,
    call(args, call) {
      // Some models send null for every argument that they mean to leave out.
      const parsed = input.safeParse(Object.fromEntries(Object.entries(args).filter(([, value]) => value !== null)));
      if (parsed.success) return run(parsed.data as z.output<z.ZodObject<Shape>>, call);
      const faults = parsed.error.issues.map(({ path, message }) =>
        path.length > 0 ? `${path.join(".")}: ${message}` : message,
      );
      throw new TxError("USAGE", faults.join("; "), `The arguments are: ${Object.keys(shape).join(", ") || "none"}.`);
    },
  };
}

/** Keywords that every model would read on every turn, and that tell it nothing. */
const UNLISTED_KEYWORDS = new Set(["$schema", "propertyNames", "minimum", "maximum"]);

export function listed(name: string, { description, input, annotations }: Tool, extra: z.ZodRawShape): ListedTool {
  const schema = JSON.stringify(z.toJSONSchema(input.extend(extra)), (key, value: unknown) =>
    UNLISTED_KEYWORDS.has(key) || value === false ? undefined : value,
  );
  return { name, description, inputSchema: JSON.parse(schema) as ListedTool["inputSchema"], annotations };
}
