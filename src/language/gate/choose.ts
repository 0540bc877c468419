import type { Checker } from "./verdict.ts";
import { type Grammar, grammarFor } from "../../language/registry.ts";
import { grammarChecker } from "./grammar.ts";
import { javascriptChecker } from "../../language/js/check.ts";
import { jsonChecker, jsonLinesChecker } from "../../language/data/json-check.ts";
import { pythonChecker } from "../../language/python/check.ts";
import { tomlChecker } from "../../language/data/toml-check.ts";
import { yamlChecker } from "../../language/data/yaml-check.ts";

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
