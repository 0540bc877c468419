import fs from "node:fs";
import path from "node:path";
import { copyParser, readLanguages } from "../languages.mjs";

/** A language's merge.json, with the lists of the one that it is `like` after its own. */
function factsOf(language, languages) {
  const file = path.join(language.folder, "merge.json");
  if (!fs.existsSync(file)) return undefined;
  const { like, ...facts } = JSON.parse(fs.readFileSync(file, "utf8"));
  const model = languages.find(({ id }) => id === like);
  if (like !== undefined && !model) throw new Error(`${file} is like "${like}", which is no folder of grammars/`);
  for (const [key, list] of Object.entries(model ? factsOf(model, languages) : {}))
    facts[key] = [...(facts[key] ?? []), ...list];
  return facts;
}

/** Writes ID.merge.json for each language that has a parser, and the parsers that only the merge uses. */
export default function copyMergeRules({ root, dist }) {
  const target = path.join(dist, "grammars");
  const languages = readLanguages(root);
  for (const language of languages) {
    const { parser, ...facts } = factsOf(language, languages) ?? {};
    if (parser) copyParser(root, target, { ...language, parser });
    if (parser ?? language.parser)
      fs.writeFileSync(path.join(target, `${language.id}.merge.json`), JSON.stringify(facts));
  }
}
