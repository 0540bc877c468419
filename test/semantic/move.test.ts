import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { typeProblems } from "../support/findings.ts";
import { makeTree } from "../support/tree.ts";
import { callsOn, config, leftovers, monorepo, versions } from "./typescript-support.ts";

/** In `marked`, «old|new» is text that the move must change. */
async function expectMove(marked, from, to) {
  const [before, edited] = versions({ "tsconfig.json": config({ paths: { "@/*": ["./src/*"] } }), ...marked });
  const after = Object.fromEntries(
    Object.entries(edited).map(([file, text]) => [
      file === from || file.startsWith(`${from}/`) ? to + file.slice(from.length) : file,
      text,
    ]),
  );
  const { tx, stage, staged } = callsOn(before);
  const result = await tx.moveModule(from, to);
  const changed = Object.keys({ ...before, ...after }).filter((file) => before[file] !== after[file]);
  expect(staged()).toEqual(Object.fromEntries(changed.map((file) => [file, after[file] ?? null])));
  return { result, stage, after, notes: [...stage.run.notes], left: await leftovers(stage) };
}

const expectSound = async ({ stage }) =>
  expect((await typeProblems(stage.project, stage.overlay.changeset())).problems).toEqual([]);
const u = "export const u = 1;\n";

describe("a file", () => {
  test("each import keeps its quotes, extension and alias, and so do the file's own", async () => {
    const moved = await expectMove(
      {
        "src/u.ts": `import "«./v|../v»";\nimport '@/v';\n${u}`,
        "src/v.ts": "export {};\n",
        "src/a.ts":
          "\ufeff/*🦊*/ import { u } from '«./u.js|./lib/w.js»';\r\nexport * from \"«./u|./lib/w»\";\nimport '«@/u|@/lib/w»';\n",
        "src/lib/b.ts": 'type T = typeof import("«../u|./w»");\nawait import(/* chunk */ `«../u|./w»`);\nexport {};\n',
        "test/c.ts":
          'import "«../src/u.ts|../src/lib/w.ts»";\nvi.mock("«@/u.js|@/lib/w.js»");\ndeclare module "«../src/u|../src/lib/w»" {}\n',
      },
      "src/u.ts",
      "src/lib/w.ts",
    );
    expect(moved.result).toEqual({ files: ["src/a.ts", "src/lib/b.ts", "src/lib/w.ts", "test/c.ts"], count: 9 });
    expect(moved.stage.overlay.changeset().find(({ path }) => path === "src/lib/w.ts").from).toBe("src/u.ts");
  });

  test("look-alikes in strings and comments stay, and doc comment imports move", async () => {
    await expectMove(
      {
        "u.js": u,
        "a.js":
          '/// <reference path="«u.js|lib/u.js»" />\n// import "./u.js"\nconst s = `import "./u.js"`;\nArray.from("./u.js");\n' +
          '/** @type {import("«./u.js|./lib/u.js»")} */\n/** @import { u } from "«./u.js|./lib/u.js»" */\nnew URL("«./u.js|./lib/u.js»", import.meta.url);\nnew URL("./u.js", base);\n',
      },
      "u.js",
      "lib/u.js",
    );
  });

  test("type arguments, joined strings and markup count, and a string after a comment does not", async () => {
    const { notes } = await expectMove(
      {
        "d/u.ts": u,
        "a.ts":
          'vi.importActual<typeof import("«./d/u|./e/u»")>("«./d/u|./e/u»");\nrequire("«./d/|./e/»" + name);\n' +
          'const s = // taken from\n  "./d/u";\n',
        "b.svelte": `<script>\n// import "./d/u"\n</script>\n{#await import("«./d/u|./e/u»")}{/await}\n`,
        "c.astro": '---\nimport "«./d/u|./e/u»";\n---\n',
        "d.mdx": 'import { u } from "«./d/u|./e/u»"\n\n# Title\n',
      },
      "d",
      "e",
    );
    expect(notes).toEqual([]);
  });

  test("an importer that does not parse is mended by its text, and named", async () => {
    const flow = 'import "«./u|./v»";\ntype A = {| a: ?B |};\n';
    const { notes } = await expectMove({ "u.ts": u, "a.js": flow, "b.js": "((" }, "u.ts", "v.ts");
    expect(notes).toEqual([expect.stringMatching(/unchecked: a\.js$/)]);
  });

  test("to and from an index", async () => {
    await expectSound(
      await expectMove({ "u.ts": u, "a.ts": 'import "./u";\nimport "«./u.js|./u/index.js»";\n' }, "u.ts", "u/index.ts"),
    );
    await expectSound(
      await expectMove(
        {
          "u/index.ts": u,
          "a.ts": 'import "«./u|./v»";\nimport "«./u/index|./v»";\n',
          "u/b.ts": 'import "«.|../v»";\n',
        },
        "u/index.ts",
        "v.ts",
      ),
    );
    await expectMove({ "lib/u.ts": u, "lib/b.ts": 'import "«./u|../lib»";\n' }, "lib/u.ts", "lib.ts");
  });

  test("out of its alias's reach, and to another extension", async () => {
    await expectSound(
      await expectMove({ "src/u.ts": u, "src/a.ts": 'import "«@/u|../tools/u»";\n' }, "src/u.ts", "tools/u.ts"),
    );
    await expectMove({ "u.js": u, "a.ts": 'import "./u.js";\nimport "./u";\n' }, "u.js", "u.ts");
    await expectSound(await expectMove({ "u.ts": u, "a.ts": 'import "«./u.js|./u.mjs»";\n' }, "u.ts", "u.mts"));
  });

  test("into the way of another import", async () => {
    await expectSound(
      await expectMove(
        { "x.ts": "export {};\n", "u/index.ts": u, "a.ts": 'import { u } from "«./u|./u/index»";\n' },
        "x.ts",
        "u.ts",
      ),
    );
  });

  test("assets, missing files, templates and components", async () => {
    await expectMove(
      {
        "a.ts":
          'import "«./a.css|../a.css»";\nimport "«./i.svg|../i.svg»?raw";\nimport "«./generated|../generated»";\nimport "react";\nimport(`«./|../»l/${n}.json`);\n',
        "a.css": "",
        "i.svg": "",
        "v.vue": '<script>\nimport "«./a|./lib/a»";\n</script>\n',
      },
      "a.ts",
      "lib/a.ts",
    );
    await expectMove({ "a.css": "", "a.ts": 'import "«./a.css|./styles/a.css»";\n' }, "a.css", "styles/a.css");
  });

  test("require, with no tsconfig, still runs", async () => {
    const { after } = await expectMove(
      {
        "tsconfig.json": undefined,
        "package.json": '{ "main": "«u.js|lib/u.js»", "imports": { "#x/*": "./*.js" } }',
        "n.json": "2",
        "u.js": 'module.exports = require("«./n|../n»");\n',
        "main.js": 'console.log(require("«./u|./lib/u»"), require("«#x/u|#x/lib/u»"), require("./"));\n',
      },
      "u.js",
      "lib/u.js",
    );
    expect(execFileSync(process.execPath, ["main.js"], { cwd: makeTree(after), encoding: "utf8", env: {} })).toBe(
      "2 2 2\n",
    );
  });
});

describe("a folder", () => {
  test("imports into it and out of it change, and those within it do not", async () => {
    await expectSound(
      await expectMove(
        {
          "src/ui/index.ts": 'export * from "./u";\nimport "«@/ui/u|@/app/view/u»";\nimport "«../ui/u|./u»";\n',
          "src/ui/u.ts": `import "«../v|../../v»";\n${u}`,
          "src/ui/logo.svg": "",
          "src/v.ts": "export {};\n",
          "src/ui-kit.ts": "export {};\n",
          "src/a.ts":
            'import "«./ui|./app/view»";\nimport "«./ui/|./app/view/»";\nimport "«./ui/index|./app/view/index»";\nimport "«@/ui|@/app/view»";\nimport "./ui-kit";\n',
        },
        "src/ui",
        "src/app/view",
      ),
    );
  });

  test("an alias that names it is mended in the tsconfig", async () => {
    const moved = await expectMove(
      {
        "tsconfig.json": `// note\n${config({ paths: { "@ui/*": ["«./ui/*|./view/*»"], one: ["«./ui/u|./view/u»"] } }, { include: ["«ui|view»", "*.ts"] })}`,
        "ui/u.ts": u,
        "a.ts": 'import "@ui/u";\nimport "one";\n',
      },
      "ui",
      "view",
    );
    await expectSound(moved);
    expect(moved.notes).toEqual([expect.stringContaining("tsconfig.json")]);
  });
});

describe("between packages", () => {
  test("a deep import follows the source behind the build", async () => {
    await expectSound(
      await expectMove(
        {
          ...monorepo,
          "packages/core/src/index.ts": 'export * from "«./load|./io/load»";\n',
          "packages/app/src/main.ts":
            'import "@demo/core";\nimport { load } from "«@demo/core/load|@demo/core/io/load»";\n',
        },
        "packages/core/src/load.ts",
        "packages/core/src/io/load.ts",
      ),
    );
  });

  test("a package's name is never turned into a relative path", async () => {
    const files = {
      ...monorepo,
      "packages/core/package.json": '{ "name": "@demo/core", "exports": "./dist/index.js" }',
    };
    const { notes } = await expectMove(files, "packages/core/src/index.ts", "packages/core/src/main.ts");
    expect(notes).toEqual([expect.stringContaining("packages/app/src/main.ts:1")]);
  });
});

test("another language's file moves, and its importers are listed", async () => {
  const { left } = await expectMove({ "p/a.rb": "", "p/b.rb": 'require_relative "a"\na = 1\n' }, "p/a.rb", "p/c.rb");
  expect(left).toEqual(['p/b.rb:1: require_relative "a"']);
});

test("it moves with a note when a script imports it, or with its folder", async () => {
  expect(
    (await expectMove({ "a.scss": "", "b.ts": 'import "«./a.scss|./c.scss»";\n' }, "a.scss", "c.scss")).notes,
  ).toEqual([expect.stringContaining("c.scss")]);
  expect((await expectMove({ "p/a.rb": "" }, "p", "lib")).notes).toEqual([expect.stringContaining("lib/a.rb")]);
});

test("a file that moves into a folder reaches its new neighbours directly", async () => {
  await expectMove({ "tree/x.ts": u, "stage/a.ts": 'import "«../tree/x|./x»";\n' }, "stage/a.ts", "tree/a.ts");
});

test("an alias that no tsconfig defines is listed", async () => {
  const { left } = await expectMove({ "u.ts": u, "a.ts": 'import "~/u";\nimport "~/other";\n' }, "u.ts", "v.ts");
  expect(left).toEqual(['a.ts:1: import "~/u";']);
});

test("staged importers and earlier moves count", async () => {
  const { tx, stage, staged } = callsOn({ "u.ts": u });
  stage.write("a.ts", 'import "./u";\n');
  await tx.moveModule("u.ts", "x/u.ts");
  await tx.moveModule("a.ts", "y/a.ts");
  expect(staged()).toEqual({ "u.ts": null, "x/u.ts": u, "y/a.ts": 'import "../x/u";\n' });
});

test.each([
  ["EXISTS", "u.ts", "a.ts"],
  ["EXISTS", "u.ts", "lib"],
  ["EXISTS", "lib", "lib/inner"],
  ["NOT_FOUND", "no.ts", "b.ts"],
  ["OUTSIDE_ROOT", "u.ts", "../u.ts"],
  ["ENCODING", "u.ts", "ü.ts"],
])("%s for %s to %s, and nothing is staged", async (code, from, to) => {
  const { tx, staged } = callsOn({
    "u.ts": u,
    "a.ts": Buffer.from('import "./u"; // \xe9\n', "latin1"),
    "lib/x.ts": "",
  });
  await expect(tx.moveModule(from, to)).rejects.toMatchObject({ code });
  expect(staged()).toEqual({});
});
