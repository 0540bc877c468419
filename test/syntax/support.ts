import { gateResult } from "../support/findings.ts";
import { stageOn } from "../support/stage.ts";

/** The gate's result for one file going from `before` (null: a new file) to `after`. */
export function gateOn(path, before, after) {
  const stage = stageOn(before === null ? {} : { [path]: before });
  stage.write(path, Buffer.from(after));
  return gateResult(stage.overlay.changeset());
}

export async function problemLines(path, before, after) {
  return (await gateOn(path, before, after)).problems.map(({ line }) => line);
}
