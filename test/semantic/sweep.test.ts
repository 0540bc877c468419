import { describe, expect, test } from "vitest";
import { notesOf } from "../../src/base/finding.ts";
import { callsOn, config, leftovers } from "./typescript-support.ts";

async function run(files, script) {
  const { tx, stage, staged } = callsOn({ "tsconfig.json": config(), ...files });
  const result = await script(tx);
  const left = await leftovers(stage);
  return { result, left, places: left.map((line) => line.split(": ")[0]), staged: staged(), stage };
}

const LOAD = { "a.ts": "export function load() {}\n" };
const rename = (tx, options) => tx.renameSymbol("a.ts", "load", "readAll", options);

describe("after a rename", () => {
  test("code comes first, and what the compiler knows to be something else is not listed", async () => {
    const { left } = await run(
      {
        "README.md": "Call `load`, not `preload`.\n",
        "a.ts": "export function load() {}\nexport const all = { load }; // load it\n",
        "load.ts": "export const load = { load: 1 };\n",
        "b.ts": 'import { load } from "./load";\nconsole.log(load.load, "load");\n',
        "page.html": '<a (click)="load()"></a>\n',
        "package-lock.json": '{ "load": 1 }\n',
      },
      rename,
    );
    expect(left).toEqual([
      'page.html:1: <a (click)="load()"></a>',
      'b.ts:2: console.log(load.load, "load");',
      "a.ts:2: export const all = { load: readAll }; // load it",
      "README.md:1: Call `load`, not `preload`.",
    ]);
  });

  test("mock keys and companion files are listed", async () => {
    const twin = "export const load = 1;\n";
    const { places } = await run(
      {
        ...LOAD,
        "a.test.ts": 'vi.mock("./a", () => ({ load: 1 }));\nconst other = { load: 1 };\nexport {};\n',
        "a.ios.ts": twin,
        "__mocks__/a.ts": twin,
        "b.ts": twin,
      },
      rename,
    );
    expect(places.sort()).toEqual(["__mocks__/a.ts:1", "a.ios.ts:1", "a.test.ts:1"]);
  });

  test("so is the JavaScript behind a declaration file", async () => {
    const files = { "lib.js": "export const rate = 1;\n", "lib.d.ts": "export declare const rate: number;\n" };
    const { places } = await run(files, (tx) => tx.renameSymbol("lib.d.ts", "rate", "speed"));
    expect(places).toEqual(["lib.js:1"]);
  });

  test("text takes comments, strings and docs, and leaves paths, data and code", async () => {
    const { staged, places, result, stage } = await run(
      {
        "a.ts": '// load, load\nexport function load(x: any) { return `load ${x.load}`; }\nimport "./load";\n',
        "README.md": "`load` and preload\nsee src/load.ts\n",
        "tool.py": '# load\nprint("load")\nload()\n',
        "data.json": '{ "load": 1 }\n',
      },
      (tx) => rename(tx, { text: true }),
    );
    expect(staged).toEqual({
      "a.ts":
        '// readAll, readAll\nexport function readAll(x: any) { return `readAll ${x.load}`; }\nimport "./load";\n',
      "README.md": "`readAll` and preload\nsee src/load.ts\n",
      "tool.py": '# readAll\nprint("readAll")\nload()\n',
    });
    expect(places).toEqual(["a.ts:2", "tool.py:3", "data.json:1", "README.md:2"]);
    expect(result).toEqual({ files: ["README.md", "a.ts", "tool.py"], count: 7 });
    expect([...stage.run.notes]).toContainEqual(expect.stringMatching(/in strings too.*: a\.ts:2, tool\.py:2$/));
  });

  test("a match that is passed for its line does not ask for text", async () => {
    const { places } = await run({ ...LOAD, "b.md": "load\n" }, (tx) => rename(tx, tx.grep("a.ts", "load")[0]));
    expect(places).toEqual(["b.md:1"]);
  });

  test("a parameter takes its doc tags along, and nothing outside its function", async () => {
    const source = (name) =>
      `/**\n * @param {{ a: 1 }} ${name}\n * @param {string} [${name}.key]\n */\nexport function f(${name}) { return ${name}.key; }\n` +
      `/** @param {Object} ${name}\n * @param {number} ${name}.n */\nexport const g = function (${name}) { return ${name}; };\n// opts\n`;
    const { staged, left } = await run({ "a.js": source("opts"), "README.md": "opts\n" }, async (tx) => {
      await tx.renameSymbol("a.js", "f.opts", "cfg");
      await tx.renameSymbol("a.js", "opts", "cfg", { line: 8 });
    });
    expect(staged).toEqual({ "a.js": source("cfg") });
    expect(left).toEqual([]);
  });

  test("the list is true of what the script leaves", async () => {
    const { left } = await run({ ...LOAD, "b.md": "load one\n\nload two\n\nload three\n" }, async (tx) => {
      await rename(tx);
      tx.edit("b.md", "load one", "new\nlines");
      tx.edit("b.md", "load three", "still load");
      tx.move("b.md", "c.md");
    });
    expect(left).toEqual(["c.md:4: load two", "c.md:6: still load"]);
  });

  test("a scope that fails lists nothing", async () => {
    const failing = (tx) => tx.scope(async () => Promise.reject(await rename(tx))).catch(() => {});
    expect((await run({ ...LOAD, "b.md": "load\n" }, failing)).left).toEqual([]);
  });

  test("the notes show the first lines, and count the rest", async () => {
    const { stage } = await run({ ...LOAD, "b.md": `${"x ".repeat(200)}load\n${"load\n".repeat(10)}` }, rename);
    const notes = notesOf([...stage.run.findings]);
    expect(notes[0]).toMatch(/^left over: b\.md:1: …(x ){20}load$/);
    expect(notes.slice(7)).toEqual(["left over: b.md:8: load", "left over: 3 more lines; --json lists them all"]);
  });
});

describe("after a move", () => {
  const pad = "export const pad = 1;\n";

  test("paths to the old place are listed, and look-alikes are not", async () => {
    const { places } = await run(
      {
        "src/pad.ts": pad,
        "src/main.ts": 'import "./pad";\nimport "left/pad";\nnew Worker("./pad.js");\n',
        "src/page.vue": '<script src="./pad.ts"></script>\n',
        "other/pad.ts": pad,
        "other/notes.md": "pad.ts, ./pad.ts and other/pad.ts\n",
        "README.md": "See src/pad.ts.\npad is a word, as in src/padding.ts\nhttps://example.com/blob/src/pad.ts#L1\n",
        "jest.config.json": '{ "setup": "<rootDir>/src/pad" }\n',
      },
      (tx) => tx.moveModule("src/pad.ts", "src/ui/pad.ts"),
    );
    expect(places).toEqual(["src/page.vue:1", "src/main.ts:3", "jest.config.json:1", "README.md:1", "README.md:3"]);
  });

  test("so are a moved file's own relative paths", async () => {
    const { places } = await run(
      {
        "app/x.ts": 'import "./y";\nconst c = { templateUrl: "./x.html" };\nconsole.log("./none.html");\n',
        "app/x.html": "",
        "app/y.ts": "",
      },
      (tx) => tx.moveModule("app/x.ts", "ui/x.ts"),
    );
    expect(places).toEqual(["ui/x.ts:2"]);
  });

  test("a folder's paths are listed, except those that moved with it", async () => {
    const { places } = await run(
      {
        "img/a.svg": "",
        "img/a.css": "a { background: url(./a.svg) }\nb { background: url(../logo.svg) }\n",
        "logo.svg": "",
        "index.html": '<img src="img/a.svg">\n<img>\n',
      },
      (tx) => tx.moveModule("img", "public/img"),
    );
    expect(places.sort()).toEqual(["index.html:1", "public/img/a.css:2"]);
  });

  test("other languages' imports are listed", async () => {
    const rust = { "src/util.rs": "", "src/main.rs": "mod util;\nlet util = 1;\n" };
    expect((await run(rust, (tx) => tx.moveModule("src/util.rs", "src/tools.rs"))).places).toEqual(["src/main.rs:1"]);
    const sass = { "_vars.scss": "", "a.scss": '@use "vars";\n' };
    expect((await run(sass, (tx) => tx.moveModule("_vars.scss", "b/_vars.scss"))).places).toEqual(["a.scss:1"]);
  });

  test("companions are listed until they follow", async () => {
    const files = { "pad.js": pad, "pad.d.ts": "", "pad.ios.js": pad, "__mocks__/pad.js": pad, "pad.test.js": "" };
    const { places } = await run(files, async (tx) => {
      await tx.moveModule("pad.js", "ui/pad.js");
      tx.move("pad.ios.js", "ui/pad.ios.js");
    });
    expect(places).toEqual(["pad.d.ts", "__mocks__/pad.js"]);
  });
});
