import { isBlank } from "../../text/likeness.ts";
import { readBinaryHunk } from "../binary.ts";
import { badPatch, quoted, type Section, type Surroundings } from "../model.ts";
import { COMMIT_LINE, looksLikeChange, readHunk, readHunkHeader, SIGNATURE } from "./hunk.ts";
import { assertProse, DRY_RUN_LINE, FENCE, isFileHeader } from "./markers.ts";
import { gitLineNames, headerName, isDatedAbsent, plainTarget, unquote, withoutPrefixes } from "./names.ts";

const GIT_HEADER =
  /^(old mode|new mode|deleted file mode|new file mode|(?:rename|copy) (?:from|to)|(?:dis)?similarity index|index) (.*?)\r?$/s;
const FILE_MODE = /^(?:10[0-7]{4}|120000)$/;

/** Reads git patches and unified diffs, with whatever prose, fences or mail headers stand around them. */
class DiffReader {
  readonly sections: Section[] = [];
  readonly #lines: readonly string[];
  readonly #around: Surroundings;
  readonly #usesPrefixes: boolean | undefined;
  #index = 0;
  #commit = 0;
  /** The section that a hunk would join. */
  #open: Section | undefined;
  /** The code fence that is open, and whether any of the patch has stood in it. */
  #fence: { at: number; holdsPatch: boolean } | undefined;

  constructor(lines: readonly string[], around: Surroundings) {
    this.#lines = lines;
    this.#around = around;
    const pairs = lines.flatMap((line, index) =>
      isFileHeader(lines, index) ? [[headerName(line), headerName(lines[index + 1]!)]] : [],
    );
    const telling = pairs.find(([from, to]) => from !== undefined && to !== undefined);
    this.#usesPrefixes = telling && telling[0]!.startsWith("a/") && telling[1]!.startsWith("b/");
  }

  read(): void {
    const lines = this.#lines;
    const lastGitLine = lines.findLastIndex((line) => line.startsWith("diff --git "));
    let inMessage = false;
    while (this.#index < lines.length) {
      const line = lines[this.#index]!;
      if (line.startsWith("diff --git ")) {
        inMessage = false;
        this.#readGitHeader();
      } else if (COMMIT_LINE.test(line) || DRY_RUN_LINE.test(line)) {
        inMessage = COMMIT_LINE.test(line) && (this.#index < lastGitLine || this.sections.at(-1)?.format === "git");
        this.#open = undefined;
        this.#commit++;
        this.#index++;
      } else if (/^diff --(?:cc|combined) /.test(line))
        throw this.#bad(
          "a merge's combined diff cannot be applied",
          "Make the diff against one parent: git diff COMMIT^ COMMIT.",
        );
      else if (inMessage) this.#index++;
      else if (isFileHeader(lines, this.#index)) this.#readPlainHeader();
      else if (line.startsWith("@@")) this.#readHunk(true);
      else this.#skipProse(line);
    }
    if (this.#fence?.holdsPatch) {
      throw badPatch(
        this.#fence.at,
        "the patch is cut off: this code fence never closes",
        "Send the whole patch again. If it is whole, close the fence.",
      );
    }
  }

  #bad(cause: string, hint: string): Error {
    return badPatch(this.#index, cause, hint);
  }

  #skipProse(line: string): void {
    if (/^Binary files .* differ\s*$/.test(line)) {
      throw this.#bad(
        `${quoted(line)} does not hold the file's bytes`,
        "Use the patch from `txedit show ID --patch` or `git diff --binary`.",
      );
    }
    if (/^(?:\+\+\+|---) (?:[ab]\/|\/dev\/null)/.test(line)) {
      throw this.#bad(
        `${quoted(line)} is half of a file header`,
        "Write `--- a/path` with `+++ b/path` on the next line.",
      );
    }
    if (this.#open && looksLikeChange(line)) {
      throw this.#bad(
        `${quoted(line)} looks like a change but is in no hunk`,
        "Put an @@ line above it, or remove it if it is prose.",
      );
    }
    if (line.startsWith("Only in "))
      this.#around.note(`the patch has no content for ${quoted(line)}; diff -N includes such files`);
    if (line.startsWith("# folder ")) this.#around.note(`a patch cannot carry ${quoted(line)}, so it was left out`);
    this.#trackFence(line.trim());
    assertProse(this.#lines, this.#index++);
  }

  #trackFence(line: string): void {
    const label = line.replace(FENCE, "");
    if (label === line || label.includes("`")) return;
    this.#fence = this.#fence && label === "" ? undefined : { at: this.#index, holdsPatch: false };
  }

  #begin(section: Section): void {
    this.sections.push((this.#open = section));
    if (this.#fence) this.#fence.holdsPatch = true;
    // Some models leave out the first @@.
    const next = this.#lines[this.#index] ?? "";
    const isHunkLine = /^[ +-]/.test(next) && !isBlank(next) && !SIGNATURE.test(next);
    if (isHunkLine && !isFileHeader(this.#lines, this.#index)) this.#readHunk(false);
  }

  #readPlainHeader(): void {
    const at = this.#index;
    const old = this.#lines[at]!;
    const fresh = this.#lines[at + 1]!;
    const target = plainTarget(headerName(old), headerName(fresh), at, this.#usesPrefixes, this.#around);
    if (isDatedAbsent(old) !== isDatedAbsent(fresh) && / [-+]0,0 /.test(this.#lines[at + 2] ?? ""))
      target.action = isDatedAbsent(old) ? "create" : "delete";
    this.#index += 2;
    this.#begin({ format: "unified", at: at + 1, ...target, hunks: [], commit: this.#commit });
  }

  #readGitHeader(): void {
    const at = this.#index++;
    const lines = this.#lines;
    const [from = "", to = ""] = gitLineNames(lines[at]!) ?? [];
    const action = from === to ? "update" : "move";
    const section: Section = { format: "git", at: at + 1, action, from, to, hunks: [], commit: this.#commit };
    for (let field; (field = GIT_HEADER.exec(lines[this.#index] ?? "")); this.#index++)
      this.#readGitField(section, field[1]!, field[2]!);
    if (this.#index < lines.length && isFileHeader(lines, this.#index) && this.#readGitNames(section)) this.#index += 2;
    if (section.from === "" || section.to === "")
      throw badPatch(at, "this header names no file", "Write `diff --git a/path b/path`.");
    if (lines[this.#index]?.trimEnd() === "GIT binary patch")
      ({ binary: section.binary, end: this.#index } = readBinaryHunk(lines, this.#index + 1));
    this.#begin(section);
  }

  /** False when the --- and +++ lines are about another file, and so begin the next section. */
  #readGitNames(section: Section): boolean {
    const old = headerName(this.#lines[this.#index]!);
    const fresh = headerName(this.#lines[this.#index + 1]!);
    if (section.from === "" && old !== undefined && fresh !== undefined)
      [section.from, section.to] = withoutPrefixes(old, fresh);
    const agrees = (name: string | undefined, known: string): boolean =>
      name === undefined || `/${name}`.endsWith(`/${known.trimEnd()}`) || `/${name}`.endsWith(`/${known}`);
    if (old === undefined && section.action === "move") section.from = section.to;
    if (fresh === undefined && section.action === "move") section.to = section.from;
    if (!agrees(old, section.from) || !agrees(fresh, section.to)) {
      if (section.action !== "update" || section.newMode !== section.oldMode) return false;
      throw this.#bad(
        `this header names another file than the diff --git line above it (${quoted(section.to)})`,
        "Name the same file in both.",
      );
    }
    if (old === undefined) section.action = "create";
    else if (fresh === undefined) section.action = "delete";
    return true;
  }

  #readGitField(section: Section, key: string, value: string): void {
    if (key.endsWith("mode")) {
      const mode = this.#mode(value.trim());
      if (key.startsWith("new")) section.newMode = mode;
      else section.oldMode = mode;
      if (key.includes("file")) section.action = key.startsWith("new") ? "create" : "delete";
    } else if (key === "index") {
      const [, oldHash, newHash, mode] = /^([0-9a-f]{7,64})\.\.([0-9a-f]{7,64})(?: (\d+))?\s*$/.exec(value) ?? [];
      Object.assign(section, { oldHash, newHash });
      if (mode !== undefined) section.oldMode = section.newMode = this.#mode(mode);
    } else if (!key.endsWith("index")) {
      section.action = key.startsWith("copy") ? "copy" : "move";
      section[key.endsWith("from") ? "from" : "to"] = unquote(value);
    }
  }

  #mode(mode: string): string {
    if (FILE_MODE.test(mode)) return mode;
    if (mode === "160000")
      throw this.#bad("this section changes a submodule", "Leave it out, and update the submodule with git.");
    throw this.#bad(`${quoted(mode)} is not a git file mode`, "Use 100644, 100755 or 120000.");
  }

  #readHunk(hasHeader: boolean): void {
    if (!this.#open)
      throw this.#bad("this hunk names no file", "Put the lines `--- a/path` and `+++ b/path` above it.");
    const header = hasHeader ? readHunkHeader(this.#lines[this.#index++]!) : {};
    const { hunk, end, lacking } = readHunk(this.#lines, this.#index, header, this.#fence !== undefined, this.#around);
    if (this.#fence) this.#fence.holdsPatch = true;
    if ((lacking.old > 0 || lacking.new > 0) && end > this.#lines.findLastIndex((line) => !isBlank(line))) {
      if (hunk.lines.every(({ sign }) => sign === " "))
        throw badPatch(end - 1, "the patch is cut off inside a hunk", "Send the whole patch again.");
      const others = this.sections.flatMap(({ hunks }) => hunks);
      const isOnlyMiscount = others.length > 0 && others.every(({ miscounted }) => !miscounted);
      this.#open.shortfall = { ...lacking, isOnlyMiscount };
    }
    if (hunk.lines.length > 0) this.#open.hunks.push(hunk);
    this.#index = end;
  }
}

export function readDiff(lines: readonly string[], around: Surroundings): Section[] {
  const reader = new DiffReader(lines, around);
  reader.read();
  return reader.sections;
}
