import fc from "fast-check";
import { parse } from "jsonc-parser";
import { expect, test } from "vitest";
import { Blanks } from "../../src/agents/init/blanks.ts";
import { JsonSettings } from "../../src/agents/init/json-settings.ts";

const gap = fc.constantFrom(
  "",
  "",
  " ",
  "\n",
  "\n  ",
  "\n\n\t",
  "  \n ",
  " // a, note \n",
  " /* b, */ ",
  "\n  // c\n  ",
  "\n/* http://d */",
);
const around = (inner) => fc.tuple(gap, inner, gap).map((parts) => parts.join(""));
const container = (open, close, members) =>
  fc
    .tuple(members, fc.boolean(), gap)
    .map(([list, comma, end]) => open + list.join(",") + (comma && list.length > 0 ? "," : "") + end + close);
const scalar = fc.constantFrom("1", '"x,]"', "null", "{}");
const object = (shape) =>
  container(
    "{",
    "}",
    fc
      .shuffledSubarray(Object.keys(shape))
      .chain((keys) => fc.tuple(...keys.map((key) => around(shape[key].map((value) => `"${key}": ${value}`))))),
  );
const list = container("[", "]", fc.array(around(scalar), { maxLength: 2 }));
const document = fc
  .tuple(
    fc.oneof(
      { weight: 9, arbitrary: around(object({ a: scalar, hooks: object({ Stop: list, b: list }) })) },
      { weight: 1, arbitrary: gap },
    ),
    fc.boolean(),
  )
  .map(([text, isCrlf]) => (isCrlf ? text.replaceAll("\n", "\r\n") : text));

test("whatever the layout, add changes only the value asked for, and remove gives the text back", () => {
  fc.assert(
    fc.property(document, fc.boolean(), (text, inOrder) => {
      const json = new JsonSettings("settings.json", text, new Blanks());
      const old = parse(text) ?? {};
      json.add(["hooks", "Stop", -1], { command: "x" });
      json.add(["servers", "txedit"], { args: ["mcp"] });
      const stop = old.hooks?.Stop ?? [];
      expect(parse(json.text)).toEqual({
        ...old,
        hooks: { ...old.hooks, Stop: [...stop, { command: "x" }] },
        servers: { txedit: { args: ["mcp"] } },
      });
      const added = [
        ["hooks", "Stop", stop.length],
        ["servers", "txedit"],
      ];
      for (const keys of inOrder ? added : added.reverse()) json.remove(keys);
      expect(json.text).toBe(text);
    }),
    { seed: 7, numRuns: 1000 },
  );
});
