// A quick way to learn that an edit has left a file's imports and exports alone. Building the syntax tree in
// JavaScript and walking it is most of what a module record costs, and the parser's own list of names needs neither.
import type { EcmaScriptModule } from "oxc-parser";
import type { Job } from "../oxc.ts";

/** In the tree's JSON, the ways to import or export that the parser's list leaves out. */
const UNLISTED = new RegExp(
  [
    ':"(?:require|exports|ImportExpression|TSImportType|TSImportEqualsDeclaration|TSExportAssignment)"',
    ':"TSModuleDeclaration"',
    // export {} from "./a"
    String.raw`"declaration":null,"specifiers":\[\],"source":\{`,
  ].join("|"),
);

function namesIn({ staticImports, staticExports }: EcmaScriptModule): string {
  const imports = staticImports.map(({ moduleRequest, entries }) => [
    moduleRequest.value,
    entries.map(({ importName }) => [importName.kind, importName.name]),
  ]);
  const exports = staticExports
    .flatMap(({ entries }) => entries)
    .map(({ moduleRequest, importName, exportName }) => [
      moduleRequest?.value,
      [importName.kind, importName.name],
      [exportName.kind, exportName.name],
    ]);
  return JSON.stringify([imports, exports]);
}

/** Two texts with one answer import and export the same names. Null where only a module record can tell. */
export const linkageJob: Job<string | null> = {
  name: "linkage",
  run({ readings }, parse) {
    const parsed = parse(readings[0]!);
    return parsed.errors.length > 0 || UNLISTED.test(parsed.program()) ? null : namesIn(parsed.module());
  },
};
