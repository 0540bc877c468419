import { agentChecks } from "../../agents/init/checks.ts";
import { EXIT } from "../../base/error.ts";
import { printableLines } from "../../base/wording.ts";
import { type Check, doctor } from "../../workspace/upkeep/doctor.ts";
import { styled } from "../colour.ts";
import type { Command } from "../command.ts";
import { withProgress } from "../progress.ts";

function checksText(checks: readonly Check[]): string {
  const width = Math.max(...checks.map(({ name }) => name.length));
  const indent = `\n${" ".repeat(`FAIL  ${"".padEnd(width)}  `.length)}`;
  return checks
    .map(
      ({ name, ok, detail }) =>
        `${ok ? styled("green", "ok  ") : styled("red", "FAIL")}  ${name.padEnd(width)}  ${printableLines(detail).replaceAll("\n", indent)}\n`,
    )
    .join("");
}

export const doctorCommand: Command = {
  usage: "",
  about:
    "Verify the store and every stored byte, and show what has gone wrong in hooks. It exits 1 only on a real fault.",
  arity: [0, 0],
  flags: {
    repair: { help: "mend damaged content from the disk where it is still there, and clear the hook failures" },
  },
  examples: ["txedit doctor"],
  async run({ workspace, flags }) {
    const { checks, notes } = await withProgress((onProgress) =>
      doctor(workspace, { repair: flags.has("repair"), onProgress }),
    );
    checks.push(
      ...agentChecks(
        workspace,
        checks.every(({ ok }) => ok),
      ),
    );
    const faults = checks.filter(({ ok }) => !ok);
    const error = faults[0] && {
      code: "CORRUPT",
      message: faults.map(({ name, detail }) => `${name}: ${detail}`).join("\n"),
      hint: "Each failed check names its next step.",
    };
    const result = { ok: !error, checks, notes, error };
    return { result, text: checksText(checks), exitCode: error ? EXIT.failed : EXIT.done };
  },
};
