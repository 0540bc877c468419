// The moves that cannot be made soundly, each with its reason.
import type { ts as TS } from "ts-morph";
import { TxError } from "../../../../base/error.ts";
import { isDeclaration, isJavaScript, isSource } from "../../file-kinds.ts";
import type { Layout } from "../layout.ts";
import { stemOf } from "../respell.ts";
import type { Division } from "./division.ts";
import type { ParsedModule } from "./parsed-module.ts";
import type { SymbolMove } from "./symbol-move.ts";
import { isDirective, isJsx, nodesIn, ts } from "./syntax.ts";

const BY_HAND = "Move the code with tx.find, tx.append and tx.edit instead.";
const STAR = /\bexport\s*(?:type\s*)?\*/;

function isCommonJs({ tree, file, uses }: ParsedModule): boolean {
  const assignsExports = tree.statements.some((one) => ts.isExportAssignment(one) && one.isExportEquals);
  if (assignsExports || file.endsWith(".cjs")) return true;
  return !ts.isExternalModule(tree) && uses.some(({ name }) => ["module", "exports", "require"].includes(name));
}

export function assertModule(module: ParsedModule): void {
  const { tree, opened } = module;
  const [error] = (tree as { parseDiagnostics?: TS.DiagnosticWithLocation[] }).parseDiagnostics ?? [];
  if (error) {
    const place = `${opened.path}:${tree.getLineAndCharacterOfPosition(error.start).line + 1}`;
    const message = `${place} does not parse: ${ts.flattenDiagnosticMessageText(error.messageText, " ")}`;
    throw new TxError("SCRIPT", message, "Mend that first.");
  }
  if (isCommonJs(module))
    throw new TxError("SCRIPT", `${opened.path} is CommonJS, and symbols move only between ES modules`, BY_HAND);
  if (ts.isExternalModule(tree) || /\.m[jt]s$/.test(module.file) || tree.statements.every(isDirective)) return;
  throw new TxError(
    "SCRIPT",
    `${opened.path} has no import or export, so its names may be globals that other scripts use`,
    "If it is a module, add `export {};` to it first.",
  );
}

export function assertFits(source: ParsedModule, target: ParsedModule, { declarations }: Division): void {
  const refusal = (cause: string, extension: string): TxError =>
    new TxError("SCRIPT", `${target.opened.path} cannot hold ${cause}`, `Choose a target that ends in ${extension}.`);
  if (isDeclaration(source.file) && !isDeclaration(target.file)) throw refusal("ambient declarations", ".d.ts");
  if (!isDeclaration(source.file) && isDeclaration(target.file)) throw refusal("code", ".ts");
  if (!isJavaScript(source.file) && isJavaScript(target.file)) throw refusal("TypeScript", ".ts");
  const holdsJsx = declarations.some(({ node }) => nodesIn(node).some(isJsx));
  if (holdsJsx && /\.[cm]?ts$/.test(target.file)) throw refusal("JSX", ".tsx");
}

/** A new "util.ts" would take the imports of "util/index.ts". */
export function assertHidesNoFile({ files, root }: Layout, target: string): void {
  const stems = [stemOf(target), `${stemOf(target)}/index`];
  const hidden = files.find((file) => file !== target && isSource(file) && stems.includes(stemOf(file)));
  if (hidden === undefined) return;
  const [fresh, old] = [target, hidden].map((file) => file.slice(root.length + 1));
  throw new TxError("EXISTS", `imports could not tell ${fresh} from ${old}`, `Move to ${old}, or choose another name.`);
}

/** Where two `export *` offer one name, JavaScript drops both in silence. `names` are new exports of `file`. */
export function assertBarrelsAgree(move: SymbolMove, file: string, names: readonly string[]): void {
  const { graph, imports, stage, source } = move;
  const barrels = new Set([file]);
  for (const reached of barrels) {
    for (const { importer, text, resolution } of imports) {
      if (resolution?.file !== reached || !STAR.test(graph.text(importer) ?? "")) continue;
      if (graph.record(importer)?.stars.includes(text)) barrels.add(importer);
    }
  }
  for (const barrel of barrels) {
    for (const name of names.filter((one) => one !== "default")) {
      if (graph.record(barrel)?.exports.some((own) => own.name === name)) continue;
      const home = graph.trace({ path: barrel, names: [name] }, () => false)?.at(-1)!.path;
      if (home === undefined || home === source.module.file) continue;
      throw new TxError(
        "EXISTS",
        `${stage.shown(file)} would export ${name}, and ${stage.shown(barrel)} passes on the ${name} of ${stage.shown(home)}`,
        "Rename one of the two first.",
      );
    }
  }
}
