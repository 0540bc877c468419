import { expect, test } from "vitest";
import { readEditorConfig } from "../../src/stage/declarations.ts";

const matcher = (glob) => readEditorConfig(`[${glob}]\nend_of_line = lf\n`).rules[0].matches;

test.each([
  ["*.js", "a.js .js d/e/a.js", "a.jsx a.js/b"],
  ["a*z", "az a-z", "a/z"],
  ["a**z", "az a/b/z d/a/z", "ba/z"],
  ["src/**.js", "src/a.js src/d/a.js", "d/src/a.js srca.js"],
  ["a**/z", "a/z ab/c/z", "az d/a/z"],
  ["a/**/z", "a/z a/b/c/z", "a/bz az"],
  ["**/d/x", "d/x a/b/d/x", "ad/x"],
  ["/x", "x", "d/x"],
  ["d/", "", "d d/x"],
  ["a?c", "abc a😀c", "ac a/c"],
  ["[a-c]x[!a]", "bxb", "dxb bxa bx/"],
  ["[]a][-z][\\]]", "]-] az]", "bz]"],
  ["a[b/]c", "a[b/]c", "abc a/c"],
  ["[a", "[a", "a"],
  ["{a,{b,c}d,}x", "ax bdx cdx x", "bx {b,c}dx"],
  ["{*.md,d/*.txt}", "a.md d/a.txt", "d/a.md"],
  ["{**/*.md,x}", "a.md d/a.md", "d/x"],
  ["{one}{}", "{one}{}", "one"],
  ["{a,{b}", "{a,{b}", "a"],
  ["{a\\,b,\\}}", "a,b }", "a b"],
  ["v{3..120}", "v3 v57 v120", "v2 v121 v057 v5a"],
  ["{-12..3}", "-12 -1 0 3", "-13 4 -0"],
  ["*{10..12}{1..2}", "9101 122", "103 131"],
  ["{1..99999999999}", "12345678901", "0"],
  ["{a..c}", "{a..c}", "b"],
  ["\\*\\?(a|b)+!", "*?(a|b)+!", "xya"],
])("[%s]", (glob, taken, left) => {
  const names = `${taken} ${left}`.trim().split(" ");
  expect(names.filter(matcher(glob)).join(" ")).toBe(taken);
});

test("many stars and choices against a long name end", () => {
  expect(matcher(`${"*{a,a}".repeat(40)}b`)("a".repeat(200))).toBe(false);
});
