// Owners and times are no part of a changeset. A library may still set them on a file that it has just written.
import path from "node:path";
import type { Stage } from "../../stage/stage.ts";
import { assertWritable } from "../../tree/project.ts";
import { integerArgument } from "./arguments.ts";
import { cannotStage } from "./errors.ts";
import { statsOf } from "./stats.ts";

const UNCHANGED_ID = -1;

export function changeOwner(stage: Stage, file: string, givenUid: unknown, givenGid: unknown): void {
  const { overlay } = stage;
  const uid = integerArgument("uid", givenUid, UNCHANGED_ID);
  const gid = integerArgument("gid", givenGid, UNCHANGED_ID);
  const owns = (owned: string): boolean => {
    const stats = statsOf(overlay, owned, overlay.entry(owned));
    return (uid === UNCHANGED_ID || uid === stats.uid) && (gid === UNCHANGED_ID || gid === stats.gid);
  };
  if (owns(file)) return;
  assertWritable(stage.project, file);
  // An atomic write gives its temporary file the owner of the one it replaces. A landing keeps that owner anyway.
  const isNew = overlay.base.entry(file).kind === "absent";
  if (isNew && owns(path.dirname(file)))
    return stage.note("chown on a new file is not staged: a file that it replaces keeps its owner");
  throw cannotStage(
    `chown gives ${stage.shown(file)} another owner`,
    "Leave the call out, and run chown after the change has landed.",
  );
}

export function changeTimes(stage: Stage, file: string): void {
  assertWritable(stage.project, file);
  if (stage.overlay.staged.has(file))
    return stage.note("file times are not staged: written files get the time of the landing");
  throw cannotStage(
    `utimes changes only the times of ${stage.shown(file)}`,
    "Leave the call out, and run touch after the change has landed.",
  );
}
