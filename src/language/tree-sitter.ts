import type V8 from "node:v8";
import type * as TreeSitter from "web-tree-sitter";
import { disk } from "../base/disk.ts";
import { errorMessage, TxError } from "../base/error.ts";
import { loadPackage } from "../base/packages.ts";
import { byteSize } from "../base/wording.ts";
import { lineBreakOf } from "../text/lines.ts";
import type { Span } from "../text/splice.ts";
import { type Grammar, grammarFile } from "./registry.ts";

/** The copy of web-tree-sitter in dist, whose start-up the build has made synchronous. */
interface Runtime {
  Parser: { new (): TreeSitter.Parser; init(options: object): void };
  Language: { load(bytes: Uint8Array): TreeSitter.Language };
  Query: typeof TreeSitter.Query;
}

/** Node has this global, but its types come only with the DOM's. */
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object, imports: object) => object;
};

/** A syntax tree takes up to a hundred times the memory of its text. */
export const MAX_PARSED_LENGTH = 4 * 1024 * 1024;
/** Recovering from errors can take quadratic time. */
const PARSE_SECONDS = 5;
/** After this much text, optimised code pays for its compiling. */
const WORTH_OPTIMISING = 512 * 1024;
/** V8's filter names the one function that may be optimised. No module has this many. */
const TIER_UP = { none: 1_000_000, all: -1 };

let runtime: Runtime | undefined;
let parsedLength = 0;
const parsers = new Map<string, TreeSitter.Parser>();

/**
 * V8 soon starts optimising a grammar's huge lexer, and the process cannot exit until that is done, which takes
 * longer than parsing a few files. The flag goes back at once, since V8 rejects cached code under other flags.
 */
function withoutOptimising<T>(work: () => T): T {
  if (parsedLength > WORTH_OPTIMISING) return work();
  const v8 = loadPackage<typeof V8>("node:v8");
  v8.setFlagsFromString(`--wasm-tier-up-filter=${TIER_UP.none}`);
  try {
    return work();
  } finally {
    v8.setFlagsFromString(`--wasm-tier-up-filter=${TIER_UP.all}`);
  }
}

function startRuntime(): Runtime {
  const loaded = loadPackage<Runtime>(grammarFile("runtime.cjs"));
  const module = new WebAssembly.Module(disk.readFileSync(grammarFile("runtime.wasm")));
  loaded.Parser.init({
    instantiateWasm(imports: object, receive: (instance: object, module: object) => void): void {
      receive(new WebAssembly.Instance(module, imports), module);
    },
  });
  return loaded;
}

function parserFor({ id, name }: Grammar): TreeSitter.Parser {
  if (parsers.has(id)) return parsers.get(id)!;
  try {
    const { Parser, Language } = (runtime ??= startRuntime());
    parsers.set(id, new Parser().setLanguage(Language.load(disk.readFileSync(grammarFile(`${id}.wasm`)))));
    return parsers.get(id)!;
  } catch (error) {
    // Node reserves about 10 GiB of addresses for each WebAssembly memory, unless it runs with that flag.
    const hint = /memory/i.test(errorMessage(error))
      ? "Raise the limit on virtual memory (ulimit -v), or set NODE_OPTIONS=--disable-wasm-trap-handler, and try again."
      : "Run Node with WebAssembly, which --jitless turns off. If it has that, install txedit again.";
    throw new TxError("IO", `the ${name} parser cannot start: ${errorMessage(error)}`, hint);
  }
}

/** Text of the same length that any parser takes: raw bytes become letters, and lone CR endings LF. */
export function parsable(text: string): string {
  const letters = text.isWellFormed() ? text : text.replace(/\p{Surrogate}/gu, "x");
  return lineBreakOf(letters) === "\r" ? letters.replaceAll("\r", "\n") : letters;
}

function pastLimit(path: string, reason: string): TxError {
  const hint = "Find the place by its text, with tx.grep or tx.find({ from, to }).";
  return new TxError("LIMIT", `${path} ${reason}`, hint);
}

/**
 * The caller deletes the tree. Its offsets are UTF-16 units, as a string's are. `edited` is the tree of a similar text
 * that has been told of the differences. Its unchanged nodes are used again.
 */
export function parseTree(grammar: Grammar, path: string, text: string, edited?: TreeSitter.Tree): TreeSitter.Tree {
  if (text.length > MAX_PARSED_LENGTH)
    throw pastLimit(path, `is over ${byteSize(MAX_PARSED_LENGTH)}, the most that is parsed`);
  const parser = parserFor(grammar);
  const deadline = Date.now() + PARSE_SECONDS * 1000;
  // Several grammars need the last line to be ended.
  const ended = parsable(text) + (text.endsWith("\n") ? "" : "\n");
  parsedLength += text.length;
  const tree = withoutOptimising(() => parser.parse(ended, edited, { progressCallback: () => Date.now() > deadline }));
  if (tree) return tree;
  parser.reset();
  throw pastLimit(path, `took over ${PARSE_SECONDS} s to parse`);
}

/** A node can reach into the line ending that `parseTree` adds. */
export function spanIn({ length }: string, node: TreeSitter.Node): Span {
  return { start: Math.min(node.startIndex, length), end: Math.min(node.endIndex, length) };
}

export function withTree<T>(grammar: Grammar, path: string, text: string, read: (root: TreeSitter.Node) => T): T {
  const tree = parseTree(grammar, path, text);
  try {
    return read(tree.rootNode);
  } finally {
    withoutOptimising(() => tree.delete());
  }
}

const queries = new Map<string, TreeSitter.Query>();

/** Compiled once: for the larger grammars that takes longer than parsing. */
export function compileQuery(grammar: Grammar, source: string): TreeSitter.Query {
  const key = `${grammar.id}\n${source}`;
  if (!queries.has(key)) {
    const language = parserFor(grammar).language!;
    queries.set(key, new runtime!.Query(language, source));
  }
  return queries.get(key)!;
}
