import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { outlineOf } from "../../src/language/outline/outline.ts";
import { findSymbol } from "../../src/language/outline/symbols.ts";
import { allLanguages } from "../../src/language/registry.ts";
import { gateOn } from "./support.ts";

const GRAMMARS = new URL("../../grammars/", import.meta.url);

const WITH_PARSERS = allLanguages()
  .filter(({ hasGrammar }) => hasGrammar)
  .map(({ id }) => id);

describe.each(WITH_PARSERS)("grammars/%s", (id) => {
  const folder = new URL(`${id}/`, GRAMMARS);
  const sample = (kind) => {
    const name = fs.readdirSync(folder).find((file) => file.startsWith(`${kind}.`));
    return { name, text: fs.readFileSync(new URL(name, folder), "utf8") };
  };
  const [valid, broken] = [sample("valid"), sample("broken")];

  test("the valid sample passes", async () => {
    expect(await gateOn(valid.name, null, valid.text)).toEqual({ problems: [], unchecked: [], notes: [] });
  });

  test("the broken sample blocks, as a new file and in place of a valid one", async () => {
    expect((await gateOn(broken.name, null, broken.text)).problems).not.toEqual([]);
    expect((await gateOn(broken.name, valid.text, broken.text)).problems).not.toEqual([]);
  });

  test("a problem that only shifts does not block", async () => {
    expect((await gateOn(broken.name, broken.text, `\n\n${broken.text}`)).problems).toEqual([]);
  });

  test.each(["\n", "\r\n"])("parse is found with its comment, and can be cut out (%j)", async (ending) => {
    const text = valid.text.replaceAll("\n", ending);
    const { start, end } = findSymbol(valid.name, text, id === "css" ? ".parse" : "parse");
    expect(text.slice(start, end).split("\n")[0]).toContain("Parses one text.");
    expect(text.slice(end)).toMatch(/^\r?\n/);
    expect(await gateOn(valid.name, text, text.slice(0, start) + text.slice(end))).toMatchObject({
      problems: [],
      notes: [],
    });
  });

  test("every definition can be named", () => {
    const outline = outlineOf(valid.name, valid.text);
    expect(outline).not.toEqual([]);
    for (const { qualifiedName, line, start, end } of outline)
      expect(findSymbol(valid.name, valid.text, `${qualifiedName}@${line}`)).toEqual({ start, end, line });
  });
});
