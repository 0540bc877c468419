import path from "node:path";
import type * as Protocol from "vscode-languageserver-protocol";
import { groupBy } from "../../base/collections.ts";
import { TxError } from "../../base/error.ts";
import { count, printable } from "../../base/wording.ts";
import { walkFiles } from "../../stage/find-files.ts";
import { Stage, type TextFile } from "../../stage/stage.ts";
import type { Splice } from "../../text/splice.ts";
import { isInside } from "../../tree/root.ts";
import { assertUnambiguous, type Candidate } from "../symbol-name.ts";
import {
  assertNewName,
  nameTaken,
  type Place,
  placesMeant,
  placeOf,
  type RenameResult,
  type SymbolRequest,
  wordOffsets,
} from "../symbol-request.ts";
import { languageOf } from "../registry.ts";
import { sweepRename } from "../sweep.ts";
import { isError, messageOf } from "./habits.ts";
import { familyOf } from "./known-servers.ts";
import { assertWholeRename, noteLoadFailure } from "./load-failure.ts";
import type { Session } from "./session.ts";
import { assertSeen, operationsOf, stageOperations, toSplices } from "./workspace-edit.ts";

/** Each open file costs a server a parse. Past this many, its own index has to find the rest. */
export const MOST_FILES_OPENED = 400;
/** Not every server checks a new name. Sigils, primes and hyphens are parts of names in some languages. */
const ANY_IDENTIFIER = /^[^\s\d.,;()[\]{}"`\\][^\s.,;()[\]{}"`\\]*$/;

type FileEdit = { opened: TextFile; splices: Splice[] };
type Rename = { name: string; newName: string; file: string; found: Found; files: FileEdit[] };

interface Found extends Candidate {
  /** The symbol's places in the project, its declaration included. */
  places: Place[];
}

/** The files in the request's language that hold a word. */
function filesHolding(stage: Stage, like: string, word: string): TextFile[] {
  const { root } = stage.project;
  const family = familyOf(like);
  const files = walkFiles(stage.overlay, root).filter((file) => familyOf(file) === family);
  return files.flatMap((relative) => {
    const { file, entry } = stage.overlay.locate(path.join(root, relative), false);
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
    // Servers write "Parser::parse", "(*Parser[T]).Parse", "parse(int)" and "impl Display for Parser".
    const own = symbol.name
      .replace(/(?<=\p{ID_Continue})\[.*\]/u, "")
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
  const position = session.positions(session.copy.text(file) ?? "").position(offset);
  const locations = await session.connection.requestWhenIdle<Protocol.Location[] | null>("textDocument/references", {
    textDocument: session.open(file),
    position,
    context: { includeDeclaration: true },
  });
  const inFiles = (locations ?? []).filter(({ uri }) => uri.startsWith("file:"));
  return [...groupBy(inFiles, ({ uri }) => session.copy.fileOf(uri))].flatMap(([other, found]) => {
    if (!isInside(stage.project.root, other)) return [];
    const positions = session.positions(session.copy.text(other) ?? "");
    const places = found.map(({ range }) => ({ file: other, ...positions.span(range) }));
    return [...new Map(places.map((place) => [place.start, place])).values()];
  });
}

/** Opens the files together, so that the server can parse them in parallel, and waits for each. */
async function openAll(session: Session, files: readonly string[]): Promise<void> {
  const opened = files.slice(0, MOST_FILES_OPENED);
  for (const file of opened) session.open(file);
  for (const file of opened) await session.symbols(file);
}

/** The one symbol that a request names. The files that hold the name are opened first, as an index may lack them. */
export async function findSymbol(stage: Stage, session: Session, request: SymbolRequest): Promise<Found> {
  const { source, name } = request;
  const holders = filesHolding(stage, source.file, name).map(({ file }) => file);
  if (holders.length > MOST_FILES_OPENED)
    stage.note(
      `${holders.length} files hold ${name}; past the first ${MOST_FILES_OPENED}, uses are found only if ${session.connection.name} has indexed them`,
    );
  await openAll(session, holders);
  const declared = declarations(session, request, await session.symbols(source.file));
  const words = wordOffsets(source.text, name).map((start) => ({
    start,
    end: start + name.length,
    declares: declared.get(start),
  }));
  const candidates = placesMeant(request, words);
  const canTellApart = Boolean(session.capabilities.referencesProvider);
  const symbols: Found[] = [];
  for (const candidate of candidates) {
    const isHere = ({ file, start, end }: Place): boolean =>
      file === source.file && start <= candidate.start && candidate.start < end;
    if (symbols.some(({ places }) => places.some(isHere))) continue;
    const places = canTellApart ? await placesAt(stage, session, source.file, candidate.start) : [];
    // A word in a comment or a string has no references.
    if (places.length > 0 || !canTellApart) symbols.push({ ...candidate, places });
  }
  assertUnambiguous(request, symbols);
  noteLoadFailure(stage, session, holders);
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
  const server = session.connection.name;
  const identifier = new RegExp(languageOf(source.file)?.identifier ?? "", "u");
  const isValid = (): boolean => ANY_IDENTIFIER.test(newName) && identifier.test(newName);
  assertNewName(request, newName, isValid, "Give one identifier with no dots.");
  const found = await findSymbol(stage, session, request);
  if (newName === name) return { files: [], count: 0 };
  const position = session.positions(source.text).position(found.start);
  const asked = { textDocument: session.open(source.file), position, newName };
  const operations = operationsOf(await session.connection.requestWhenIdle("textDocument/rename", asked));
  if (operations.length === 0) {
    const hint = "Only symbols that the project itself declares can be renamed.";
    throw new TxError(
      "NO_MATCH",
      `${server} will not rename ${name} at ${placeOf(stage, source.file, found.start)}`,
      hint,
    );
  }
  const edits = operations.filter((operation) => "textDocument" in operation);
  const edited = new Map(edits.map((edit) => [session.copy.fileOf(edit.textDocument.uri), edit]));
  // Where files move, or one is edited in several steps, positions no longer address the text that was searched.
  if (edited.size === operations.length) {
    const files = [...edited].map(([file, edit]) => {
      assertSeen(stage, session, file);
      const opened = stage.open(file);
      return { opened, splices: toSplices(session, opened.text, edit) };
    });
    const clash = await findClash(stage, session, { name, newName, file: source.file, found, files });
    if (clash) throw nameTaken(name, newName, clash);
  }
  return stage.overlay.atomically(() => {
    const renamed = stageOperations(stage, session, operations);
    assertWholeRename(session, filesHolding(stage, source.file, name), name, newName);
    return sweepRename(stage, { ...request, newName }, renamed);
  });
}

async function errorsNaming(session: Session, file: string, names: readonly string[]): Promise<string[]> {
  const reported = await session.diagnostics(file);
  return reported
    .filter(isError)
    .map(messageOf)
    .filter((message) => names.some((name) => wordOffsets(message, name).length > 0));
}

/**
 * Some servers rename onto a name that is taken. A second one, shown the result, gives it away: the symbol's
 * references change, or there is a new error about the name. It is only tried where an edited file holds the new name.
 */
async function findClash(stage: Stage, session: Session, rename: Rename): Promise<string | undefined> {
  const { name, newName, found, files } = rename;
  const own = files.find(({ opened }) => opened.file === rename.file);
  const holders = files.map(({ opened }) => opened).filter(({ text }) => wordOffsets(text, newName).length > 0);
  if (!own || !holders[0] || found.places.length === 0) return undefined;
  const trial = new Stage(stage.run);
  for (const [file, entry] of stage.overlay.staged) trial.overlay.put(file, entry);
  for (const { opened, splices } of files) trial.splice(opened, splices);
  const start = own.splices
    .filter(({ end }) => end <= found.start)
    .reduce((offset, splice) => offset + splice.text.length - (splice.end - splice.start), found.start);
  return session.alongside(trial, async (second) => {
    const involved = [...found.places, ...files.map(({ opened }) => opened)].map(({ file }) => file);
    await openAll(second, [...new Set(involved)]);
    for (const { file, path: shown } of holders) {
      const errors = await errorsNaming(second, file, [newName]);
      if (errors.length > 0 && errors.length > (await errorsNaming(session, file, [name, newName])).length)
        return `${shown}: ${printable(errors.at(-1)!)}`;
    }
    const { length } = await placesAt(trial, second, own.opened.file, start);
    if (length === found.places.length) return undefined;
    const taken = placeOf(stage, holders[0]!.file, wordOffsets(holders[0]!.text, newName)[0]!);
    return `it would have ${count(length, "reference")} instead of ${found.places.length}; see the ${newName} at ${taken}`;
  });
}
