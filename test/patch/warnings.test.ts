import { expect, test } from "vitest";
import { notesOf } from "../../src/base/finding.ts";
import { checkSuspiciousText } from "../../src/checks/suspicious-text.ts";
import { stageOn } from "../support/stage.ts";

async function warnings(before, after) {
  const stage = stageOn({ f: before });
  stage.write("f", after);
  return notesOf(await checkSuspiciousText(stage.overlay.changeset()));
}
const BODY = "start();\none();\ntwo();\n";

test.each([
  "// ... rest unchanged",
  "# ... existing code ...",
  "/* rest of the function */",
  "<!-- ... -->",
  "{/* other methods remain the same */}",
  "... (remaining lines)",
  "// …",
])("%s in the place of real lines", async (line) => {
  expect(await warnings(BODY, `start();\n  ${line}\n`)).toEqual([
    expect.stringMatching(/^f:2: .* placeholder, and the file loses 2 real lines/),
  ]);
  expect(await warnings(BODY, `${BODY}${line}\n`)).toEqual([]);
});

test.each([
  "...",
  "...rest,",
  "[...existing, item]",
  "// Loading...",
  'log("rest unchanged");',
  "// Keeps the existing order.",
  "=======",
])("%s is ordinary text", async (line) => {
  expect(await warnings(BODY, `start();\n${line}\n`)).toEqual([]);
});

test("only what the change brings in counts", async () => {
  const conflict = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n";
  expect(await warnings(BODY, BODY + conflict)).toEqual([expect.stringMatching(/^f:4: .*conflict marker/)]);
  expect(await warnings(`// ... rest unchanged\n${conflict}${BODY}`, `// ... rest unchanged\n${conflict}`)).toEqual([]);
});

async function codesIn(path, before, after) {
  const stage = stageOn({ [path]: before });
  stage.write(path, after);
  return (await checkSuspiciousText(stage.overlay.changeset())).map(({ code }) => code);
}

test.each([
  "...",
  "// (validation as before)",
  "// keep the other handlers",
  "// previous implementation",
  "// remaining shapes",
  "// ... parse the header ...",
  "// no changes below",
  "// your logic here",
  "// The rest stays as it was.",
  "// etc.",
  "[rest of the file]",
  "function f() { /* ... */ }",
])("%s stands for the code that went", async (line) => {
  expect(await codesIn("a.js", BODY, `start();\n${line}\n`)).toEqual(["placeholder"]);
});

test.each([
  "// The rest is handled by the caller.",
  "// The original code leaked a handle.",
  "// Other threads hold the lock.",
  "// Nothing to do here.",
  "// Moved to setup.js",
  "// Fall back to the original implementation",
  "// Return the input unchanged\nreturn input;",
  "// other shapes\ndraw(shape);",
])("%s is a real comment", async (line) => {
  expect(await codesIn("a.js", BODY, `start();\n${line}\n`)).toEqual([]);
});

test("a remark far from the lines that went is no placeholder", async () => {
  expect(await codesIn("a.js", BODY, "// ... existing code ...\nstart();\none();\n")).toEqual([]);
});

test.each([
  ["a.py", "def f():\n", ["placeholder"]],
  ["a.pyi", "def f():\n", []],
  ["a.py", "@abstractmethod\ndef f():\n", []],
])("an ellipsis as a body in %s under %j", async (path, head, codes) => {
  expect(await codesIn(path, `${head}    return 1\n`, `${head}    ...\n`)).toEqual(codes);
});
