import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { newUndefinedNames } from "../../src/language/python/undefined-names.ts";
import { makeTree } from "../support/tree.ts";
import { callsOn, leftovers, versions } from "./typescript-support.ts";

const present = (files) => Object.fromEntries(Object.entries(files).filter(([, text]) => text !== "∅"));

function output(files) {
  const env = { ...process.env, PYTHONPATH: "src", PYTHONDONTWRITEBYTECODE: "1" };
  return execFileSync("python3", ["main.py"], { cwd: makeTree(files), env, encoding: "utf8" });
}

/** In `marked`, «old|new» is text that must change, and ∅ is no file. main.py must print the same afterwards. */
async function expectChange(marked, change) {
  const [before, after] = versions(marked).map(present);
  const { tx, stage } = callsOn(before);
  await change(tx);
  expect(Object.fromEntries(tx.glob("**").map((file) => [file, tx.read(file)]))).toEqual(after);
  expect(output(after)).toBe(output(before));
  expect(newUndefinedNames(stage.project, stage.overlay.changeset())).toEqual([]);
  return { notes: [...stage.run.notes], left: await leftovers(stage) };
}

const gone = (text) => `«${text}|∅»`;
const made = (text) => `«∅|${text}»`;
const one = "def one():\n    return 1\n";
const APP = { "app/__init__.py": "", "app/core/__init__.py": "" };
const UTIL = { ...APP, "app/util.py": gone(one), "app/core/tools.py": made(one) };
const moveUtil = (tx) => tx.moveModule("app/util.py", "app/core/tools.py");

describe("moveModule", () => {
  test("each importer keeps its style", async () => {
    const { left, notes } = await expectChange(
      {
        ...UTIL,
        "app/conf.py": "",
        "app/web.py": "from «.|.core» import «util|tools as util»\nfrom «.util|.core.tools» import one\n",
        "app/core/deep.py": "from «..util|.tools» import (\n    one,  # why\n)\n",
        "main.py": [
          "import os, «app.util|app.core.tools»",
          "import «app.util|app.core.tools» as u, app.web, app.core.deep",
          "from app import (\n    conf,\n«    util,\n|»)«|\nfrom app.core import tools as util»",
          'def f(x: "«app.util|app.core.tools».one", app=None):\n    return app and app.util',
          'print(f"{«app.util|app.core.tools».one()}", u.one(), util.one(), app.web.util.one(), f(1))\n',
        ].join("\n"),
      },
      moveUtil,
    );
    expect(left).toEqual([]);
    expect(notes).toEqual([]);
  });

  test("strings, settings and docs are listed", async () => {
    const { left } = await expectChange(
      {
        ...UTIL,
        "main.py": 'target = "app.util.one"\nother = "app.utility"\n',
        "pyproject.toml": 'run = "app.util:one"\n',
        "README.md": "See app/util.py.\n",
      },
      moveUtil,
    );
    expect(left.toSorted()).toEqual([
      "README.md:1: See app/util.py.",
      'main.py:1: target = "app.util.one"',
      'pyproject.toml:1: run = "app.util:one"',
    ]);
  });

  test("a module that leaves its package in a src layout, with its stub", async () => {
    const { left } = await expectChange(
      {
        "src/app/__init__.py": "",
        "src/app/conf.py": "K = 1\n",
        "src/app/util.py": gone("from .conf import K\nHERE = __file__\n"),
        "src/app/util.pyi": gone("from . import conf\n"),
        "src/lib/util.py": made("from app.conf import K\nHERE = __file__\n"),
        "src/lib/util.pyi": made("from app import conf\n"),
        "main.py": "import «app|lib».util«|\nimport app.conf»\nprint(«app|lib».util.K, app.conf.K)\n",
      },
      (tx) => tx.moveModule("src/app/util.py", "src/lib/util.py"),
    );
    expect(left).toEqual(["src/lib/util.py:2: HERE = __file__"]);
  });

  test("a folder with Python and TypeScript, in a namespace package", async () => {
    await expectChange(
      {
        "ns/conf.py": "K = 1\n",
        "ns/a/x.py": gone("from ..conf import K\nfrom . import y\n"),
        "ns/a/y.py": gone(""),
        "ns/a/t.ts": gone("export {};\n"),
        "ns/b/c/x.py": made("from ...conf import K\nfrom . import y\n"),
        "ns/b/c/y.py": made(""),
        "ns/b/c/t.ts": made("export {};\n"),
        "main.ts": 'import "./ns/«a|b/c»/t";\n',
        "main.py": "from ns.«a|b.c» import x\nprint(x.K)\n",
      },
      (tx) => tx.moveModule("ns/a", "ns/b/c"),
    );
  });

  test("a package that moves into src keeps its name", async () => {
    const files = { "app/__init__.py": gone(one), "src/app/__init__.py": made(one), "main.py": "import app\n" };
    await expectChange(files, (tx) => tx.moveModule("app", "src/app"));
  });

  test("a function that hides its module is not taken for it, and a new folder becomes a package", async () => {
    await expectChange(
      {
        "app/__init__.py": "from «.one|.new.one» import one\n",
        "app/one.py": gone(one),
        "app/new/__init__.py": made(""),
        "app/new/one.py": made(one),
        "main.py": "from app import one\nprint(one())\n",
      },
      (tx) => tx.moveModule("app/one.py", "app/new/one.py"),
    );
  });

  test("a new name that a local variable would hide keeps the old one as an alias", async () => {
    const main = "import «util|tools as util»\ndef f(tools):\n    return util.one()\nprint(f(0))\n";
    const files = { "util.py": gone(one), "tools.py": made(one), "main.py": main };
    await expectChange(files, (tx) => tx.moveModule("util.py", "tools.py"));
  });

  test("a cycle through the new package's __init__ is named", async () => {
    const { tx, stage } = callsOn({
      ...APP,
      "app/core/__init__.py": "from app.web import one\n",
      "app/util.py": one,
      "app/web.py": "from .util import one\n",
    });
    await moveUtil(tx);
    expect([...stage.run.notes].join()).toContain("app/web.py → app/core/__init__.py → app/web.py");
  });

  test.each([
    ["app/my-util.py", "SCRIPT"],
    ["app/core.py", "EXISTS"],
  ])("%s is refused, since no import could reach it", async (to, code) => {
    const { tx, staged } = callsOn({ ...APP, "app/util.py": one, "main.py": "import app.util\n" });
    await expect(tx.moveModule("app/util.py", to)).rejects.toMatchObject({ code });
    expect(staged()).toEqual({});
  });
});

describe("moveSymbol", () => {
  const moveOne = (tx) => tx.moveSymbol("a.py", "one", "b.py");

  test("comments, decorators, helpers and imports go along", async () => {
    const future = "from __future__ import annotations\n";
    const typing = "from typing import TYPE_CHECKING\n\nif TYPE_CHECKING:\n    from decimal import Decimal\n";
    const code =
      "def _trim(s):\n    return s.strip()\n\n\n# The last part.\n@cache\ndef one(p: Decimal):\n    return _trim(os.path.basename(p))\n";
    const { notes, left } = await expectChange(
      {
        "a.py": `"""Doc."""\n${future}import «os, |»sys\n«from functools import cache\n${typing}|»\n\n«${code}\n\n|»def two(os):\n    return os, sys\n`,
        "b.py": made(`${future}import os\nfrom functools import cache\n${typing}\n\n${code}`),
        "main.py": 'from a import «one, |»two«|\nfrom b import one»\nprint(one("x/y "))\n',
      },
      moveOne,
    );
    expect(notes).toEqual([]);
    expect(left).toEqual([]);
  });

  test("importers follow in their own style, and so do __all__ and the stub", async () => {
    const { left } = await expectChange(
      {
        "p/__init__.py": "from .a import *«|\nfrom .b import one»\n",
        "p/a.py": `__all__ = [«"one", |»"two"]\ntwo = 2\n«\n\n${one}|»`,
        "p/a.pyi": "two: int\n«def one() -> int: ...\n|»",
        "p/b.py": made(`__all__ = ["one"]\n\n\n${one}`),
        "p/b.pyi": made("def one() -> int: ...\n"),
        "p/c.py": "from . import «a|b»\nfrom .«a|b» import one as uno\nx = «a|b».one()\n",
        "main.py": 'import p.a«|\nimport p.b»\nimport p.c\nprint(p.«a|b».one(), p.a.two, p.one(), p.c.x)\n"p.a.one"\n',
      },
      (tx) => tx.moveSymbol("p/a.py", "one", "p/b.py"),
    );
    expect(left).toEqual(['main.py:5: "p.a.one"']);
  });

  test("shared state is imported, and late where the two files need each other", async () => {
    const { notes } = await expectChange(
      {
        "a.py":
          "«|from b import one\n\n»seen = []\n\n\n«def one():\n    seen.append(1)\n\n\n|»def two():\n    one()\n    return seen\n",
        "b.py": made("def one():\n    from a import seen\n\n    seen.append(1)\n"),
        "main.py": "from «a|b» import one\nfrom a import two\none()\nprint(two())\n",
      },
      moveOne,
    );
    expect(notes).toEqual([expect.stringContaining("new import cycle")]);
  });

  test("an existing file gets the code before it needs it, with its own line endings", async () => {
    await expectChange(
      {
        "a.py": `K = 2\n«\n\n${one}|»`,
        "b.py": "from a import K«, one|»\r\n\r\n«|def one():\r\n    return 1\r\n\r\n\r\n»x = one() + K\r\n",
        "main.py": "import b\nprint(b.x)\n",
      },
      moveOne,
    );
  });

  test("a package's __init__ goes on offering what it did", async () => {
    const files = {
      "p/__init__.py": `«${one}|from .b import one\n»`,
      "p/b.py": made(one),
      "main.py": "from p import one\n",
    };
    await expectChange(files, (tx) => tx.moveSymbol("p/__init__.py", "one", "p/b.py"));
  });

  test("an import that is kept on purpose stays, and a patch that no longer reaches the code is listed", async () => {
    const code = "def one():\n    return os.sep\n";
    const { left } = await expectChange(
      {
        "a.py": `import os  # noqa: F401\n«\n\n${code}|»`,
        "b.py": made(`import os\n\n\n${code}`),
        "main.py": 'patched = "a.os.sep"\n',
      },
      moveOne,
    );
    expect(left).toEqual(['main.py:1: patched = "a.os.sep"']);
  });

  const counter = "n = 0\ndef one():\n    global n\n    n += 1\n";
  test("a global moves with the only code that uses it", async () => {
    const files = { "a.py": `«${counter}|»`, "b.py": made(counter), "main.py": "from «a|b» import one\none()\n" };
    await expectChange(files, moveOne);
  });

  test.each([
    ["a global that both would use", { "a.py": `${counter}def two():\n    return n\n` }, "SCRIPT"],
    [
      "a variable that another module sets",
      { "a.py": "n = 0\ndef one(): return n\n", "c.py": "import a\na.n = 1\n" },
      "SCRIPT",
    ],
    ["a cycle that cannot load", { "a.py": "class B: pass\nclass one(B): pass\nclass C(one, B): pass\n" }, "SCRIPT"],
    ["a name that is taken", { "a.py": one, "b.py": "one = 2\n" }, "EXISTS"],
    ["a built-in that the target hides", { "a.py": "def one(): return len([])\n", "b.py": "len = 2\n" }, "EXISTS"],
    ["a name that is only imported", { "a.py": "from os import one\n" }, "NOT_FOUND"],
    ["a file that does not parse", { "a.py": `${one}def (:\n` }, "SCRIPT"],
  ])("%s is refused", async (_, files, code) => {
    const { tx, staged } = callsOn(files);
    await expect(moveOne(tx)).rejects.toMatchObject({ code });
    expect(staged()).toEqual({});
  });
});

describe("a move that changes what runs on import says so", () => {
  async function notesOfMove(code, name) {
    const { tx, stage } = callsOn({ "a.py": code });
    await tx.moveSymbol("a.py", name, "b.py");
    return [...stage.run.notes];
  }

  test.each(['T["x"] = 1', "T.update(x=1)", "for i in range(3):\n    T[i] = i"])("%s stays behind", async (code) => {
    expect(await notesOfMove(`T = {}\n${code}\n`, "T")).toEqual([expect.stringMatching(/runs there: a\.py:\d$/)]);
  });

  test("a decorator no longer runs", async () => {
    const notes = await notesOfMove("from web import app\n\n@app.route('/')\ndef home(): pass\n", "home");
    expect(notes).toEqual([expect.stringContaining("no longer runs @app.route")]);
  });

  test("a plain use, and a decorator that only wraps, get no note", async () => {
    expect(await notesOfMove("T = {}\nU = len(T)\n", "T")).toEqual([]);
    expect(await notesOfMove("import functools\n\n@functools.cache\ndef f(): pass\n", "f")).toEqual([]);
  });
});
