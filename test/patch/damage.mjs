// The ways in which models damage a diff. Each takes what `git diff` printed, and a source of random numbers.
const HUNK_HEADER = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@(.*)$/gm;
const MAX_LINE_ERROR = 30;
const MAX_COUNT_ERROR = 3;

/** Seeded whole numbers from 0 up to, but not including, `limit`. */
export function seeded(seed) {
  return (limit) => {
    seed = (seed + 0x6d2b79f5) | 0;
    let mixed = Math.imul(seed ^ (seed >>> 15), 1 | seed);
    mixed = (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed)) ^ mixed;
    return Math.floor((((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32) * limit);
  };
}

const gitSections = (diff) => diff.split(/^(?=diff --git )/m).filter(Boolean);

/** Drops git's own header lines, except where they alone say what happens: moves, modes and empty files. */
export function withoutGitHeaders(diff) {
  return gitSections(diff)
    .map((section) => {
      const header = section.search(/^--- /m);
      return header < 0 || /^(rename from|old mode|new file mode 100755)/m.test(section.slice(0, header))
        ? section.replace(/^index .*\n/m, "")
        : section.slice(header);
    })
    .join("");
}

export function withWrongNumbers(diff, random) {
  const off = (number, most) => Math.max(1, Number(number) + random(2 * most + 1) - most);
  return withoutGitHeaders(diff).replace(
    HUNK_HEADER,
    (_, from, old = 1, to, fresh = 1, heading) =>
      `@@ -${off(from, MAX_LINE_ERROR)},${off(old, MAX_COUNT_ERROR)} +${off(to, MAX_LINE_ERROR)},${off(fresh, MAX_COUNT_ERROR)} @@${heading}`,
  );
}

export const withoutNumbers = (diff) => withoutGitHeaders(diff).replace(HUNK_HEADER, "@@");

/** With `anchors`, git's function headings become @@ anchors. */
export function asV4a(diff, { anchors = false } = {}) {
  const files = gitSections(diff).map((section) => {
    const first = section.search(/^@@ /m);
    const header = first < 0 ? section : section.slice(0, first);
    const body = section.slice(header.length).replace(/^\\ No newline.*\n/gm, "");
    const [, from, to] = /^diff --git a\/(.*) b\/(.*)$/m.exec(header);
    if (/^deleted file/m.test(header)) return `*** Delete File: ${from}\n`;
    if (/^new file/m.test(header)) return `*** Add File: ${to}\n${body.replace(/^@@.*\n/, "")}`;
    if (body === "" && from === to) return "";
    return `*** Update File: ${from}\n${from === to ? "" : `*** Move to: ${to}\n`}${body.replace(HUNK_HEADER, anchors ? "@@$5" : "@@")}`;
  });
  return `*** Begin Patch\n${files.join("")}*** End Patch\n`;
}

/** For diffs that only edit files. The blocks come out shuffled. */
export function asBlocks(diff, random) {
  const blocks = gitSections(diff).flatMap((section) =>
    section
      .split(/^@@.*\n/m)
      .slice(1)
      .map((body) => {
        const half = (signs) =>
          body
            .split("\n")
            .filter((line) => line !== "" && signs.includes(line[0]))
            .map((line) => `${line.slice(1)}\n`)
            .join("");
        return `${/^\+\+\+ b\/(.*)$/m.exec(section)[1]}\n\`\`\`\n<<<<<<< SEARCH\n${half(" -")}=======\n${half(" +")}>>>>>>> REPLACE\n\`\`\`\n`;
      }),
  );
  return blocks
    .map((block) => [random(blocks.length), block])
    .sort(([a], [b]) => a - b)
    .map(([, block]) => block)
    .join("\n");
}
