import { wordOffsets } from "../../symbol-request.ts";
import { type Analysis, type CompilerSymbol, type Node, nodeAt } from "./analysis.ts";
import * as roles from "./syntax-roles.ts";

const NAMING_BY_STRING = [
  "ElementAccessExpression",
  "LiteralType",
  "ComputedPropertyName",
  "CallExpression",
  "BinaryExpression",
] as const;
const LITERAL_KEYS = ["PropertyAssignment", "JsxAttribute"] as const;

/** One side of one place where the name is written. */
export interface Site {
  readonly file: string;
  readonly start: number;
  readonly side: roles.Side;
  readonly node: Node;
  readonly analysis: Analysis;
  readonly links: Set<Site>;
  /** A file outside the project that declares what this site means. */
  declaredOutside?: string;
  /** The compiler found no meaning for it, as with a property of an untyped value, or a string. */
  unresolved?: boolean;
}

/**
 * Every place where one name is written, linked to what it means. Sites are keyed by position, so links found in
 * different programs join up. The compilers' own searches lose the trail at `require` and between projects.
 */
export class NameGraph {
  readonly #name: string;
  readonly #sites = new Map<string, Site>();
  readonly #analyses: readonly Analysis[];
  readonly #searched = new Set<Site>();
  readonly #mayTie: (a: Site, b: Site) => boolean;

  /**
   * `files` gives the text of each file that holds the name, and the program that compiles it.
   * A tie joins two symbols that share a name by convention, as in `exports.a = a`; `mayTie` can veto one.
   */
  constructor(
    name: string,
    files: ReadonlyMap<string, { text: string; analysis: Analysis }>,
    mayTie: (a: Site, b: Site) => boolean = () => true,
  ) {
    this.#name = name;
    this.#mayTie = mayTie;
    this.#analyses = [...new Set([...files.values()].map(({ analysis }) => analysis))];
    const written = [...files].flatMap(([file, { text, analysis }]) => {
      const tree = analysis.tree(file);
      return tree
        ? wordOffsets(text, name).flatMap((offset) => this.#siteOf(analysis, nodeAt(tree, offset), "right") ?? [])
        : [];
    });
    for (const site of new Set(written)) this.#resolve(site);
    for (const site of new Set(written)) this.#linkDocTags(site, files.get(site.file)!.text);
  }

  get sites(): Site[] {
    return [...this.#sites.values()];
  }

  /** All the sites that must share a name with `first`. */
  connected(first: Site): Set<Site> {
    const found = new Set([first]);
    for (const site of found) {
      if (!this.#searched.has(site) && roles.declaresMember(site.analysis, site.node)) this.#linkRelated(site);
      for (const other of site.links) found.add(other);
    }
    return found;
  }

  /** The places that reach these sites' symbol under another name, as after `import { a as b }`. */
  aliases(sites: readonly Site[]): { file: string; start: number; end: number }[] {
    const declared = sites.filter(
      ({ analysis, node }) =>
        node.parent.name === node &&
        roles.isLexical(analysis, node, "right") &&
        !roles.shorthandSeparator(analysis, node),
    );
    return this.#analyses.flatMap((analysis) =>
      declared.flatMap(({ file, start }) => {
        const tree = analysis.tree(file);
        const found = tree ? analysis.related(nodeAt(tree, start)) : [];
        return found
          .filter((node) => typeof node !== "string")
          .filter((node) => analysis.is(node, "Identifier") && ![this.#name, "default"].includes(node.text!))
          .map((node) => ({
            file: node.getSourceFile().fileName,
            start: roles.nameStart(analysis, node),
            end: node.end,
          }));
      }),
    );
  }

  #siteOf(analysis: Analysis, node: Node | undefined, side: roles.Side): Site | undefined {
    if (
      node?.text !== this.#name ||
      !(analysis.is(node, "Identifier", "PrivateIdentifier") || roles.isString(analysis, node))
    )
      return undefined;
    if (node.parent.moduleSpecifier === node || roles.isRequireCall(analysis, node.parent)) return undefined;
    const file = node.getSourceFile().fileName;
    const start = roles.nameStart(analysis, node);
    const key = `${side}:${start}:${file}`;
    if (!this.#sites.has(key)) this.#sites.set(key, { file, start, side, node, analysis, links: new Set() });
    return this.#sites.get(key);
  }

  #link(a: Site, b: Site | undefined): void {
    if (!b) return;
    a.links.add(b);
    b.links.add(a);
  }

  #tie(a: Site, b: Site | undefined): void {
    if (b && this.#mayTie(a, b)) this.#link(a, b);
  }

  #declarationSites({ analysis }: Site, declarations: readonly (Node | string)[]): Site[] {
    return declarations.flatMap((declaration) => {
      const name = typeof declaration === "string" ? undefined : roles.declaredName(analysis, declaration);
      return (name && this.#siteOf(analysis, name, roles.declaredSide(analysis, name))) ?? [];
    });
  }

  #linkTo(site: Site, symbol: CompilerSymbol | undefined): void {
    const declarations = site.analysis.declarations(symbol);
    site.unresolved = declarations.length === 0 && site.unresolved !== false;
    site.declaredOutside ??= declarations.find((declaration) => typeof declaration === "string");
    for (const declared of this.#declarationSites(site, declarations)) this.#link(site, declared);
  }

  #propertyOf({ analysis: { checker } }: Site, type: object | undefined): CompilerSymbol | undefined {
    return type && checker.getPropertyOfType(checker.getApparentType(checker.getNonNullableType(type)), this.#name);
  }

  #resolve(site: Site): void {
    const { analysis, node } = site;
    const { checker } = analysis;
    if (roles.shorthandSeparator(analysis, node))
      return this.#resolveShorthand(this.#siteOf(analysis, node, "left")!, site);
    const { parent } = node;
    const picked = roles.pickedFrom(analysis, node);
    const owner =
      picked ?? (analysis.is(parent, "BindingElement") && parent.propertyName === node ? parent.parent : undefined);
    const symbol =
      (owner && this.#propertyOf(site, checker.getTypeAtLocation(owner))) ?? checker.getSymbolAtLocation(node);
    // The compiler gives a plain string the symbol of its type, or of a module, and neither is a name.
    const isName =
      picked || parent.name === node || parent.propertyName === node || analysis.is(parent, ...NAMING_BY_STRING);
    const isData = roles.isString(analysis, node) && !isName;
    this.#linkTo(site, isData ? undefined : symbol);
    this.#tie(site, this.#siteOf(analysis, roles.passedOnAs(analysis, node), "right"));
    const importsWhole =
      analysis.is(parent, "ImportClause", "ImportEqualsDeclaration") ||
      roles.isRequireCall(analysis, parent.initializer);
    if (importsWhole && parent.name === node) {
      for (const declared of this.#declarationSites(site, analysis.declarations(this.#aliased(site, symbol))))
        this.#tie(site, declared);
    }
  }

  /** The compilers tie neither `@param options.key`, nor the tags of a function expression, to their parameter. */
  #linkDocTags(parameter: Site, text: string): void {
    for (const start of roles.documentedAt(parameter.analysis, parameter.node, text)) {
      const key = `right:${start}:${parameter.file}`;
      // A tag that the parser folded into another has no node, so the parameter's own stands in.
      if (!this.#sites.has(key)) this.#sites.set(key, { ...parameter, start, links: new Set() });
      this.#link(parameter, this.#sites.get(key));
    }
  }

  #aliased({ analysis }: Site, symbol: CompilerSymbol | undefined): CompilerSymbol | undefined {
    return symbol && symbol.flags & analysis.flags.Alias
      ? analysis.checker.getImmediateAliasedSymbol(symbol)
      : undefined;
  }

  #resolveShorthand(left: Site, right: Site): void {
    const { analysis, node } = right;
    const { checker } = analysis;
    const { parent } = node;
    const own = checker.getSymbolAtLocation(node);
    let passesNameOn: boolean;
    if (analysis.is(parent, "ShorthandPropertyAssignment")) {
      this.#linkTo(right, checker.getShorthandAssignmentValueSymbol(parent));
      this.#linkTo(left, this.#propertyOf(left, checker.getContextualType(parent.parent)));
      left.unresolved = false;
      passesNameOn = roles.isExportedProperty(analysis, parent);
    } else if (analysis.is(parent, "BindingElement")) {
      this.#linkTo(right, own);
      this.#linkTo(left, this.#propertyOf(left, checker.getTypeAtLocation(parent.parent)));
      passesNameOn = roles.isRequireCall(analysis, parent.parent.parent.initializer);
    } else {
      const exportsLocal = analysis.is(parent, "ExportSpecifier") && !parent.parent.parent.moduleSpecifier;
      this.#linkTo(right, own);
      this.#linkTo(left, exportsLocal ? checker.getExportSpecifierLocalTargetSymbol(parent) : this.#aliased(left, own));
      passesNameOn = true;
    }
    // A name from another package, or from nowhere, keeps its left side: `import { a as b }`.
    const comesFromProject =
      analysis.is(parent, "ShorthandPropertyAssignment") || (left.links.size > 0 && left.declaredOutside === undefined);
    if (passesNameOn && comesFromProject) this.#tie(left, right);
  }

  #linkRelated(site: Site): void {
    this.#searched.add(site);
    // The search from a base member finds all that inherit it, so a thousand implementers cost one search.
    const inherited = roles
      .baseTypesOf(site.analysis, site.node.parent)
      .flatMap((base) => this.#propertyOf(site, site.analysis.checker.getTypeAtLocation(base)) ?? []);
    for (const member of inherited) this.#linkTo(site, member);
    const bases = inherited.flatMap((member) => this.#declarationSites(site, site.analysis.declarations(member)));
    if (bases.some(({ analysis, node }) => roles.declaresMember(analysis, node))) return;
    for (const analysis of this.#analyses) {
      const tree = analysis.tree(site.file);
      for (const found of tree ? analysis.related(nodeAt(tree, site.start)) : []) {
        if (typeof found === "string") {
          site.declaredOutside ??= found;
          continue;
        }
        const other = this.#siteOf(analysis, found, "right");
        if (!other) continue;
        // `{ a }` in a constructor is a use of the parameter `private a`, and not of the property.
        const isShorthand = roles.shorthandSeparator(analysis, found) !== undefined;
        if (isShorthand && other.links.has(site)) continue;
        const key = isShorthand ? this.#siteOf(analysis, found, "left")! : other;
        this.#link(site, key);
        // A literal's key leads back to this same declaration, so searching from each would only repeat the work.
        const isLiteralKey = analysis.is(found.parent, ...LITERAL_KEYS);
        if (isLiteralKey && !site.analysis.is(site.node.parent, ...LITERAL_KEYS)) this.#searched.add(key);
      }
    }
  }
}
