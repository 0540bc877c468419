import { Stage } from "../../stage/stage.ts";
import { outlineOf } from "../../language/outline/outline.ts";
import type { Workspace } from "../workspace.ts";

export async function outline(
  workspace: Workspace,
  file: string,
): Promise<{ ok: true; path: string; symbols: ReturnType<typeof outlineOf> }> {
  await workspace.ready();
  const { path, text } = Stage.open(workspace.project).open(file);
  return { ok: true, path, symbols: outlineOf(path, text) };
}
