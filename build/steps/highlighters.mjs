import path from "node:path";
import { build } from "rolldown";
import { readLanguages } from "../languages.mjs";

const ENTRY = "highlighters";

/** Bundles highlight.js with just the highlighters that the folders of grammars/ name. */
export default async function bundleHighlighters({ root, dist, bundled }) {
  const names = new Set(readLanguages(root).flatMap(({ highlighter }) => highlighter ?? []));
  const source = [
    'module.exports = require("highlight.js/lib/core");',
    ...[...names].map(
      (name) => `module.exports.registerLanguage("${name}", require("highlight.js/lib/languages/${name}"));`,
    ),
  ].join("\n");
  const input = path.join(root, `${ENTRY}.cjs`);
  const { output } = await build({
    cwd: root,
    input,
    platform: "node",
    plugins: [
      {
        name: ENTRY,
        resolveId: (id) => (id === input ? id : null),
        load: (id) => (id === input ? source : null),
      },
    ],
    output: { file: path.join(dist, "grammars", `${ENTRY}.cjs`), format: "cjs", comments: false },
  });
  for (const id of output[0].moduleIds) bundled.add(id);
}
