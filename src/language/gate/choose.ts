import type { Checker } from "./verdict.ts";
import { type Language, languageOf } from "../registry.ts";
import { grammarChecker } from "./grammar.ts";
import { skippingTemplates } from "./templates.ts";
import { componentChecker } from "../js/component-check.ts";
import { javascriptChecker } from "../js/check.ts";
import { jsonChecker, jsonLinesChecker } from "../data/json-check.ts";
import { pythonChecker } from "../python/check.ts";
import { tomlChecker } from "../data/toml-check.ts";
import { xmlChecker } from "../data/xml-check.ts";
import { yamlChecker } from "../data/yaml-check.ts";

/** All but the first are named inside a function, so that their code loads only for a file that needs it. */
const CHECKERS: Record<NonNullable<Language["checker"]>, (language: Language) => Checker> = {
  oxc: javascriptChecker,
  component: () => componentChecker,
  python: (language) => pythonChecker(language),
  json: () => jsonChecker,
  "json-lines": () => jsonLinesChecker,
  yaml: () => yamlChecker,
  toml: () => tomlChecker,
  xml: () => xmlChecker,
};

const made = new Map<Language, Checker>();

/** The same object for all files of a language. `head` is the start of the text. */
export function checkerFor(path: string, head: string): Checker | undefined {
  const language = languageOf(path, head);
  if (!language?.checker && !language?.hasGrammar) return undefined;
  const make = language.checker ? CHECKERS[language.checker] : grammarChecker;
  if (!made.has(language)) made.set(language, skippingTemplates(make(language), language));
  return made.get(language);
}
