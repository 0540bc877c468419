import path from "node:path";
import type * as Protocol from "vscode-languageserver-protocol";
import { TxError } from "../../base/error.ts";
import { count, printable, shortList } from "../../base/wording.ts";
import { walkFiles } from "../../stage/find-files.ts";
import { Stage, type TextFile } from "../../stage/stage.ts";
import type { Span, Splice } from "../../text/splice.ts";
import { isInside } from "../../tree/root.ts";
import {
  ambiguousSymbol,
  bestCandidates,
  groupBy,
  placeOf,
  type RenameResult,
  type SymbolRequest,
  wordOffsets,
} from "../symbol-request.ts";
import { languageOf } from "../registry.ts";
import { familyOf } from "./known-servers.ts";
import type { Session } from "./session.ts";
import { assertSeen, operationsOf, stageOperations, toSplices } from "./workspace-edit.ts";

/** Each open file costs a server a parse. Past this many, its own index has to find the rest. */
const MOST_FILES_OPENED = 400;
/** The protocol's number for that severity. */
const ERROR = 1;

type FileEdit = { opened: TextFile; splices: Splice[] };
type Place = Span & { file: string };

interface Found {
  start: number;
  /** The symbol's places in the project, its declaration included. */
  places: Place[];
}

/** The files in the request's language that hold a word. */
function filesHolding(stage: Stage, like: string, word: string): TextFile[] {
  const { root } = stage.project;
  const files = walkFiles(stage.overlay, root)
    .filter((file) => familyOf(file) === familyOf(like))
    .map((file) => path.join(root, file));
  return files.flatMap((file) => {
    const { entry } = stage.overlay.locate(file, false);
    const opened = entry.kind === "file" && !entry.content.isBinary ? stage.open(file) : undefined;
    return opened && wordOffsets(opened.text, word).length > 0 ? [opened] : [];
  });
}

/** The dotted name of each symbol that the file declares under the requested name, by the offset of that name. */
function declarations(
  session: Session,
  { source, name }: SymbolRequest,
  symbols: (Protocol.DocumentSymbol | Protocol.SymbolInformation)[],
): Map<number, string> {
  const positions = session.positions(source.text);
  const offsets = wordOffsets(source.text, name);
  const found = new Map<number, string>();
  const visit = (symbol: (typeof symbols)[number], above: string[]): void => {
    // Servers write "Parser::parse", "(*Parser).Parse", "parse(int)" and "impl Display for Parser".
    const own = symbol.name
      .replace(/^impl\b.*\s(?=[\w:]+(<.*)?$)|(?<=\w)[(<].*[)>]$/g, "")
      .split(/[^\p{ID_Continue}$]+/u)
      .filter(Boolean);
    const names = [...("containerName" in symbol && symbol.containerName ? [symbol.containerName] : above), ...own];
    const { start, end } = positions.span("selectionRange" in symbol ? symbol.selectionRange : symbol.location.range);
    const offset = offsets.find((at) => at >= start && at < end);
    if (own.at(-1) === name && offset !== undefined) found.set(offset, names.join("."));
    for (const child of "children" in symbol ? (symbol.children ?? []) : []) visit(child, names);
  };
  for (const symbol of symbols) visit(symbol, []);
  return found;
}

async function placesAt(stage: Stage, session: Session, file: string, offset: number): Promise<Place[]> {
  const position = session.positions(session.mirror.text(file) ?? "").position(offset);
  const locations = await session.connection.requestWhenIdle<Protocol.Location[] | null>("textDocument/references", {
    textDocument: session.open(file),
    position,
    context: { includeDeclaration: true },
  });
  const byFile = groupBy(
    (locations ?? []).filter(({ uri }) => uri.startsWith("file:")),
    ({ uri }) => session.mirror.fileOf(uri),
  );
  return [...byFile]
    .filter(([other]) => isInside(stage.project.root, other))
    .flatMap(([other, found]) => {
      const positions = session.positions(session.mirror.text(other) ?? "");
      return [
        ...new Map(
          found.map(({ range }) => positions.span(range)).map((span) => [span.start, { file: other, ...span }]),
        ).values(),
      ];
    });
}

/** Opens the files together, so that the server can parse them in parallel, and waits for each. */
async function openAll(session: Session, files: readonly string[]): Promise<void> {
  const opened = files.slice(0, MOST_FILES_OPENED);
  for (const file of opened) session.open(file);
  for (const file of opened) await session.symbols(file);
}

/** Finds the one symbol that a request names. Every file that holds the name is opened first, so the answer does not hang on an index. */
export async function findSymbol(stage: Stage, session: Session, request: SymbolRequest): Promise<Found> {
  const { source, name } = request;
  const holders = filesHolding(stage, source.file, name);
  if (holders.length > MOST_FILES_OPENED)
    stage.note(
      `${holders.length} files hold ${name}; past the first ${MOST_FILES_OPENED}, uses are found only if ${session.connection.name} has indexed them`,
    );
  await openAll(
    session,
    holders.map(({ file }) => file),
  );
  const declared = declarations(session, request, await session.symbols(source.file));
  const candidates = bestCandidates(
    request,
    wordOffsets(source.text, name).map((start) => ({ start, declares: declared.get(start) })),
  );
  if (!session.capabilities.referencesProvider) {
    if (candidates.length > 1) throw ambiguousSymbol(request, candidates);
    return { start: candidates[0]!.start, places: [] };
  }
  const symbols: (Found & { declares: string | undefined })[] = [];
  for (const candidate of candidates) {
    if (
      symbols.some(({ places }) =>
        places.some(
          ({ file, start, end }) => file === source.file && start <= candidate.start && candidate.start < end,
        ),
      )
    )
      continue;
    const places = await placesAt(stage, session, source.file, candidate.start);
    // A word in a comment or a string has no references.
    if (places.length > 0) symbols.push({ ...candidate, places });
  }
  if (symbols.length > 1) throw ambiguousSymbol(request, symbols);
  if (symbols[0]) return symbols[0];
  throw new TxError(
    "NOT_FOUND",
    `${session.connection.name} sees no symbol ${request.dotted} at ${placeOf(stage, source.file, candidates[0]!.start)}`,
    "Name the file that declares it. If the file does not compile, server.diagnostics(path) says why.",
  );
}

export async function renameSymbol(
  stage: Stage,
  session: Session,
  request: SymbolRequest,
  newName: string,
): Promise<RenameResult> {
  const { source, name } = request;
  // Not every server checks. Sigils, primes and hyphens are parts of names in some languages.
  if (
    !/^[^\s\d.,;()[\]{}"`\\][^\s.,;()[\]{}"`\\]*$/.test(newName) ||
    !new RegExp(languageOf(source.file)?.identifier ?? "", "u").test(newName)
  ) {
    throw new TxError(
      "SCRIPT",
      `${JSON.stringify(newName)} cannot replace ${name} as a name`,
      "Give one identifier with no dots.",
    );
  }
  const found = await findSymbol(stage, session, request);
  if (newName === name) return { files: [], count: 0 };
  const position = session.positions(source.text).position(found.start);
  const operations = operationsOf(
    await session.connection.requestWhenIdle("textDocument/rename", {
      textDocument: session.open(source.file),
      position,
      newName,
    }),
  );
  if (operations.length === 0) {
    throw new TxError(
      "NO_MATCH",
      `${session.connection.name} will not rename ${name} at ${placeOf(stage, source.file, found.start)}`,
      "Only symbols that the project itself declares can be renamed.",
    );
  }
  const edits = operations
    .filter((operation) => "textDocument" in operation)
    .map((edit) => ({ edit, file: session.mirror.fileOf(edit.textDocument.uri) }));
  const edited = new Set(edits.map(({ file }) => file));
  const notes: string[] = [];
  // Where files move, or one is edited in several steps, positions no longer address the text that was searched.
  if (edited.size === operations.length) {
    const files = edits.map(({ edit, file }) => {
      assertSeen(stage, session, file);
      const opened = stage.open(file);
      return { opened, splices: toSplices(session, opened.text, edit) };
    });
    const missed = found.places.filter(
      ({ file, start, end }) =>
        session.mirror.text(file)?.slice(start, end) === name &&
        !files.some(
          ({ opened, splices }) =>
            opened.file === file && splices.some((splice) => splice.start < end && start <= splice.end),
        ),
    );
    if (missed.length > 0)
      notes.push(
        `${session.connection.name} did not rename these references: ${shortList(missed.map(({ file, start }) => placeOf(stage, file, start)))}`,
      );
    await assertNoClash(stage, session, request, newName, found, files);
  }
  const result = stageOperations(stage, session, operations);
  const left = filesHolding(stage, source.file, name)
    .filter(({ file }) => !edited.has(file))
    .map(({ path: shown }) => shown);
  if (left.length > 0)
    notes.push(
      `${session.connection.name} left the word ${name} in ${shortList(left)}; check that it means something else there`,
    );
  for (const note of notes) stage.note(note);
  return result;
}

async function errorsNaming(session: Session, file: string, names: readonly string[]): Promise<string[]> {
  const reported = await session.diagnostics(file);
  return reported
    .filter(({ severity = ERROR }) => severity === ERROR)
    .map(({ message }) => (typeof message === "string" ? message : message.value))
    .filter((message) => names.some((name) => wordOffsets(message, name).length > 0));
}

/**
 * Some servers rename onto a name that is taken. A second one, shown the result, gives it away: the symbol gains or loses
 * references, or there is a new error about the name. That is only tried where an edited file already holds the new name.
 */
async function assertNoClash(
  stage: Stage,
  session: Session,
  request: SymbolRequest,
  newName: string,
  found: Found,
  files: FileEdit[],
): Promise<void> {
  const own = files.find(({ opened }) => opened.file === request.source.file);
  const holders = files.map(({ opened }) => opened).filter(({ text }) => wordOffsets(text, newName).length > 0);
  if (!own || !holders[0] || found.places.length === 0) return;
  const trial = new Stage(stage.run);
  for (const [file, entry] of stage.overlay.staged) trial.overlay.put(file, entry);
  for (const { opened, splices } of files) trial.splice(opened, splices);
  const start = own.splices
    .filter(({ end }) => end <= found.start)
    .reduce((offset, splice) => offset + splice.text.length - (splice.end - splice.start), found.start);
  const cause = await session.alongside(trial, async (second) => {
    await openAll(second, [
      ...new Set([...found.places.map(({ file }) => file), ...files.map(({ opened }) => opened.file)]),
    ]);
    for (const { file, path: shown } of holders) {
      const errors = await errorsNaming(second, file, [newName]);
      if (errors.length > 0 && errors.length > (await errorsNaming(session, file, [request.name, newName])).length)
        return `${shown}: ${printable(errors.at(-1)!)}`;
    }
    const { length } = await placesAt(trial, second, own.opened.file, start);
    const taken = placeOf(stage, holders[0]!.file, wordOffsets(holders[0]!.text, newName)[0]!);
    return length === found.places.length
      ? undefined
      : `it would have ${count(length, "reference")} instead of ${found.places.length}; see the ${newName} at ${taken}`;
  });
  if (cause)
    throw new TxError(
      "EXISTS",
      `cannot rename ${request.name} to ${newName}: ${cause}`,
      `Choose another name, or rename the other ${newName} first.`,
    );
}
