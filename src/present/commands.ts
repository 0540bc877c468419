import { clip, printable } from "../base/wording.ts";
import type { BisectResult } from "../workspace/commands/bisect.ts";
import type { TryResult } from "../workspace/commands/try.ts";

const SHOWN_LENGTH = 120;

export function tryText({ id, command, passed, how }: TryResult): string {
  return `# txedit try ${id}: \`${printable(clip(command, SHOWN_LENGTH))}\` ${passed ? "passed" : printable(how)}\n`;
}

export function bisectText({ step, undo }: BisectResult): string {
  const prompt = step.message ? ` "${printable(clip(step.message.trim(), SHOWN_LENGTH))}"` : "";
  const next = step.kind === "snapshot" ? "to go back to before it" : "to take it back";
  return `# txedit: it first fails at ${step.kind} ${step.id}${prompt} (${next}: ${undo})\n`;
}
