// The sweep after symbols have moved.
import { posix } from "node:path";
import type { TextFile } from "../../../../stage/stage.ts";
import { LineIndex } from "../../../../text/lines.ts";
import { follower, sweep } from "../../../sweep.ts";
import { wordOffsets } from "../../../symbol-request.ts";
import { mayImport } from "../../file-kinds.ts";
import { possibleSpecifiers } from "../../imports/specifiers.ts";
import { companionsOf } from "../companions.ts";
import { stemOf } from "../respell.ts";
import { compilerPath } from "../sources.ts";
import { isInDoc } from "./division.ts";
import type { Unfollowed } from "./importers.ts";
import type { SymbolMove } from "./symbol-move.ts";
import { spanOfDeclaration } from "./transfer.ts";

/** What tells code where its own file is. */
const OWN_PLACE = /(?<!new\s+URL\([^()]*)\bimport\.meta\.(?:url|dirname|filename|main)\b|\b__(?:dir|file)name\b/g;

/** The lines of the moved code that may mean something else in their new file. */
function doubtfulLines({ source, division }: SymbolMove): Set<string> {
  const { opened, declarations, imports } = source.module;
  const lines = new LineIndex(opened.text);
  const ownPlaces = division.declarations
    .map(spanOfDeclaration)
    .flatMap(({ start, end }) =>
      [...opened.text.slice(start, end).matchAll(OWN_PLACE)].map(({ index }) => start + index),
    );
  // A type that a doc comment declares cannot be imported as the others are.
  const docTypes = division.moving
    .filter((use) => isInDoc(use) && !use.isGlobal && !declarations.has(use.name) && !imports.has(use.name))
    .map(({ node }) => node.getStart());
  return new Set([...ownPlaces, ...docTypes].map((offset) => lines.text(lines.position(offset).line).trim()));
}

/** The offset of the first word of each line that passes. */
function linesWhere(text: string, passes: (line: string) => boolean): number[] {
  return [...text.matchAll(/\S.*/g)].filter(([line]) => passes(line.trim())).map(({ index }) => index);
}

/** Where the unfollowed specifiers of a file stand, now that it has been edited. */
function unfollowedIn(move: SymbolMove, { file, text }: TextFile, unfollowed: readonly Unfollowed[]): number[] {
  const before = move.edits.get(compilerPath(file))?.module.opened.text ?? text;
  const starts = unfollowed.filter((one) => one.file === compilerPath(file)).map(({ start }) => start);
  return starts.length > 0 ? starts.flatMap(follower(before, text)) : [];
}

/** Lists the imports that could not follow, and the lines elsewhere that still put a moved name in the old file. */
export function sweepSymbols(move: SymbolMove, unfollowed: readonly Unfollowed[]): void {
  const { stage, source, target, division } = move;
  const stem = posix.basename(stemOf(source.module.file));
  const oldFile = new RegExp(String.raw`(?:/|\b(?=\S+\.[cm]?[jt]sx?\b))${stem.replace(/\W/g, "\\$&")}(?![\w/-])`);
  const companions = companionsOf(stage, source.module.file).filter((file) => file !== target.module.file);
  const doubtful = doubtfulLines(move);
  const namesMoved = (line: string): boolean => [...division.names].some((name) => wordOffsets(line, name).length > 0);
  const find = (opened: TextFile): number[] => {
    const file = compilerPath(opened.file);
    const isLeft = (line: string): boolean => {
      if (file === target.module.file && doubtful.has(line)) return true;
      if (companions.includes(file)) return namesMoved(line);
      const isImport = mayImport(file) && possibleSpecifiers(line).length > 0 && !/^(?:\*|\/\/)/.test(line);
      return oldFile.test(line) && namesMoved(line) && !isImport;
    };
    return [...unfollowedIn(move, opened, unfollowed), ...linesWhere(opened.text, isLeft)];
  };
  const alsoIn = [target.module.file, ...companions, ...unfollowed.map(({ file }) => file)];
  sweep(stage, { word: stem, find, alsoIn });
}
