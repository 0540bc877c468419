import type * as NativeAst from "typescript/ast";
import type * as Native from "typescript/sync";
import { loadPackage } from "../../../base/packages.ts";
import { isInstalled } from "./sources.ts";

/** What the syntax trees of the native and the classic compiler have in common. */
export interface Node {
  readonly kind: number;
  readonly pos: number;
  readonly end: number;
  readonly parent: Node;
  readonly text?: string;
  readonly jsDoc?: readonly Node[];
  readonly name?: Node;
  readonly propertyName?: Node;
  readonly expression?: Node;
  readonly argumentExpression?: Node;
  readonly initializer?: Node;
  readonly moduleSpecifier?: Node;
  readonly dotDotDotToken?: Node;
  readonly tagName?: Node;
  readonly typeName?: Node;
  readonly left?: Node;
  readonly right?: Node;
  readonly arguments?: readonly Node[];
  readonly typeArguments?: readonly Node[];
  readonly heritageClauses?: readonly { readonly types: readonly Node[] }[];
  readonly modifiers?: readonly Node[];
  getStart(): number;
  getText(): string;
  getSourceFile(): Node & { readonly fileName: string };
  forEachChild<T>(visit: (child: Node) => T): T | undefined;
}

export interface CompilerSymbol {
  readonly flags: number;
  readonly declarations?: readonly unknown[];
}

/** The same for their checkers. */
export interface Checker {
  getSymbolAtLocation(node: Node): CompilerSymbol | undefined;
  getImmediateAliasedSymbol(symbol: CompilerSymbol): CompilerSymbol | undefined;
  getShorthandAssignmentValueSymbol(node: Node): CompilerSymbol | undefined;
  getExportSpecifierLocalTargetSymbol(node: Node): CompilerSymbol | undefined;
  getTypeAtLocation(node: Node): object;
  getContextualType(node: Node): object | undefined;
  getNonNullableType(type: object): object;
  getApparentType(type: object): object;
  getPropertyOfType(type: object, name: string): CompilerSymbol | undefined;
  resolveName(name: string, meaning: number, location: Node, excludeGlobals: boolean): CompilerSymbol | undefined;
}

export type KindName = keyof typeof NativeAst.SyntaxKind;
export type FlagName = "Alias" | "Value" | "Type" | "Namespace";

/** One program, in either compiler. */
export interface Analysis {
  readonly checker: Checker;
  readonly flags: Readonly<Record<FlagName, number>>;
  is(node: Node | undefined, ...kinds: KindName[]): boolean;
  tree(file: string): Node | undefined;
  /** A symbol's declarations. One outside the project is only its file's name, which spares loading that file. */
  declarations(symbol: CompilerSymbol | undefined): (Node | string)[];
  /** The compiler's own search, which knows how members relate through inheritance, generics and contextual types. */
  related(name: Node): (Node | string)[];
  errors(file: string): { code: number; start: number; text: string }[];
}

export function nativeAnalysis(program: Native.Program, root: string): Analysis {
  const { SyntaxKind } = loadPackage<typeof NativeAst>("typescript/ast");
  const { checker, languageService } = program.getProject();
  const trees = new Map<string, Node | undefined>();
  const resolve = (handle: Native.NodeHandle): (Node | string)[] => {
    // A handle's path is in lower case where the file system ignores case.
    if (isInstalled(root.toLowerCase(), handle.path.toLowerCase())) return [handle.path];
    const node = handle.resolve(program.getProject());
    return node ? [node as unknown as Node] : [];
  };
  return {
    checker: checker as unknown as Checker,
    flags: loadPackage<typeof Native>("typescript/sync").SymbolFlags,
    is: (node, ...kinds) => node !== undefined && kinds.some((kind) => SyntaxKind[kind] === node.kind),
    tree(file) {
      if (!trees.has(file)) trees.set(file, program.getSourceFile(file) as unknown as Node | undefined);
      return trees.get(file);
    },
    declarations: (symbol) => ((symbol?.declarations ?? []) as Native.NodeHandle[]).flatMap(resolve),
    related: (name) =>
      languageService
        .getReferencedSymbolsForNode(name as unknown as NativeAst.Node, name.getStart())
        .flatMap(({ references }) => references.flatMap(resolve)),
    errors: (file) => program.getSemanticDiagnostics(file).map(({ code, pos, text }) => ({ code, start: pos, text })),
  };
}

/** The innermost node at an offset, looking into doc comments too. */
export function nodeAt(tree: Node, offset: number): Node {
  const holds = (node: Node): Node | undefined => (node.pos <= offset && offset < node.end ? node : undefined);
  let node = tree;
  for (let inner: Node | undefined = tree; inner; inner = node.jsDoc?.find(holds) ?? node.forEachChild(holds))
    node = inner;
  return node;
}
