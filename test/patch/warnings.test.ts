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
