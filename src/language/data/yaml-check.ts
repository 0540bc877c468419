import type Yaml from "yaml";
import { loadPackage } from "../../base/packages.ts";
import {
  type Checker,
  type Complaint,
  complaintAt,
  oneByOne,
  type Subject,
  TOO_DEEP,
  type Verdict,
} from "../gate/verdict.ts";

/** The parser reads about a megabyte a second. */
const MAX_LENGTH = 1024 * 1024;
/** Maven and CMake put a value in the place of `@name@`. No value of YAML's own can start with "@". */
const PLACEHOLDER = /@(?=[A-Za-z][\w.-]*@)/g;

/** Duplicate keys, which the parser finds only in quadratic time, and aliases without an anchor, which it lets pass. */
function findBadReferences(yaml: typeof Yaml, document: Yaml.Document): Complaint[] {
  const complaints: Complaint[] = [];
  const anchors = new Set<string>();
  yaml.visit(document, {
    Node(_, node) {
      if (yaml.isAlias(node)) {
        if (!anchors.has(node.source))
          complaints.push(complaintAt(node.range![0], `the alias *${node.source} has no anchor before it`));
        return;
      }
      if (node.anchor) anchors.add(node.anchor);
      if (!yaml.isMap(node)) return;
      const seen = new Set<unknown>();
      for (const { key } of node.items) {
        if (!yaml.isScalar(key) || key.source === "<<") continue;
        if (seen.has(key.value))
          complaints.push(complaintAt(key.range![0], `the key "${String(key.value)}" stands twice in one mapping`));
        seen.add(key.value);
      }
    },
  });
  return complaints;
}

function judge({ text }: Subject): Verdict {
  const yaml = loadPackage<typeof Yaml>("yaml");
  const filledIn = text.replace(PLACEHOLDER, "_");
  const documents = yaml.parseAllDocuments(filledIn, { prettyErrors: false, uniqueKeys: false, logLevel: "silent" });
  const errors = "empty" in documents ? documents.errors : documents.flatMap((document) => document.errors);
  if (errors.some(({ code }) => code === "RESOURCE_EXHAUSTION")) return TOO_DEEP;
  // Tags belong to the file's reader: !Ref, !!python/object, !vault.
  const syntax = errors
    .filter(({ code }) => code !== "TAG_RESOLVE_FAILED")
    .map(({ pos, message }) => complaintAt(pos[0], message));
  const references = documents.flatMap((document) => findBadReferences(yaml, document));
  return { complaints: [...syntax, ...references].sort((a, b) => a.start - b.start) };
}

export const yamlChecker: Checker = { maxLength: MAX_LENGTH, echoes: true, check: oneByOne(judge) };
