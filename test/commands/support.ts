import { describe } from "vitest";
import { findNamespace } from "../../src/checkout/namespace.ts";
import { programsNamed } from "../../src/base/search-path.ts";
import { json } from "../support/command.ts";

export const has = (program) => programsNamed(program).length > 0;
export const hasNamespace = findNamespace(true) !== undefined;

/** txedit in one folder, with or without the mount namespace. */
function commandsFor(isBound) {
  const mode = { TXEDIT_NO_NAMESPACE: isBound ? "" : "1" };
  return (cwd, env = {}) => {
    const run = (...args) => json(cwd, args, { env: { ...mode, ...env } });
    return {
      env: { ...mode, ...env },
      run,
      plan: (files) => run("-e", `for (const [f, t] of ${JSON.stringify(Object.entries(files))}) tx.write(f, t)`).id,
      exec: (line, ...flags) => run("exec", ...flags, "--", "sh", "-c", line),
      try: (id, line, ...flags) => run("try", id, ...flags, "--", "sh", "-c", line),
    };
  };
}

/** Declares the same tests for both ways of showing a command its copy. */
export function inBothModes(declare) {
  describe.runIf(hasNamespace)("in a namespace", () => declare(commandsFor(true), true));
  describe("without a namespace", () => declare(commandsFor(false), false));
}

export const at = commandsFor(true);
export const pathsWith = ({ findings }, code) => findings.filter((one) => one.code === code).map(({ path }) => path);

/** Enough files to make a folder too large to copy. */
export const bulk = (folder) => Object.fromEntries(Array.from({ length: 1100 }, (_, n) => [`${folder}/${n}`, ""]));
