// Runs one of the user's commands in a checkout of a tree view.
import { disk, withRealDisk } from "../../base/disk.ts";
import { TxError } from "../../base/error.ts";
import type { Finding } from "../../base/finding.ts";
import type { Command } from "../../base/programs.ts";
import { printable, shortList } from "../../base/wording.ts";
import { Checkout } from "../../checkout/checkout.ts";
import { commandIn, environmentIn, outwardStream } from "../../checkout/environment.ts";
import { findNamespace, hasStarted, inNamespace, type Namespace } from "../../checkout/namespace.ts";
import { commandText, supervise, type Supervised, type SuperviseOptions } from "../../checks/command.ts";
import { assertIsProject, strictCounter } from "../../snapshot/guards.ts";
import { assertSoundSettings } from "../../tree/project.ts";
import { relativePath } from "../../tree/root.ts";
import type { TreeView } from "../../tree/view.ts";
import type { Workspace } from "../workspace.ts";

export interface CommandOptions extends Pick<SuperviseOptions, "input" | "sharesInput" | "onOutput" | "signal"> {
  /** Seconds; 0 for no limit. */
  timeout?: number;
  session?: string;
}

export interface Ran extends Supervised {
  notes: string[];
  findings: Finding[];
}

/** Looks at the checkout as the command left it. */
type Inspect<T> = (ran: Ran, checkout: Checkout) => T;

interface Job {
  workspace: Workspace;
  view: TreeView;
  command: Command;
  options: CommandOptions;
}

export function assertIsCommand(command: Command, usage: string): void {
  const words: readonly unknown[] = typeof command === "string" ? [command.trim()] : command;
  const areWords = Array.isArray(words) && words.every((word) => typeof word === "string" && !word.includes("\0"));
  if (!areWords || !words[0]) throw new TxError("USAGE", "no command was given", `Usage: ${usage}`);
}

async function withCheckout<T>(
  job: Job,
  kind: "bound" | "linked",
  use: (checkout: Checkout) => Promise<T>,
): Promise<T> {
  const { view, command } = job;
  const checkout = Checkout.open(view, { kind, command: commandText(command), counter: strictCounter(view.project) });
  try {
    return await use(checkout);
  } finally {
    checkout.release();
  }
}

async function run({ workspace, options }: Job, checkout: Checkout, words: Command, cwd: string): Promise<Ran> {
  const { site, unknown } = checkout;
  const { project } = workspace;
  const env = withRealDisk(() => environmentIn(site, project.cwd));
  const seconds = options.timeout ?? project.settings.timeout;
  const rewriter = site.isBound ? undefined : () => outwardStream(site);
  const ended = await supervise(words, { ...options, cwd, env, seconds, rewriter });
  const notes = [...checkout.notes];
  if (unknown.length > 0) notes.push(`not known at that moment, so taken as they are now: ${shortList(unknown)}`);
  return { ...ended, notes, findings: [] };
}

/** Undefined where a mount failed, so that the command has not run. */
function runBound<T>(job: Job, namespace: Namespace, inspect: Inspect<T>): Promise<{ value: T } | undefined> {
  const { command, workspace } = job;
  return withCheckout(job, "bound", async (checkout) => {
    const { site, held } = checkout;
    const words = typeof command === "string" ? ["/bin/sh", "-c", command] : command;
    const wrapper = withRealDisk(() => inNamespace(site, namespace, held, workspace.project.cwd));
    const ran = await run(job, checkout, [...wrapper, ...words], site.folder);
    const wasStopped = ran.wasInterrupted || ran.timedOut;
    return wasStopped || withRealDisk(() => hasStarted(site)) ? { value: inspect(ran, checkout) } : undefined;
  });
}

function whatMayBeReal({ site, held }: Checkout): string {
  const shared = [...held].filter(([, { as }]) => as === "shared").map(([file]) => file);
  const named = `whatever names ${printable(site.root)} by its absolute path, such as an editable install elsewhere`;
  const linked = shared.length > 0 ? `, and what is in ${shortList(shared)} (linked, since too large to copy)` : "";
  return `with no mount namespace the copy has another path, so these still reach the real files: ${named}${linked}`;
}

async function runLinked<T>(job: Job, inspect: Inspect<T>): Promise<T> {
  const { workspace, command, options } = job;
  const { root, cwd } = workspace.project;
  const { watchProject } = await import("./real-writes.ts");
  return withCheckout(job, "linked", async (checkout) => {
    const { site } = checkout;
    if (!disk.existsSync(site.pathOf(cwd))) {
      const message = `the current folder, ${printable(relativePath(root, cwd))}, is not in that tree`;
      throw new TxError("NOT_FOUND", message, "Run the command from the project's root.");
    }
    const recordWrites = await watchProject(workspace, commandText(command), options);
    const ran = await run(job, checkout, commandIn(site, command), site.pathOf(cwd));
    ran.notes.push(whatMayBeReal(checkout));
    ran.findings.push(...(await recordWrites()));
    return inspect(ran, checkout);
  });
}

/** No lock of the store is held while the command runs. */
export async function runInCopy<T>(job: Job, inspect: Inspect<T>): Promise<T> {
  const { project } = job.workspace;
  assertSoundSettings(project);
  assertIsProject(project);
  const namespace = findNamespace(project.settings.namespace && !process.env.TXEDIT_NO_NAMESPACE);
  const bound = namespace && (await runBound(job, namespace, inspect));
  return bound ? bound.value : runLinked(job, inspect);
}
