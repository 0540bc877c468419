import type V8 from "node:v8";
import { TxError } from "../base/error.ts";
import { askEsGit, type Libgit2Failure, LIBGIT2_SECONDS, withoutGitSettings } from "../base/es-git.ts";
import { entryFile, loadPackage, resolvePackage } from "../base/packages.ts";
import { runSync } from "../base/programs.ts";
import type { Settings } from "../tree/settings.ts";
import type { MergeAnswer, MergeRequest } from "./scratch-repository.ts";

export type BindingName = "es-git" | "nodegit";
type Reply = MergeAnswer | Libgit2Failure;

function askNodeGit(request: MergeRequest): Reply {
  const { serialize, deserialize } = loadPackage<typeof V8>("node:v8");
  const helper = [process.execPath, entryFile("nodegit-helper")];
  const { status, how, stdout, stderr } = runSync(helper, { input: serialize(request), seconds: LIBGIT2_SECONDS });
  return status === 0 ? (deserialize(stdout) as Reply) : { failure: stderr.toString() || `its process ${how}` };
}

function succeeds(work: () => unknown): boolean {
  try {
    work();
    return true;
  } catch {
    return false;
  }
}

/** The binding that merges will use. */
export function chooseBinding(setting: Settings["mergeBinding"]): BindingName {
  if (setting !== "auto") return setting;
  return succeeds(() => resolvePackage("nodegit")) && !succeeds(() => withoutGitSettings(() => loadPackage("es-git")))
    ? "nodegit"
    : "es-git";
}

/** libgit2's three-way merge of one file's text. */
export function mergeBytes(request: MergeRequest, setting: Settings["mergeBinding"]): MergeAnswer {
  const binding = chooseBinding(setting);
  const reply = withoutGitSettings(() => (binding === "es-git" ? askEsGit<MergeAnswer>(request) : askNodeGit(request)));
  if (!("failure" in reply)) return reply;
  throw new TxError(
    "IO",
    `libgit2 could not merge through ${binding}: ${reply.failure.split("\n")[0]}`,
    binding === "nodegit"
      ? 'Install it beside txedit (npm install nodegit@0.28.0-alpha.36), or set "mergeBinding" to "auto" in txedit.json.'
      : "Check that TMPDIR can be written. Where es-git cannot load, install nodegit beside txedit: npm install nodegit@0.28.0-alpha.36",
  );
}
