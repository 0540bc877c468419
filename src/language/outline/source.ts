import type { Node, Tree } from "web-tree-sitter";
import { TxError } from "../../base/error.ts";
import { LineIndex } from "../../text/lines.ts";
import { allLanguages, type Grammar, languageOf } from "../registry.ts";
import { parseTree } from "../tree-sitter.ts";

/** A parsed file. Its nodes are valid until the next call of `parseSource`. */
export interface Source {
  readonly grammar: Grammar;
  readonly text: string;
  readonly lines: LineIndex;
  readonly root: Node;
}

/** Scripts ask about one file many times in a row, so the newest tree is kept. */
let newest: { source: Source; tree: Tree } | undefined;

export function parseSource(path: string, text: string): Source {
  const grammar = languageOf(path, text);
  if (!grammar?.hasGrammar) {
    const names = allLanguages().flatMap((known) => (known.hasGrammar ? known.name : []));
    throw new TxError(
      "NOT_FOUND",
      `txedit has no grammar for ${path}, so it cannot see its structure`,
      `Find the place by its text, with tx.grep or tx.find({ from, to }). There are grammars for ${names.join(", ")}.`,
    );
  }
  if (newest?.source.grammar !== grammar || newest.source.text !== text) {
    const tree = parseTree(grammar, path, text);
    newest?.tree.delete();
    newest = { tree, source: { grammar, text, lines: new LineIndex(text), root: tree.rootNode } };
  }
  return newest.source;
}
