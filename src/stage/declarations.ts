import { type Encoding, findEncoding, UNKNOWN_ENCODING } from "../text/encoding.ts";
import type { LineEnding } from "../text/lines.ts";
import { editorConfigGlob } from "../tree/editorconfig-glob.ts";
import { gitGlob } from "../tree/ignore-patterns.ts";

/** A key that is present and undefined takes back what an earlier rule said. */
interface Values {
  encoding?: Encoding;
  eol?: LineEnding;
  isBinary?: boolean;
}

type Matcher = (path: string) => boolean;

export interface Declarations {
  /** Only those that speak of encodings or line endings. Paths are relative to the declaring file's folder. */
  readonly rules: readonly { readonly matches: Matcher; readonly values: Values }[];
  /** `root = true`: files further up do not count. */
  readonly isTopmost: boolean;
}

const ENDINGS = new Map<string | undefined, LineEnding>([
  ["lf", "\n"],
  ["crlf", "\r\n"],
  ["cr", "\r"],
]);
/** The EditorConfig specification lets a reader ignore longer section names. */
const MAX_PATTERN_LENGTH = 1024;

/** A pattern of either format, and what it declares. */
interface Section {
  readonly glob: string;
  readonly values: Values;
}

/** In both formats a pattern with no slash matches in any folder. Most are never asked, so each compiles on first use. */
function toRules(sections: readonly Section[], compile: (glob: string) => Matcher): Declarations["rules"] {
  return sections
    .filter(({ glob, values }) => glob.length <= MAX_PATTERN_LENGTH && Object.keys(values).length > 0)
    .map(({ glob, values }) => {
      const fromFolder = glob.includes("/") ? glob.replace(/^\//, "") : `**/${glob}`;
      let matches: Matcher | undefined;
      return { values, matches: (path) => glob === "*" || (matches ??= compile(fromFolder))(path) };
    });
}

export function readEditorConfig(text: string): Declarations {
  const sections: Section[] = [];
  let isTopmost = false;
  for (const line of text.split(/\r\n?|\n/).map((given) => given.trim())) {
    if (line.startsWith("[") && line.endsWith("]")) sections.push({ glob: line.slice(1, -1), values: {} });
    const [, key, value] = /^(\w+)\s*=\s*([\w-]*)/.exec(line.toLowerCase()) ?? [];
    const values = sections.at(-1)?.values;
    if (!values) isTopmost ||= key === "root" && value === "true";
    else if (key === "end_of_line") values.eol = ENDINGS.get(value);
    else if (key === "charset") values.encoding = value === "unset" ? undefined : findEncoding(value!);
  }
  return { rules: toRules(sections, editorConfigGlob), isTopmost };
}

/** To git, UTF-16LE and UTF-16BE mean no BOM. An encoding that txedit lacks can still take ASCII edits. */
function workingTreeEncoding(name: string): Encoding {
  const encoding = findEncoding(name) ?? UNKNOWN_ENCODING;
  return /^utf-?16[lb]e$/i.test(name) ? { ...encoding, bom: false } : encoding;
}

export function readGitAttributes(text: string): Declarations {
  const macros = new Map<string, Values>([["binary", { isBinary: true }]]);
  const sections: Section[] = [];
  for (const line of text.split("\n")) {
    const [, quotedPattern, barePattern, rest] = /^(?:"([^"]*)"|([^\s#!]\S*))\s(.*)$/.exec(line.trim()) ?? [];
    const pattern = quotedPattern ?? barePattern;
    if (pattern === undefined) continue;
    const values: Values = {};
    for (const attribute of rest!.trim().split(/\s+/)) {
      const [name, value] = attribute.replace(/^[-!]/, "").split("=");
      if (name === "eol") values.eol = value === "cr" ? undefined : ENDINGS.get(value);
      else if (name === "text") values.isBinary = attribute.startsWith("-");
      else if (name === "working-tree-encoding") values.encoding = value ? workingTreeEncoding(value) : undefined;
      else Object.assign(values, macros.get(attribute));
    }
    if (pattern.startsWith("[attr]")) macros.set(pattern.slice("[attr]".length), values);
    else sections.push({ glob: pattern, values });
  }
  return { rules: toRules(sections, gitGlob), isTopmost: false };
}
