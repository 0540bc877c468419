import { once } from "node:events";
import { onTestFinished, test } from "vitest";
import { start } from "../support/command.ts";

/** Whether tests that need a program can run. Without it they are skipped with a word, except in CI, where that fails. */
export function available(program, found) {
  if (found) return true;
  if (process.env.CI)
    test(`${program} is on PATH`, () =>
      Promise.reject(new Error(`CI must install ${program}: its tests may not be skipped`)));
  else process.stderr.write(`Skipped the tests that need ${program}, which is not on PATH.\n`);
  return false;
}

/** The built studio on a free port, stopped when the test ends. */
export async function serve(root, flags = ["--no-open"], options = {}) {
  const { child, seen, done } = start(root, ["studio", "--json", "--port", "0", ...flags], options);
  const stop = () => (child.kill("SIGINT"), done);
  onTestFinished(stop);
  await Promise.race([once(child.stdout, "data"), done]);
  const printed = JSON.parse(seen.stdout);
  if (!printed.ok) throw new Error(seen.stdout);
  const { origin, searchParams } = new URL(printed.url);
  const authorization = `Bearer ${searchParams.get("token")}`;
  const call = async (name, fields) =>
    (
      await fetch(`${origin}/api/${name}`, { method: "POST", headers: { authorization }, body: JSON.stringify(fields) })
    ).json();
  return { ...printed, origin, authorization, call, stop, seen };
}
