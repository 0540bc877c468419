// Tells code from comments, strings, data and prose, in any language.
import type { Node } from "web-tree-sitter";
import { TxError } from "../base/error.ts";
import { parseSource } from "./outline/source.ts";
import { languageOf } from "./registry.ts";

/** What a piece of text stands in. */
export type Surrounding = "code" | "string" | "comment" | "data" | "doc";

const DOCUMENT = /\.(?:md|markdown|txt|rst|adoc)$|(?:^|\/)(?:README|CHANGELOG|CHANGES|NEWS|TODO)$/i;
/** These are read by programs, whatever their extension says. */
const LIKE_A_DOCUMENT = /(?:^|\/)(?:CMakeLists|requirements[\w.-]*|constraints)\.txt$/i;
/** The grammars agree on these words in the names of their node types. */
const STRING_NODE = /string|heredoc|nowdoc|_str_text$/;
const IMPORT_NODE = /^(?:import_(?:spec|statement)|preproc_include)$/;

function surroundingOf(node: Node | null): Surrounding {
  if (node?.type.includes("comment")) return "comment";
  if (!node || !STRING_NODE.test(node.type)) return "code";
  const namesModule = [node.parent, node.parent?.parent].some((above) => IMPORT_NODE.test(above?.type ?? ""));
  return namesModule ? "code" : "string";
}

/** What stands around each offset. Where no grammar can tell, it counts as code, which is never changed as text. */
export function surroundingsAt(
  { path, text }: { path: string; text: string },
  offsets: readonly number[],
): Surrounding[] {
  const all = (surrounding: Surrounding): Surrounding[] => offsets.map(() => surrounding);
  if (DOCUMENT.test(path) && !LIKE_A_DOCUMENT.test(path)) return all("doc");
  const language = languageOf(path, text);
  if (language?.holdsNoCode) return all("data");
  if (!language?.hasGrammar) return all("code");
  try {
    const { root } = parseSource(path, text);
    return offsets.map((offset) => surroundingOf(root.namedDescendantForIndex(offset, offset + 1)));
  } catch (error) {
    if (error instanceof TxError) return all("code");
    throw error;
  }
}
