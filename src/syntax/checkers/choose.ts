import type { Checker } from "../findings.ts";
import { type Grammar, grammarFor } from "../grammars.ts";
import { grammarChecker } from "./grammar.ts";
import { javascriptChecker } from "./javascript.ts";
import { jsonChecker, jsonLinesChecker } from "./json.ts";
import { pythonChecker } from "./python.ts";
import { tomlChecker } from "./toml.ts";
import { yamlChecker } from "./yaml.ts";

const DATA_FORMATS: [RegExp, Checker][] = [
  [
    /\.(jsonc?|ipynb|webmanifest|geojson|har|avsc|code-workspace|code-snippets|babelrc|jshintrc|swcrc)$|(^|\/)(composer|Pipfile|flake|deno|bun)\.lock$/i,
    jsonChecker,
  ],
  [/\.(jsonl|ndjson)$/i, jsonLinesChecker],
  [/\.(ya?ml|clang-format|clang-tidy|cff)$/i, yamlChecker],
  [/\.toml$|(^|\/)(Pipfile|(Cargo|poetry|uv|pdm)\.lock)$/i, tomlChecker],
];

const checkers = new Map<Grammar, Checker>();

/** The same object for all files of a language. `head` is the start of the text. */
export function checkerFor(path: string, head: string): Checker | undefined {
  const data = DATA_FORMATS.find(([pattern]) => pattern.test(path));
  if (data) return data[1];
  const grammar = grammarFor(path, head);
  if (grammar && !checkers.has(grammar)) {
    checkers.set(
      grammar,
      (grammar.checker === "oxc" ? javascriptChecker : grammar.checker === "python" ? pythonChecker : grammarChecker)(
        grammar,
      ),
    );
  }
  return grammar && checkers.get(grammar);
}
