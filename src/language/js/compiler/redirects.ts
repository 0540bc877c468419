import { posix } from "node:path";
import { isSource } from "../file-kinds.ts";
import { isRelative, possibleSpecifiers } from "../imports/specifiers.ts";
import { forwarder, sourcesByOutput } from "./built-outputs.ts";
import type { Layout } from "./layout.ts";
import type { AliasedImport, VirtualFiles } from "./native.ts";
import { absolutePaths } from "./options.ts";
import { Resolver } from "./resolver.ts";
import { compilerPath, isInstalled, jsonAt, textAt } from "./sources.ts";

/** Each package as installed. Real links are repeated, since the compiler sees no staged file through one. */
function packageLinks({ packages, overlay, root }: Layout): Map<string, string> {
  const links = new Map<string, string>();
  const add = (holder: string, name: string): void => {
    const link = `${holder}/node_modules/${name}`;
    const folder = packages.get(name);
    if (folder === undefined || folder === root) return;
    const { file, entry } = overlay.locate(link);
    if (entry.kind === "absent" ? holder === root : compilerPath(file) === folder) links.set(link, folder);
  };
  for (const [name, folder] of packages) {
    const { dependencies, devDependencies, peerDependencies } = jsonAt(overlay, `${folder}/package.json`);
    add(root, name);
    for (const used of Object.keys(Object.assign({}, dependencies, devDependencies, peerDependencies)))
      add(folder, used);
  }
  return links;
}

/** A program has one `paths` table, but takes in projects with their own, whose aliases are resolved here. */
function aliasedImports(layout: Layout): AliasedImport[] {
  const tables = layout.groups.map(({ config }) => JSON.stringify(absolutePaths(config)));
  if (new Set(tables).size < 2) return [];
  const resolver = new Resolver(layout);
  const imports = new Map<string, AliasedImport>();
  for (const file of layout.groups.filter((_, index) => tables[index] !== "{}").flatMap(({ files }) => files)) {
    for (const { text } of possibleSpecifiers(textAt(layout.overlay, file) ?? "")) {
      const found = isRelative(text) ? undefined : resolver.resolve(text, file);
      if (!found?.alias?.isFromConfig || !isSource(found.file) || isInstalled(layout.root, found.file)) continue;
      imports.set(`${posix.dirname(file)}\0${text}`, {
        specifier: text,
        folder: posix.dirname(file),
        file: found.file,
      });
    }
  }
  return [...imports.values()];
}

/**
 * One project imports another through its build output, which may be stale or missing. So each declaration
 * file of a build is shown to the compiler as a re-export of its source.
 */
export function sourceRedirects(layout: Layout): VirtualFiles {
  if (layout.groups.length < 2 && layout.packages.size < 2) return { files: new Map(), links: new Map(), imports: [] };
  const files = new Map(
    [...sourcesByOutput(layout)].map(([output, source]) => [output, forwarder(layout, output, source)]),
  );
  return { files, links: packageLinks(layout), imports: aliasedImports(layout) };
}
