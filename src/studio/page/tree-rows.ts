import type { ComparedFile } from "../../workspace/history/comparison.ts";

export interface TreeRow {
  /** A folder's ends in a slash. */
  path: string;
  name: string;
  depth: number;
  /** The changed files at or below this row. */
  changed: ComparedFile[];
  isFolder: boolean;
  isOpen: boolean;
}

interface Folder {
  folders: Map<string, Folder>;
  files: string[];
  changed: ComparedFile[];
}

const newFolder = (): Folder => ({ folders: new Map(), files: [], changed: [] });
const NUMBER_WIDTH = 12;

/** Whatever the case, and with file2 before file10. Intl.Collator does the same, but is slow to start. */
function sortedByName<Item>(items: Iterable<Item>, nameOf: (item: Item) => string): Item[] {
  const padded = (digits: string): string => digits.padStart(NUMBER_WIDTH, "0");
  const keyed = [...items].map((item) => ({ item, key: nameOf(item).toLowerCase().replace(/\d+/g, padded) }));
  return keyed.sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key)).map(({ item }) => item);
}

/** The rows that are in sight, folders first. A folder that holds only one folder shares its row. */
export function treeRows(
  changed: readonly ComparedFile[],
  unchanged: readonly string[],
  isOpen: (path: string, holdsChanges: boolean) => boolean,
): TreeRow[] {
  const byPath = new Map(changed.map((file) => [file.path, file]));
  const root = newFolder();
  for (const path of new Set([...byPath.keys(), ...unchanged])) {
    const names = path.split("/");
    const file = byPath.get(path);
    let folder = root;
    for (const name of names.slice(0, -1)) {
      folder = folder.folders.get(name) ?? folder.folders.set(name, newFolder()).get(name)!;
      if (file) folder.changed.push(file);
    }
    folder.files.push(names.at(-1)!);
  }
  const rows: TreeRow[] = [];
  const list = ({ folders, files }: Folder, prefix: string, depth: number): void => {
    for (let [name, folder] of sortedByName(folders, ([key]) => key)) {
      while (folder.files.length === 0 && folder.folders.size === 1) {
        const [innerName, inner] = [...folder.folders][0]!;
        name += `/${innerName}`;
        folder = inner;
      }
      const path = `${prefix}${name}/`;
      const showsContents = isOpen(path, folder.changed.length > 0);
      rows.push({ path, name, depth, changed: folder.changed, isFolder: true, isOpen: showsContents });
      if (showsContents) list(folder, path, depth + 1);
    }
    for (const name of sortedByName(files, String)) {
      const file = byPath.get(prefix + name);
      rows.push({ path: prefix + name, name, depth, changed: file ? [file] : [], isFolder: false, isOpen: false });
    }
  };
  list(root, "", 0);
  return rows;
}

/** Changed files in the order that the tree shows them. */
export function inTreeOrder(files: readonly ComparedFile[]): ComparedFile[] {
  return treeRows(files, [], () => true).flatMap(({ isFolder, changed }) => (isFolder ? [] : changed));
}
