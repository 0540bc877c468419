import fc from "fast-check";
import { expect, test } from "vitest";
import { Transaction } from "../../src/script/transaction.ts";
import { editByIndex, EDITS_BEFORE_INDEXING } from "../../src/stage/repeated-edits.ts";
import { IndexedText } from "../../src/text/indexed-text.ts";
import { literalMatches } from "../../src/text/match.ts";
import { stagedFiles, stageOn, thrownBy } from "../support/stage.ts";

const table = (ending = "\n") => Array.from({ length: 3000 }, (_, n) => `row(${n}) = "é😀";${ending}`).join("");

/** A stage whose file `f` has been edited often enough to get an index. */
function afterManyEdits(text = table()) {
  const stage = stageOn({ f: text });
  const { tx } = new Transaction(stage, {});
  for (let n = 0; n < EDITS_BEFORE_INDEXING; n++) tx.edit("f", `row(${n})`, `done(${n})`);
  return { stage, tx };
}

const edits = fc.array(
  fc.record({
    at: fc.oneof(fc.nat(), fc.constantFrom(0, -1, -20)),
    length: fc.oneof(fc.integer({ min: 1, max: 60 }), fc.constant(9000)),
    fresh: fc.constantFrom(
      "",
      "\n",
      "x",
      "a\nb\n",
      "row(2999)",
      "row(",
      "\r\n",
      "\ufeff",
      "\ud83d",
      "y\n".repeat(9000),
    ),
  }),
  { minLength: 15, maxLength: 15 },
);

test("an indexed text finds and replaces as a plain string does", () => {
  const property = fc.property(edits, (list) => {
    let plain = table();
    let indexed = IndexedText.of(plain);
    for (const { at, length, fresh } of list) {
      const old = plain.slice(at % plain.length).slice(0, length);
      if (old === "") return;
      const matches = literalMatches(plain, old, true);
      expect(indexed.onlyMatch(old)).toEqual(matches.length === 1 ? matches[0] : undefined);
      const [span] = matches;
      indexed = indexed.replaced(span, fresh);
      plain = plain.slice(0, span.start) + fresh + plain.slice(span.end);
      expect(indexed.text === plain).toBe(true);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 15 });
});

test("text is found wherever the pieces are cut", () => {
  const indexed = IndexedText.of(table());
  for (let n = 0; n < 2999; n++) expect(indexed.onlyMatch(`(${n}) = "é😀";\nrow(${n + 1})`)).toBeDefined();
});

test.each(["\n", "\r\n"])("edits through the index end as ordinary edits do, with the ending %j", (ending) => {
  const property = fc.property(edits, (list) => {
    const [indexed, ordinary] = [afterManyEdits(table(ending)), afterManyEdits(table(ending))];
    const outcome = ({ tx }, ...args) => {
      try {
        return tx.edit("f", ...args);
      } catch (error) {
        return error.message;
      }
    };
    for (const { at, length, fresh } of list) {
      const text = ordinary.tx.read("f").replaceAll("\r\n", "\n");
      const old = text.slice(at % text.length).slice(0, length);
      // An edit with options never takes the index.
      expect(outcome(indexed, old, fresh)).toBe(outcome(ordinary, old, fresh, {}));
    }
    expect(stagedFiles(indexed.stage).f === stagedFiles(ordinary.stage).f).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 10 });
});

test.each(["\n", "\r\n"])("a run of edits gives a file an index, with the ending %j", (ending) => {
  const { stage, tx } = afterManyEdits(table(ending));
  expect(editByIndex(stage, "f", "row(100)", "a\nb")).toBe(true);
  expect(tx.read("f")).toContain(`a${ending}b`);
});

test("a second match that an earlier edit wrote is ambiguous", () => {
  const { tx } = afterManyEdits();
  tx.edit("f", "row(100)", "ro!w(2900)");
  tx.edit("f", "!", "");
  expect(thrownBy(() => tx.edit("f", "row(2900)", "x")).code).toBe("AMBIGUOUS");
});

test("a span that an indexed edit shifted is refused, and one above it is not", () => {
  const { tx } = afterManyEdits();
  const above = tx.find("f", { from: "row(50)" });
  const below = tx.find("f", { from: "row(200)" });
  tx.edit("f", "row(100)", "longer(100)");
  expect(thrownBy(() => tx.splice("f", [{ ...below, text: "x" }])).code).toBe("COLLISION");
  tx.splice("f", [{ ...above, text: "first" }]);
  expect(tx.read("f")).toContain("\nfirst = ");
});

test("an encoding that is declared during the run is kept to", () => {
  const { tx } = afterManyEdits(table().replaceAll("é😀", "abc"));
  tx.write(".editorconfig", "[*]\ncharset = latin1\n");
  expect(thrownBy(() => tx.edit("f", "row(100)", "😀")).code).toBe("ENCODING");
});
