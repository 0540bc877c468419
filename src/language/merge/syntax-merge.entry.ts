// The merge by syntax, for one file. merger.ts loads it.
import { isAscii, isUtf8 } from "node:buffer";
import { byteSize, shortList } from "../../base/wording.ts";
import type { Duplicates, SyntaxMerge, Versions } from "../../merge/syntax-merger.ts";
import { BOM } from "../../text/encoding.ts";
import { uniformEnding } from "../../text/lines.ts";
import { bytesOf, textOf } from "../../text/raw-bytes.ts";
import { checkerFor } from "../gate/choose.ts";
import { languageOf } from "../registry.ts";
import { mergeLines } from "./merge-lines.ts";
import { mergeNodes, readsAsMerged } from "./merge-nodes.ts";
import { newDuplicates, strandedName } from "./names.ts";
import { Obstacle, Parsing } from "./parsing.ts";
import { rulesOf } from "./rules.ts";
import { eachVersion, pick } from "./runs.ts";
import type { Syntax } from "./syntax.ts";

const MERGE_SECONDS = 5;
const MAX_MERGED_BYTES = 2 * 1024 * 1024;
const UTF8_BOM = Buffer.from(BOM);

const hasBom = (bytes: Buffer): boolean => bytes.subarray(0, UTF8_BOM.length).equals(UTF8_BOM);
const bodyOf = (bytes: Buffer): string => textOf(hasBom(bytes) ? bytes.subarray(UTF8_BOM.length) : bytes);

function sizeObstacle(all: readonly Buffer[]): string | undefined {
  const isTooLarge = all.some(({ length }) => length > MAX_MERGED_BYTES);
  return isTooLarge ? `it is over ${byteSize(MAX_MERGED_BYTES)}` : undefined;
}

/** Pieces of versions that differ in these ways would make a mixed file. */
function mixtureObstacle(all: readonly Buffer[], texts: readonly string[]): string | undefined {
  const encodings = new Set(all.filter((bytes) => !isAscii(bytes)).map((bytes) => isUtf8(bytes)));
  if (encodings.size > 1) return "its encoding changed";
  const endings = new Set(texts.filter((text) => text.includes("\n")).map(uniformEnding));
  return endings.size > 1 ? "its line endings changed" : undefined;
}

/** The gate's own parser has the last word where there is one. A grammar misses some errors, and invents others. */
function isValid(path: string, { text, node }: Syntax, base: string): boolean {
  const checker = languageOf(path, text)?.checker && checkerFor(path, text);
  if (!checker || text.length > checker.maxLength) return !node.hasError;
  const [verdict] = checker.check([{ path, text, earlier: () => ({ path, text: base }) }]);
  const isSure = verdict!.unchecked === undefined && verdict!.complaints.length === 0;
  return isSure || (!node.hasError && verdict!.complaints.every(({ isDoubtful }) => isDoubtful));
}

function mergeTrees(path: string, texts: Versions<string>, parsing: Parsing): string | undefined {
  const roots = parsing.parseVersions(texts);
  const isBroken = (version: Syntax): boolean => version.node.hasError && !isValid(path, version, texts.base);
  if (Object.values(roots).some(isBroken)) throw new Obstacle("the parser cannot read one of the versions");
  const merged = mergeNodes(roots, parsing.checkTime);
  if (!merged) return undefined;
  const root = parsing.parse(merged.text);
  const twice = newDuplicates(root, texts, () => roots);
  if (twice.length > 0) throw new Obstacle(`the result would have ${shortList(twice)} twice`);
  if (!readsAsMerged(root, merged) || !isValid(path, root, texts.base))
    throw new Obstacle("the result would not parse as the two sides do");
  const stranded = strandedName(root, roots);
  if (stranded !== undefined) throw new Obstacle(`one side uses "${stranded}", which the other has removed`);
  return merged.text;
}

function parsingFor(path: string, head: string, seconds: number): Parsing | undefined {
  const language = languageOf(path, head);
  const rules = language && rulesOf(language);
  return rules && new Parsing(path, language, rules, seconds);
}

export function mergeFile(path: string, versions: Versions<Buffer>, seconds = MERGE_SECONDS): SyntaxMerge {
  const all = Object.values(versions) as Buffer[];
  const tooLarge = sizeObstacle(all);
  if (tooLarge) return { obstacle: tooLarge };
  const texts = eachVersion(versions, bodyOf);
  const mixture = mixtureObstacle(all, Object.values(texts));
  if (mixture) return { obstacle: mixture };
  const bom = pick(eachVersion(versions, hasBom)) ? [UTF8_BOM] : [];
  const answer = (text: string | undefined): SyntaxMerge =>
    text === undefined ? {} : { merged: Buffer.concat([...bom, bytesOf(text)]) };
  const parsing = parsingFor(path, texts.base, seconds);
  if (!parsing) return answer(mergeLines(texts, "neighbours"));
  return parsing.run(() => answer(mergeTrees(path, texts, parsing)));
}

export function findDuplicates(path: string, versions: Versions<Buffer>, merged: Buffer): Duplicates {
  const text = bodyOf(merged);
  const language = languageOf(path, text);
  if (!language || !rulesOf(language)?.facts.members) return { twice: [] };
  const tooLarge = sizeObstacle([merged]);
  if (tooLarge) return { obstacle: tooLarge };
  const texts = eachVersion(versions, bodyOf);
  const parsing = parsingFor(path, text, MERGE_SECONDS)!;
  const parseVersions = (): Versions<Syntax> => parsing.parseVersions(texts);
  return parsing.run(() => ({ twice: newDuplicates(parsing.parse(text), texts, parseVersions) }));
}
