import type { Command } from "./command.ts";

/** In the order that help lists them. Each loads on demand. */
export const COMMANDS: Record<string, () => Promise<Command>> = {
  run: async () => (await import("./commands/run.ts")).runCommand,
  patch: async () => (await import("./commands/run.ts")).patchCommand,
  sub: async () => (await import("./commands/actions.ts")).subCommand,
  rewrite: async () => (await import("./commands/actions.ts")).rewriteCommand,
  rename: async () => (await import("./commands/actions.ts")).renameCommand,
  move: async () => (await import("./commands/actions.ts")).moveCommand,
  set: async () => (await import("./commands/actions.ts")).setCommand,
  unset: async () => (await import("./commands/actions.ts")).unsetCommand,
  exec: async () => (await import("./commands/exec.ts")).execCommand,
  try: async () => (await import("./commands/try.ts")).tryCommand,
  apply: async () => (await import("./commands/apply.ts")).applyCommand,
  undo: async () => (await import("./commands/apply.ts")).undoCommand,
  redo: async () => (await import("./commands/apply.ts")).redoCommand,
  show: async () => (await import("./commands/show.ts")).showCommand,
  log: async () => (await import("./commands/log.ts")).logCommand,
  blame: async () => (await import("./commands/blame.ts")).blameCommand,
  status: async () => (await import("./commands/status.ts")).statusCommand,
  outline: async () => (await import("./commands/outline.ts")).outlineCommand,
  // The safety net.
  snap: async () => (await import("./commands/snap.ts")).snapCommand,
  diff: async () => (await import("./commands/diff.ts")).diffCommand,
  check: async () => (await import("./commands/check.ts")).checkCommand,
  restore: async () => (await import("./commands/restore.ts")).restoreCommand,
  bisect: async () => (await import("./commands/bisect.ts")).bisectCommand,
  wrap: async () => (await import("./commands/wrap.ts")).wrapCommand,
  watch: async () => (await import("./commands/watch.ts")).watchCommand,
  hook: async () => (await import("./commands/hook.ts")).hookCommand,
  gc: async () => (await import("./commands/gc.ts")).gcCommand,
  drop: async () => (await import("./commands/drop.ts")).dropCommand,
  doctor: async () => (await import("./commands/doctor.ts")).doctorCommand,

  // For agents.
  init: async () => (await import("./commands/init.ts")).initCommand,
  mcp: async () => (await import("./commands/mcp.ts")).mcpCommand,
  skill: async () => (await import("./commands/skill.ts")).skillCommand,

  // For the person reviewing.
  studio: async () => (await import("./commands/studio.ts")).studioCommand,
  tui: async () => (await import("./commands/tui.ts")).tuiCommand,
};
