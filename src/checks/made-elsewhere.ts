// The checks of a dry run, for a change that some other tool has written already.
import { inBatches } from "../base/collections.ts";
import { type Finding, type FindingCode, findingsFor, WHOLE_PROJECT, withCode } from "../base/finding.ts";
import { count } from "../base/wording.ts";
import { type Change, type Changeset, movesOf, select } from "../change/changeset.ts";
import { isLeaf } from "../change/entry.ts";
import type { Project } from "../tree/project.ts";
import { checkDamage, checkModes } from "./damage.ts";
import { review } from "./review.ts";
import { checkSuspiciousText } from "./suspicious-text.ts";

/** What is certain enough to interrupt a model for, most urgent first. */
export const FAULTS: FindingCode[] = [
  "syntax",
  "type",
  "conflict-marker",
  "placeholder",
  "broken-import",
  "duplicate",
  "damage",
];

const GENERATED_NAME = /(?:^|\/)(?:package-lock\.json|pnpm-lock\.yaml|[^/]+\.(?:lock|map|snap|min\.\w+))$/;
const GENERATED_HEAD = /@generated|\bDO NOT EDIT\b|\b(?:auto-?|automatically |code |(?:is|was) )generated\b/i;
const COMMENT_LINE = /^\s*(?:\/\/|\/?\*|#|--|<!--|;|""")/;
const HEAD_BYTES = 600;
/** The clock is looked at between batches of about this size. Each file counts for some bytes, however small. */
const BATCH_BYTES = 256 << 10;
const FILE_OVERHEAD_BYTES = 4 << 10;

function isGenerated({ path, after }: Change): boolean {
  if (after.kind !== "file") return false;
  if (GENERATED_NAME.test(path)) return true;
  const head = after.content.bytes.toString("latin1", 0, HEAD_BYTES).split("\n");
  return head.some((line) => COMMENT_LINE.test(line) && GENERATED_HEAD.test(line));
}

async function checkFiles(project: Project, changes: Changeset): Promise<Finding[]> {
  const { findings } = await review(project, changes, { onlyWarns: true });
  return [...findings, ...(await checkSuspiciousText(changes)), ...checkDamage(changes), ...checkModes(changes)];
}

export interface ElsewhereOptions {
  /** No batch of files is begun after this time. */
  deadline?: number;
  typecheck?: boolean;
}

/** What the change introduces, less generated files. What there was no time for is counted. */
export async function checkMadeElsewhere(
  project: Project,
  changes: Changeset,
  { deadline = Infinity, typecheck }: ElsewhereOptions = {},
): Promise<Finding[]> {
  const moves = movesOf(changes);
  const byPath = new Map(changes.map((change) => [change.path, change]));
  const written = changes.filter(({ path, after }) => isLeaf(after) && !moves.has(path));
  const sizeOf = ({ after }: Change): number =>
    FILE_OVERHEAD_BYTES + (after.kind === "file" ? after.content.weight : 0);
  const findings: Finding[] = [];
  const generated = new Set<string>();
  let left = written.length;
  for (const batch of inBatches(written, sizeOf, BATCH_BYTES)) {
    if (Date.now() > deadline) break;
    for (const { path } of batch.filter(isGenerated)) generated.add(path);
    const own = batch.filter(({ path }) => !generated.has(path));
    const withSources = own.flatMap((change) =>
      change.from === undefined ? [change] : [byPath.get(change.from)!, change],
    );
    findings.push(...(await checkFiles(project, withSources)));
    left -= batch.length;
  }
  if (left > 0) {
    const message = `${count(left, "more changed file")} not checked, for lack of time; \`txedit check\` takes them all`;
    return [...findings, ...findingsFor("out-of-time", [WHOLE_PROJECT], message)];
  }
  const whole = generated.size > 0 && !typecheck ? select(changes, (path) => !generated.has(path)) : changes;
  return [...findings, ...(await review(project, whole, { gated: [], impact: true, typecheck })).findings];
}

export function faultsAmong(findings: readonly Finding[]): Finding[] {
  return FAULTS.flatMap((code) => withCode(findings, code));
}
