import type { Stage } from "../../stage/stage.ts";
import { applyPatch, type PatchOptions } from "../../patch/apply.ts";

export interface PatchCalls {
  /**
   * Stages a V4A envelope, a git patch, a unified diff or SEARCH/REPLACE blocks, against the text staged so far.
   * It stages all of the patch, or throws one error that lists every failure and stages nothing.
   *
   * @example tx.applyPatch(tx.payload("fix"));
   */
  applyPatch(patch: string | Uint8Array, options?: PatchOptions): void;
}

export function patchCalls(stage: () => Stage): PatchCalls {
  return { applyPatch: (patch, options) => applyPatch(stage(), patch, options) };
}
