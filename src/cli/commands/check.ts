import { EXIT, TxError } from "../../base/error.ts";
import { catchInterrupts } from "../../base/terminal.ts";
import { count } from "../../base/wording.ts";
import { withCode } from "../../base/finding.ts";
import { check, fixDamage } from "../../workspace/edit/check.ts";
import type { Command } from "../command.ts";
import { editOptions, editOutcome } from "../edit-outcome.ts";
import { EDIT_FLAGS } from "../flags.ts";

const { on: _on, format: _format, ...FIX_FLAGS } = EDIT_FLAGS;

export const checkCommand: Command = {
  usage: "[ID]",
  about:
    "Check what has changed since ID, by default the turn's start, whichever tool changed it. It finds broken syntax, conflict markers,\nplaceholders, broken JS/TS imports (Python's with --typecheck) and damaged bytes, and exits 1 if there are any.",
  arity: [0, 1],
  flags: { fix: { help: "make an edit that gives back line endings, BOMs, encodings and modes" }, ...FIX_FLAGS },
  examples: ["txedit check", "txedit check --typecheck", "txedit check --fix -y"],
  async run(invocation) {
    const { flags, positionals, workspace } = invocation;
    const options = editOptions(flags);
    if (flags.has("fix")) {
      const signal = options.apply ? catchInterrupts() : undefined;
      const fixed = await fixDamage(workspace, positionals[0], { ...options, signal });
      const isWhole = withCode(fixed.findings, "damage").length === 0;
      return { ...editOutcome(invocation, fixed, true), exitCode: isWhole ? EXIT.done : EXIT.failed };
    }
    if (options.apply)
      throw new TxError("USAGE", "there is nothing to land without --fix", "Add --fix, or leave it out.");
    const result = await check(workspace, positionals[0], options);
    const fix = withCode(result.findings, "damage").length > 0 ? " (to mend damaged bytes: txedit check --fix)" : "";
    const found = result.faults === 0 ? "no problem" : count(result.faults, "problem");
    return {
      result,
      text: `# txedit check: ${found} in ${count(result.changed, "file")} changed since ${result.from}${fix}\n`,
      exitCode: result.faults === 0 ? EXIT.done : EXIT.failed,
    };
  },
};
