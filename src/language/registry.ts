import { disk } from "../base/disk.ts";
import { packageFile } from "../base/packages.ts";

/** One folder of grammars/, as the build leaves it in dist/grammars/index.json. docs/syntax.md explains each key. */
export interface Grammar {
  readonly id: string;
  readonly name: string;
  readonly extensions: readonly string[];
  readonly fileNames?: readonly string[];
  readonly interpreters?: readonly string[];
  readonly checker?: "oxc" | "python";
  readonly confirm?: readonly [string, ...string[]];
  readonly blindSpots?: readonly string[];
  readonly brackets?: "c" | "css" | "interpolated";
  readonly wrappers?: readonly string[];
  readonly leading?: readonly string[];
  readonly trailing?: readonly string[];
  readonly plainNames?: boolean;
}

/** As much of a file as may hold its #! line. */
export const SHEBANG_LENGTH = 256;

let index: readonly Grammar[] | undefined;

export function grammarFile(name: string): string {
  return packageFile("dist", "grammars", name);
}

export function allGrammars(): readonly Grammar[] {
  return (index ??= JSON.parse(disk.readFileSync(grammarFile("index.json"), "utf8")) as Grammar[]);
}

export function fileNameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** Lower case, with its dot; empty for "Makefile" and ".bashrc". */
export function extensionOf(path: string): string {
  return /(?<=[^/])\.[^./]+$/.exec(path)?.[0].toLowerCase() ?? "";
}

/** "#!/usr/bin/env -S python3.12 -u" gives "python". */
function interpreterOf(head: string): string | undefined {
  const words = /^#!(?!\[)(.*)/.exec(head)?.[1]!.trim().split(/\s+/).map(fileNameOf) ?? [];
  const program = words.find((word) => word !== "env" && !word.startsWith("-") && !word.includes("="));
  return program === "uv" ? "python" : program?.replace(/[\d.]+$/, "");
}

/** The grammar for a file, by its name or else by the #! line in `head`. */
export function grammarFor(path: string, head: string): Grammar | undefined {
  const extension = extensionOf(path);
  const interpreter = interpreterOf(head.slice(0, SHEBANG_LENGTH));
  const named = allGrammars().find(
    (grammar) => grammar.extensions.includes(extension) || grammar.fileNames?.includes(fileNameOf(path)),
  );
  // ".ts" is also the extension of Qt's XML translations, and ".sh" is used for scripts of every shell.
  if (extension === ".ts" && head.startsWith("<?xml")) return undefined;
  if (interpreter === undefined || !["", ".sh"].includes(extension)) return named;
  return allGrammars().find((grammar) => grammar.interpreters?.includes(interpreter));
}
