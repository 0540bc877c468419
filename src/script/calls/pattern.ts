import { printingAsRows } from "./printing.ts";
import type { Stage } from "../../stage/stage.ts";
import { rewrite } from "../../language/pattern/rewrite.ts";
import { findCode } from "../../language/pattern/search.ts";
import type { CodeMatch, CodeOptions, CodePattern, CodeReplacement } from "../../language/pattern/types.ts";
import type { Files } from "../../tree/glob.ts";

export type * from "../../language/pattern/types.ts";

export interface PatternCalls {
  /**
   * Finds code by its syntax, whatever its spacing, in JavaScript, TypeScript, Python, Go, Rust, Java, C, C++, C#,
   * Kotlin, Swift, Ruby, PHP, Lua, Bash and CSS.
   * `$A` stands for one node and `$$$A` for any number. No match gives an empty list; a bad pattern throws.
   *
   * @example tx.findCode("src", "fetch($URL, $$$REST)").map((match) => match.captures.URL)
   */
  findCode(files: Files, pattern: CodePattern, options?: CodeOptions): CodeMatch[];

  /**
   * Replaces every match, nested ones too, and returns how many. Captured lines are indented for their new place.
   * Parentheses, braces or a semicolon are added where the code around a match would otherwise read differently.
   * It stages nothing and throws when there is no match, or the template uses a variable that is not captured.
   *
   * @example tx.rewrite("src", "assert.equal($A, $B)", "expect($A).toBe($B)")
   * @example tx.rewrite("src", "sleep($N)", ({ captures }) => `sleep(${Number(captures.N) * 1000})`)
   */
  rewrite(files: Files, pattern: CodePattern, replacement: CodeReplacement, options?: CodeOptions): number;
}

export function patternCalls(stage: () => Stage): PatternCalls {
  return {
    findCode: (files, pattern, options) => printingAsRows(findCode(stage(), files, pattern, options)),
    rewrite: (files, pattern, replacement, options) => rewrite(stage(), files, pattern, replacement, options),
  };
}
