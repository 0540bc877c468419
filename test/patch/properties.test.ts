import { beforeAll, expect, test } from "vitest";
import { TxError } from "../../src/base/error.ts";
import { Stage } from "../../src/stage/stage.ts";
import { applyPatch } from "../../src/patch/apply.ts";
import { openProject } from "../../src/tree/project.ts";
import { stagedFiles } from "../support/stage.ts";
import { makeTree, raw } from "../support/tree.ts";
import { asBlocks, asV4a, seeded, withoutGitHeaders, withoutNumbers, withWrongNumbers } from "./damage.mjs";
import { git, repository } from "./support.ts";

const SEED = Number(process.env.SEED ?? 1);
const CASES = 150;
const MUTANTS = 1000;
const MUTATED_CASES = 5;
/** Lines that repeat, and lines that look like a patch's own. */
const COMMON = [
  "}",
  "",
  "",
  "return x;",
  "-- note",
  "++ more",
  "@@ odd",
  "```",
  "- item",
  "it’s “so”",
  "=======",
  "\\ odd",
];

function randomLines(random, length) {
  let depth = 0;
  return Array.from({ length }, () => {
    depth = Math.max(0, Math.min(3, depth + random(3) - 1));
    const text = random(3) === 0 ? COMMON[random(COMMON.length)] : `call(${random(500)});`;
    return text && "    ".repeat(depth) + text;
  });
}

/** A file with a repeated passage, so that some hunks have two places, and an edit of it. */
function randomEdit(random) {
  const before = randomLines(random, 10 + random(60));
  const from = random(before.length);
  if (random(2) === 0) before.push(...before.slice(from, from + 12), ...randomLines(random, random(8)));
  const after = [...before];
  for (let edits = 1 + random(3); edits > 0; edits--)
    after.splice(random(after.length + 1), random(3), ...randomLines(random, random(3)));
  after.splice(random(after.length), 0, "edited();");
  const ending = random(5) === 0 ? "\r\n" : "\n";
  const last = random(5) === 0 ? `end${ending}last` : "";
  return [before, after].map((lines) => lines.map((line) => line + ending).join("") + last);
}

const cases = [];
let project;
let smallProject;

beforeAll(() => {
  const random = seeded(SEED);
  const edits = Array.from({ length: 2 * CASES }, (_, index) => [
    `case${index >> 1}/f${index % 2}`,
    ...randomEdit(random),
  ]);
  const side = (list, which) => Object.fromEntries(list.map((edit) => [edit[0], edit[which]]));
  const sections = git(repository(side(edits, 1), side(edits, 2)), "diff", "HEAD^")
    .toString()
    .split(/^(?=diff --git )/m);
  project = openProject(makeTree(side(edits, 1)));
  smallProject = openProject(makeTree(side(edits.slice(0, 2 * MUTATED_CASES), 1)));
  for (let index = 0; index < CASES; index++) {
    cases.push({
      diff: sections.filter((section) => section.startsWith(`diff --git a/case${index}/`)).join(""),
      after: side(edits.slice(2 * index, 2 * index + 2), 2),
    });
  }
});

const onOldLines = (diff, change) => diff.replace(/^(?!--- a\/)[ -].*/gm, change);
const withTabs = (diff) =>
  diff.replace(/^([ +-])((?: {4})+)/gm, (_, sign, spaces) => sign + "\t".repeat(spaces.length / 4));
const DAMAGE = {
  none: [1, (diff) => diff],
  "no git headers": [1, withoutGitHeaders],
  "no prefixes": [1, (diff) => withoutGitHeaders(diff).replace(/^(--- |\+\+\+ )[ab]\//gm, "$1")],
  "blank context without its space": [1, (diff) => withoutGitHeaders(diff).replace(/^ (\r?\n)/gm, "$1")],
  "prose and a fence": [
    1,
    (diff) => `Here it is:\n\n\`\`\`\`diff\n${withoutGitHeaders(diff)}\`\`\`\`\n\nIt does:\n- one thing\n`,
  ],
  "saved with CRLF and a BOM": [1, (diff) => `\ufeff${withoutGitHeaders(diff).replace(/\r?\n/g, "\r\n")}`],
  "wrong numbers": [0.8, withWrongNumbers],
  "no numbers": [0.8, withoutNumbers],
  "no numbers, no blank's space": [0.8, (diff) => withoutNumbers(diff).replace(/^ (\r?\n)/gm, "$1")],
  "trailing space": [0.8, (diff) => onOldLines(withoutNumbers(diff), "$&  ")],
  "plain punctuation": [
    0.8,
    (diff) => onOldLines(withoutNumbers(diff), (line) => line.replace("’", "'").replace(/[“”]/g, '"')),
  ],
  // A hunk with no indented old line matches exactly, and then its new lines rightly land as written.
  "tabs for spaces": [
    0.6,
    (diff) =>
      withoutNumbers(diff)
        .split(/^(?=@@)/m)
        .map((hunk) => (/^[ -] {4}/m.test(hunk) ? withTabs(hunk) : hunk))
        .join(""),
  ],
  V4A: [0.8, (diff) => asV4a(diff)],
  "V4A with anchors": [0.8, (diff) => asV4a(diff, { anchors: true })],
  "SEARCH/REPLACE": [0.7, asBlocks],
};

/** What the patch stages, or undefined when it is refused as it should be: by a TxError with a hint, and with nothing staged. */
function outcome(patch, on = project) {
  const stage = Stage.open(on);
  try {
    applyPatch(stage, patch);
    return stagedFiles(stage);
  } catch (error) {
    if (!(error instanceof TxError)) throw new Error(`crashed on:\n${patch}`, { cause: error });
    expect(error.hint.length).toBeGreaterThan(0);
    expect(stage.overlay.changeset()).toEqual([]);
    return undefined;
  }
}

test.each(Object.entries(DAMAGE))(
  "a diff with this damage is right or refused, never wrong: %s",
  (_, [leastShare, damage]) => {
    const random = seeded(SEED);
    let right = 0;
    for (const { diff, after } of cases) {
      const patch = damage(diff, random);
      const result = outcome(patch);
      if (result) expect(result, patch).toEqual(after);
      if (result) right++;
    }
    expect(right).toBeGreaterThanOrEqual(leastShare * CASES);
  },
);

test("a mutated patch applies or is refused, and never crashes", () => {
  const random = seeded(SEED);
  const binary = git(
    repository({}, { bin: raw("\0abc".repeat(40)), link: { link: "bin" } }),
    "diff",
    "--binary",
    "HEAD^",
  ).toString();
  const strays = [
    "@@",
    "@@ -0,0 +1 @@",
    "@@ -99999999999999999999,1 +1 @@",
    "--- /dev/null",
    "+++ /dev/null",
    "--- ",
    "diff --git ",
    'diff --git "a',
    "rename from case0",
    "copy to x/",
    "new file mode 120000",
    "deleted file mode 100644",
    "GIT binary patch",
    "delta 5",
    "\\ No newline",
    "*** End of File",
    "*** Move to: .",
    "*** Add File: ",
    "=======",
    "<<<<<<< SEARCH",
    "\0",
    "\ud800",
  ];
  const mutations = [
    (lines, at) => lines.toSpliced(at, 1 + random(3)),
    (lines, at) => lines.slice(0, at),
    (lines, at) => lines.toSpliced(at, 0, lines[random(lines.length)] ?? ""),
    (lines, at) => lines.toSpliced(at, 0, strays[random(strays.length)]),
    (lines, at) => lines.toSpliced(at, 1, (lines[at] ?? "").slice(0, random(20))),
    (lines, at) => lines.toSpliced(at, 1, (lines[at] ?? "").replace(/\w/, String.fromCharCode(random(128)))),
  ];
  let refused = 0;
  for (let round = 0; round < MUTANTS; round++) {
    const { diff } = cases[random(MUTATED_CASES)];
    let lines = [diff, withoutNumbers(diff), asV4a(diff, { anchors: true }), asBlocks(diff, random), binary][
      random(5)
    ].split("\n");
    for (let steps = 1 + random(3); steps > 0; steps--)
      lines = mutations[random(mutations.length)](lines, random(random(2) ? lines.length : 6));
    if (!outcome(lines.join("\n"), smallProject)) refused++;
  }
  expect(refused).toBeGreaterThan(MUTANTS / 4);
}, 60_000);
