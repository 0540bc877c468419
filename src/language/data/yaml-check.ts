import type Yaml from "yaml";
import { loadPackage } from "../../base/packages.ts";
import { type Checker, type Finding, findingAt, notJudged, type Subject, type Verdict } from "../gate/verdict.ts";

/** The parser reads about a megabyte a second. */
const MAX_LENGTH = 1024 * 1024;
/** Go and Jinja templates, ERB. `${{ … }}` is GitHub's, and plain YAML. */
const TEMPLATE_LINE = /^\s*(\{\{|\{%|<%)|\{\{-?\s*(\.|\$|include\b|template\b)/m;

/** Duplicate keys, which the parser would look for in quadratic time, and aliases without an anchor, which it leaves for later. */
function findBadReferences(yaml: typeof Yaml, document: Yaml.Document): Finding[] {
  const findings: Finding[] = [];
  const anchors = new Set<string>();
  yaml.visit(document, {
    Node(_, node) {
      if (yaml.isAlias(node)) {
        if (!anchors.has(node.source))
          findings.push(findingAt(node.range![0], `the alias *${node.source} has no anchor before it`));
        return;
      }
      if (node.anchor) anchors.add(node.anchor);
      if (!yaml.isMap(node)) return;
      const seen = new Set<unknown>();
      for (const { key } of node.items) {
        if (!yaml.isScalar(key) || key.source === "<<") continue;
        if (seen.has(key.value))
          findings.push(findingAt(key.range![0], `the key "${String(key.value)}" stands twice in one mapping`));
        seen.add(key.value);
      }
    },
  });
  return findings;
}

function findErrors(text: string): Finding[] | undefined {
  const yaml = loadPackage<typeof Yaml>("yaml");
  const documents = yaml.parseAllDocuments(text, { prettyErrors: false, uniqueKeys: false, logLevel: "silent" });
  const errors = "empty" in documents ? documents.errors : documents.flatMap((document) => document.errors);
  if (errors.some(({ code }) => code === "RESOURCE_EXHAUSTION")) return undefined;
  // Tags belong to the file's reader: !Ref, !!python/object, !vault.
  const syntax = errors
    .filter(({ code }) => code !== "TAG_RESOLVE_FAILED")
    .map(({ pos, message }) => findingAt(pos[0], message));
  return [...syntax, ...documents.flatMap((document) => findBadReferences(yaml, document))].sort(
    (a, b) => a.start - b.start,
  );
}

function judge({ text }: Subject): Verdict {
  let findings: Finding[] | undefined;
  try {
    findings = findErrors(text);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
  if (!findings) return notJudged("is nested too deeply for the parser");
  return findings.length > 0 && TEMPLATE_LINE.test(text) ? notJudged("is a template, not yet YAML") : { findings };
}

export const yamlChecker: Checker = { maxLength: MAX_LENGTH, echoes: true, check: (subjects) => subjects.map(judge) };
