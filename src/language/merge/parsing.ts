import type { Edit, Tree } from "web-tree-sitter";
import { TxError } from "../../base/error.ts";
import { diffLines } from "../../change/line-diff.ts";
import type { Versions } from "../../merge/syntax-merger.ts";
import { LineIndex, splitLines } from "../../text/lines.ts";
import type { Language } from "../registry.ts";
import { parseTree } from "../tree-sitter.ts";
import type { Rules } from "./rules.ts";
import { Syntax } from "./syntax.ts";

/** Ends the work on a file. Its message follows "not merged by syntax: ". */
export class Obstacle extends Error {}

/** The last edit comes first, so that each has its place in the old text. `parseTree` ends every last line. */
function editsBetween(old: string, fresh: string): Edit[] {
  const linesOf = (text: string): string[] => splitLines(text.endsWith("\n") ? text : `${text}\n`, "\n");
  const oldLines = linesOf(old);
  const newLines = linesOf(fresh);
  const index = new LineIndex(oldLines.join(""));
  return diffLines(oldLines, newLines)
    .toReversed()
    .map(({ oldStart, oldCount, newStart, newCount }) => ({
      startIndex: index.start(oldStart + 1),
      oldEndIndex: index.start(oldStart + oldCount + 1),
      newEndIndex: index.start(oldStart + 1) + newLines.slice(newStart, newStart + newCount).join("").length,
      startPosition: { row: oldStart, column: 0 },
      oldEndPosition: { row: oldStart + oldCount, column: 0 },
      newEndPosition: { row: oldStart + newCount, column: 0 },
    }));
}

/** The trees of one file's versions, and the time that is left for them. */
export class Parsing {
  readonly #path: string;
  readonly #language: Language;
  readonly #rules: Rules;
  readonly #trees: Tree[] = [];
  readonly #deadline: number;

  constructor(path: string, language: Language, rules: Rules, seconds: number) {
    this.#path = path;
    this.#language = language;
    this.#rules = rules;
    this.#deadline = Date.now() + seconds * 1000;
  }

  readonly checkTime = (): void => {
    if (Date.now() >= this.#deadline) throw new Obstacle("it took too long, so txedit gave up");
  };

  parse(text: string, edited?: Tree): Syntax {
    this.checkTime();
    const tree = parseTree(this.#language, this.#path, text, edited);
    this.#trees.push(tree);
    return new Syntax({ text, rules: this.#rules }, tree.rootNode);
  }

  /** The sides take over the base's nodes where they have its lines, which saves most of the time. */
  parseVersions(texts: Versions<string>): Versions<Syntax> {
    const base = this.parse(texts.base);
    const parseSide = (text: string): Syntax => {
      if (base.node.hasError) return this.parse(text);
      const edited = base.node.tree.copy();
      this.#trees.push(edited);
      for (const edit of editsBetween(texts.base, text)) edited.edit(edit);
      return this.parse(text, edited);
    };
    return { base, ours: parseSide(texts.ours), theirs: parseSide(texts.theirs) };
  }

  /** Frees the trees afterwards. A limit, or a parser that cannot start, is an obstacle and fails no command. */
  run<T>(work: () => T): T | { obstacle: string } {
    try {
      return work();
    } catch (error) {
      if (error instanceof Obstacle || error instanceof TxError) return { obstacle: error.message };
      if (error instanceof RangeError) return { obstacle: "it is nested too deeply" };
      throw error;
    } finally {
      for (const tree of this.#trees) tree.delete();
    }
  }
}
