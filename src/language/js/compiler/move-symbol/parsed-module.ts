// One file's top level: what it declares, imports and exports, and where each of those names is used.
import type { ts as TS } from "ts-morph";
import { addTo } from "../../../../base/collections.ts";
import type { TextFile } from "../../../../stage/stage.ts";
import { LineIndex } from "../../../../text/lines.ts";
import { isComponent } from "../../file-kinds.ts";
import { codeOf } from "../../imports/module-record.ts";
import { compilerPath } from "../sources.ts";
import { hasModifier, isJsx, isReference, meaningOf, namesBoundBy, nodesIn, ts } from "./syntax.ts";

/** What moves as one piece: a statement, or one variable of a statement that declares several. */
export interface Declaration {
  readonly node: TS.Statement | TS.VariableDeclaration;
  readonly statement: TS.Statement;
  /** An anonymous default export is named "default". */
  readonly names: readonly string[];
  /** It only adds to a name that is declared elsewhere, as `f.cache = …` and `export default f` do. */
  readonly isAddition?: boolean;
}

/** One name of an import or an `export … from`. */
export interface Link {
  readonly statement: TS.ImportDeclaration | TS.ExportDeclaration;
  readonly node: TS.ImportSpecifier | TS.ExportSpecifier | TS.NamespaceImport | TS.Identifier;
  readonly specifier: string;
  /** The other module's name for it: "default" and "*" too. */
  readonly taken: string;
  /** This module's name for it. */
  readonly name: string;
  readonly isType: boolean;
}

/** A name of the file itself that it exports. */
export interface Export {
  readonly name: string;
  readonly local: string;
  /** Where it stands in an `export { … }`. */
  readonly listed?: TS.ExportSpecifier;
}

export interface Use {
  readonly name: string;
  readonly node: TS.Node;
  /** Neither the file nor a scope in it declares the name. */
  readonly isGlobal: boolean;
}

function linksOf(statement: TS.Statement): Link[] {
  if (!ts.isImportDeclaration(statement) && !ts.isExportDeclaration(statement)) return [];
  if (!statement.moduleSpecifier || !ts.isStringLiteral(statement.moduleSpecifier)) return [];
  const clause = ts.isImportDeclaration(statement) ? statement.importClause : undefined;
  const list = ts.isImportDeclaration(statement) ? clause?.namedBindings : statement.exportClause;
  const shared = { statement, specifier: statement.moduleSpecifier.text, isType: isTypeOnly(statement) };
  const links: Link[] = clause?.name
    ? [{ ...shared, node: clause.name, taken: "default", name: clause.name.text }]
    : [];
  if (!list || ts.isNamespaceExport(list)) return links;
  if (ts.isNamespaceImport(list)) return [...links, { ...shared, node: list, taken: "*", name: list.name.text }];
  for (const node of list.elements) {
    const taken = (node.propertyName ?? node.name).text;
    links.push({ ...shared, node, taken, name: node.name.text, isType: shared.isType || node.isTypeOnly });
  }
  return links;
}

export function isTypeOnly(statement: TS.ImportDeclaration | TS.ExportDeclaration): boolean {
  if (ts.isExportDeclaration(statement)) return statement.isTypeOnly;
  return statement.importClause?.phaseModifier === ts.SyntaxKind.TypeKeyword;
}

function declarationsOf(statement: TS.Statement): Declaration[] {
  if (ts.isVariableStatement(statement)) {
    const { declarations } = statement.declarationList;
    const isAlone = declarations.length === 1;
    return declarations.map((one) => ({ node: isAlone ? statement : one, statement, names: namesBoundBy(one.name) }));
  }
  const { name } = statement as { name?: TS.Node };
  const isAugmentation = (statement.flags & ts.NodeFlags.GlobalAugmentation) !== 0;
  if (name && ts.isIdentifier(name) && !isAugmentation) return [{ node: statement, statement, names: [name.text] }];
  const isDefault = ts.isExportAssignment(statement) || hasModifier(statement, ts.SyntaxKind.DefaultKeyword);
  return isDefault ? [{ node: statement, statement, names: ["default"] }] : [];
}

/** The `f` of `f.a.b = …`. */
function ownerAssignedTo(statement: TS.Statement): string | undefined {
  if (!ts.isExpressionStatement(statement) || !ts.isBinaryExpression(statement.expression)) return undefined;
  const { left, operatorToken } = statement.expression;
  if (operatorToken.kind !== ts.SyntaxKind.EqualsToken || !ts.isPropertyAccessExpression(left)) return undefined;
  let owner: TS.Expression = left;
  while (ts.isPropertyAccessExpression(owner)) owner = owner.expression;
  return ts.isIdentifier(owner) ? owner.text : undefined;
}

function isCallable({ node }: Declaration): boolean {
  const variable = ts.isVariableStatement(node) ? node.declarationList.declarations[0]! : node;
  const value = ts.isVariableDeclaration(variable) ? variable.initializer : node;
  return value !== undefined && (ts.isFunctionLike(value) || ts.isClassLike(value));
}

/** A checker for one file alone. It knows scopes, which is all that is asked of it. */
function checkerOf(tree: TS.SourceFile): TS.TypeChecker {
  const host: TS.CompilerHost = {
    getSourceFile: (name) => (name === tree.fileName ? tree : undefined),
    fileExists: (name) => name === tree.fileName,
    readFile: () => undefined,
    writeFile: () => undefined,
    getDefaultLibFileName: () => "lib.d.ts",
    getCurrentDirectory: () => "/",
    getCanonicalFileName: (name) => name,
    useCaseSensitiveFileNames: () => true,
    getNewLine: () => "\n",
  };
  const options = { noLib: true, noResolve: true, allowJs: true, types: [], target: ts.ScriptTarget.ESNext };
  return ts.createProgram([tree.fileName], options, host).getTypeChecker();
}

export class ParsedModule {
  readonly opened: TextFile;
  readonly file: string;
  readonly tree: TS.SourceFile;
  readonly links: readonly Link[];
  /** The links that are imports, by this module's name for each. */
  readonly imports: ReadonlyMap<string, Link>;
  readonly declarations = new Map<string, Declaration[]>();
  readonly exports: Export[] = [];
  #checker: TS.TypeChecker | undefined;
  #uses: Use[] | undefined;

  constructor(opened: TextFile) {
    this.opened = opened;
    this.file = compilerPath(opened.file);
    const name = isComponent(this.file) ? `${this.file}.ts` : this.file;
    this.tree = ts.createSourceFile(name, codeOf(this.file, opened.text), ts.ScriptTarget.ESNext, true);
    const { statements } = this.tree;
    this.links = statements.flatMap(linksOf);
    const imports = this.links.filter(({ statement }) => ts.isImportDeclaration(statement));
    this.imports = new Map(imports.map((link) => [link.name, link]));
    const passesNameOn = (one: TS.Statement): boolean => ts.isExportAssignment(one) && ts.isIdentifier(one.expression);
    for (const statement of statements.filter((one) => !passesNameOn(one))) this.#declare(statement);
    for (const statement of statements) this.#readAddition(statement);
  }

  /** Each reference to a name of the top level, or to a global. */
  get uses(): readonly Use[] {
    return (this.#uses ??= [...new Set(nodesIn(this.tree))].flatMap((node) => this.#usesAt(node)));
  }

  /** True where a scope between the node and the top level declares the name. */
  hides(name: string, node: TS.Node, meaning = ts.SymbolFlags.All): boolean {
    const checker = (this.#checker ??= checkerOf(this.tree));
    const declarationAt = (place: TS.Node): TS.Node | undefined =>
      checker.resolveName(name, place, meaning, false)?.declarations?.[0];
    const found = declarationAt(node);
    // A class also declares its name for its own body.
    return found !== undefined && found.parent !== this.tree && found !== declarationAt(this.tree);
  }

  /** "src/a.ts:12", for a message. */
  placeOf(node: TS.Node): string {
    return `${this.opened.path}:${new LineIndex(this.opened.text).position(node.getStart()).line}`;
  }

  /** True for a name that has no value when the program runs. */
  isType(name: string): boolean {
    const isErased = (node: TS.Node): boolean => {
      if (!ts.isModuleDeclaration(node)) return ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node);
      return node.body !== undefined && ts.isModuleBlock(node.body) && node.body.statements.every(isErased);
    };
    return this.declarations.get(name)!.every(({ node, isAddition }) => isAddition || isErased(node));
  }

  #declare(statement: TS.Statement): void {
    const isDefault = ts.isExportAssignment(statement) || hasModifier(statement, ts.SyntaxKind.DefaultKeyword);
    const isExported = isDefault || hasModifier(statement, ts.SyntaxKind.ExportKeyword);
    for (const declaration of declarationsOf(statement)) {
      for (const local of declaration.names) {
        addTo(this.declarations, local, declaration);
        const name = isDefault ? "default" : local;
        if (isExported && !this.exports.some((one) => one.name === name)) this.exports.push({ name, local });
      }
    }
  }

  #readAddition(statement: TS.Statement): void {
    const add = (name: string): void =>
      addTo(this.declarations, name, { node: statement, statement, names: [name], isAddition: true });
    const owner = ownerAssignedTo(statement);
    if (owner !== undefined && this.declarations.get(owner)?.some(isCallable)) add(owner);
    if (ts.isExportAssignment(statement) && ts.isIdentifier(statement.expression)) {
      const local = statement.expression.text;
      this.exports.push({ name: "default", local });
      if (this.declarations.has(local)) add(local);
    }
    if (!ts.isExportDeclaration(statement) || statement.moduleSpecifier) return;
    for (const listed of (statement.exportClause as TS.NamedExports).elements)
      this.exports.push({ name: listed.name.text, local: (listed.propertyName ?? listed.name).text, listed });
  }

  #usesAt(node: TS.Node): Use[] {
    if (isJsx(node)) return this.#jsxFactories().map((name) => ({ name, node, isGlobal: false }));
    if (!ts.isIdentifier(node) || !isReference(node)) return [];
    const name = node.text;
    if (this.hides(name, node, meaningOf(node))) return [];
    const isLinkInDoc = ts.findAncestor(node, (one) => ts.isJSDocLinkLike(one) || ts.isJSDocNameReference(one));
    // A doc comment's link keeps an import in use, but is no reason to add one.
    if (isLinkInDoc && !this.imports.has(name)) return [];
    const isDeclared = this.#checker!.resolveName(name, this.tree, meaningOf(node), false)?.declarations?.length;
    return [{ name, node, isGlobal: !isDeclared && !this.imports.has(name) && !this.declarations.has(name) }];
  }

  /** The imports that JSX may use without naming them. */
  #jsxFactories(): string[] {
    const pragma = /@jsx\s+([\w$]+)/.exec(this.tree.text.slice(0, this.tree.statements[0]?.getStart()))?.[1];
    return (pragma ? [pragma] : ["React", "h"]).filter((name) => this.imports.has(name));
  }
}
