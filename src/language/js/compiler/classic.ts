import type * as Morph from "ts-morph";
import { loadPackage } from "../../../base/packages.ts";
import type { Overlay } from "../../../stage/overlay.ts";
import { type Analysis, type Checker, type Node, nodeAt } from "./analysis.ts";
import { OverlayHost } from "./morph-host.ts";
import type { CompilerOptions, ProgramRequest, VirtualFiles } from "./native.ts";
import { compilerPath, isInstalled, textAt } from "./sources.ts";

export const morphPackage = (): typeof Morph => loadPackage("ts-morph");

/** The two compilers number their option values alike. */
export function classicOptions(options: CompilerOptions): Morph.CompilerOptions {
  return { ...(options as Morph.CompilerOptions), ignoreDeprecations: "6.0" };
}

/** A program in ts-morph's compiler, which still understands JavaScript's constructor functions and prototypes. */
export function classicAnalysis(
  overlay: Overlay,
  { rootFiles, options }: ProgramRequest,
  virtual: VirtualFiles,
): Analysis {
  const { Project, ts } = morphPackage();
  const root = compilerPath(overlay.project.root);
  const fileSystem = new OverlayHost(overlay, { read: (file) => textAt(overlay, file) }, virtual);
  const project = new Project({ fileSystem, compilerOptions: classicOptions(options) });
  for (const file of rootFiles) project.addSourceFileAtPathIfExists(file);
  const service = project.getLanguageService().compilerObject;
  const program = service.getProgram()!;
  const checker = program.getTypeChecker();
  const tree = (file: string): Node | undefined => program.getSourceFile(file) as unknown as Node | undefined;
  const kinds = ts.SyntaxKind as unknown as Record<string, number>;
  const resolveName: Checker["resolveName"] = (name, meaning, location, excludeGlobals) =>
    checker.resolveName(name, location as unknown as Morph.ts.Node, meaning, excludeGlobals);
  return {
    checker: { ...(checker as unknown as Checker), resolveName },
    flags: ts.SymbolFlags,
    is: (node, ...names) => node !== undefined && names.some((name) => kinds[name] === node.kind),
    tree,
    declarations: (symbol) =>
      ((symbol?.declarations ?? []) as Node[]).map((node) => {
        const { fileName } = node.getSourceFile();
        return isInstalled(root, fileName) ? fileName : node;
      }),
    related: (name) =>
      (service.findReferences(name.getSourceFile().fileName, name.getStart()) ?? [])
        .flatMap(({ references }) => references)
        .map(({ fileName, textSpan }) =>
          isInstalled(root, fileName) ? fileName : nodeAt(tree(fileName)!, textSpan.start),
        ),
    errors: (file) =>
      service.getSemanticDiagnostics(file).map(({ code, start = 0, messageText }) => ({
        code,
        start,
        text: ts.flattenDiagnosticMessageText(messageText, " "),
      })),
  };
}
