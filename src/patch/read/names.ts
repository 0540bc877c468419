import { TxError } from "../../base/error.ts";
import { bytesOf, textOf } from "../../text/raw-bytes.ts";
import { badPatch, quoted, type Section, type Surroundings } from "../model.ts";

type Target = Pick<Section, "action" | "from" | "to">;

const C_ESCAPES: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };
const QUOTED_NAME = /^"((?:[^"\\]|\\.)*)"/s;
const BACKUP_SUFFIX = /^(?:~|[._-](?:orig|original|old|bak|new|modified|fixed|patched))$/;
const TIMESTAMP = / \d{4}-\d\d-\d\d \d\d:\d\d:\d\d\S*(?: [+-]\d{4})?$/;
/** How `diff -N` dates a file that does not exist, in any time zone. */
const EPOCH = /\t(?:1970-01-01|1969-12-31) \d\d:\d\d:00(?:\.0+)?(?: [+-]\d{4})?\s*$/;

/** Reverses git's C-style quoting. */
export function unquote(name: string): string {
  const inner = QUOTED_NAME.exec(name)?.[1];
  if (inner === undefined) return name;
  const bytes = bytesOf(inner)
    .toString("latin1")
    .replace(/\\(?:([0-7]{1,3})|(.))/gs, (_, octal?: string, letter?: string) =>
      octal === undefined ? (C_ESCAPES[letter!] ?? letter!) : String.fromCharCode(Number.parseInt(octal, 8)),
    );
  return textOf(Buffer.from(bytes, "latin1"));
}

/** The name on a --- or +++ line; undefined for /dev/null. */
export function headerName(line: string): string | undefined {
  const rest = line.slice("--- ".length).trimStart();
  const name = rest.startsWith('"') ? unquote(rest) : rest.split("\t")[0]!.trimEnd().replace(TIMESTAMP, "");
  return /^(?:[ab]?\/)?dev\/null$/.test(name) ? undefined : name;
}

export function isDatedAbsent(line: string): boolean {
  return EPOCH.test(line);
}

const withoutTop = (name: string): string => name.slice(name.indexOf("/") + 1);

/** Two names for one file, such as a/x and b/x, without their differing top folders. */
export function withoutPrefixes(from: string, to: string): [string, string] {
  const arePrefixed =
    (from.startsWith("a/") && to.startsWith("b/")) ||
    (from !== to && from.includes("/") && to.includes("/") && withoutTop(from) === withoutTop(to));
  return arePrefixed ? [withoutTop(from), withoutTop(to)] : [from, to];
}

/** The two names of a `diff --git` line. Names may hold spaces, so the split is the one that gives the same name twice. */
export function gitLineNames(line: string): [string, string] | undefined {
  const rest = line.slice("diff --git ".length).replace(/\r$/, "");
  const first = QUOTED_NAME.exec(rest)?.[0];
  const middle = Math.floor(rest.length / 2);
  const isTwice = rest[middle] === " " && withoutTop(rest.slice(0, middle)) === withoutTop(rest.slice(middle + 1));
  const firstGap = [' "', " b/", " "].map((gap) => rest.indexOf(gap)).find((at) => at > 0);
  const split = first?.length ?? (isTwice ? middle : firstGap);
  if (split === undefined) return undefined;
  return withoutPrefixes(unquote(rest.slice(0, split)), unquote(rest.slice(split + 1)));
}

function twoFiles(at: number, first: string, second: string): TxError {
  return new TxError(
    "AMBIGUOUS",
    `patch line ${at + 1}: the header could mean ${quoted(first)} or ${quoted(second)}, and both exist`,
    "Name the one file on both lines, as `--- a/path` and `+++ b/path`.",
  );
}

/** A name that stands alone, so that a leading a/ or b/ may be git's prefix or a real folder. */
function loneName(
  name: string,
  at: number,
  isNew: boolean,
  usesPrefixes: boolean | undefined,
  { exists, note }: Surroundings,
): string {
  if (!/^[ab]\//.test(name)) return name;
  const short = withoutTop(name);
  if (usesPrefixes) return short;
  if (!exists(name[0]!)) return short;
  if (usesPrefixes === false) return name;
  if (isNew) {
    if (name.startsWith("a/")) return name;
    note(`b/ in ${name} was taken for git's prefix; write b/${name} for a file in the folder b`);
    return short;
  }
  if (exists(name) && exists(short)) throw twoFiles(at, name, short);
  return exists(name) ? name : short;
}

/** What the --- and +++ lines of a diff with no git header mean. `usesPrefixes` is what the patch's other headers show. */
export function plainTarget(
  old: string | undefined,
  fresh: string | undefined,
  at: number,
  usesPrefixes: boolean | undefined,
  around: Surroundings,
): Target {
  const one = (action: Section["action"], name: string): Target => ({ action, from: name, to: name });
  if (old === "" || fresh === "" || (old ?? fresh) === undefined)
    throw badPatch(at, "this header names no file", "Write `--- a/path` and `+++ b/path`.");
  if (old === undefined) return one("create", loneName(fresh!, at, true, usesPrefixes, around));
  if (fresh === undefined) return one("delete", loneName(old, at, false, usesPrefixes, around));
  if (old === fresh) return one("update", around.exists(old) ? old : loneName(old, at, false, undefined, around));
  if (old === `a/${fresh}` || fresh === `b/${old}`) return one("update", old.length < fresh.length ? old : fresh);
  const stripped = withoutPrefixes(old, fresh);
  const isGitStyle = old.startsWith("a/") && fresh.startsWith("b/");
  const [from, to] = isGitStyle || (!around.exists(old) && !around.exists(fresh)) ? stripped : [old, fresh];
  if (from === to) return one("update", from);
  const [shorter, longer] = from.length < to.length ? [from, to] : [to, from];
  if (longer.startsWith(shorter) && BACKUP_SUFFIX.test(longer.slice(shorter.length))) return one("update", shorter);
  if (around.exists(from) && around.exists(to)) throw twoFiles(at, from, to);
  if (around.exists(to)) return one("update", to);
  if (!isGitStyle && stripped[0] === stripped[1] && around.exists(stripped[0])) throw twoFiles(at, from, stripped[0]);
  around.note(`the header names ${from} and ${to}, which was taken for a move`);
  return { action: "move", from, to };
}
