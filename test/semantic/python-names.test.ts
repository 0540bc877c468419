import { expect, test } from "vitest";
import { newUndefinedNames } from "../../src/language/python/undefined-names.ts";
import { callsOn } from "./typescript-support.ts";

async function problemsAfter(files, edit) {
  const { tx, stage } = callsOn(files);
  await edit(tx);
  const problems = newUndefinedNames(stage.project, stage.overlay.changeset());
  return problems.map(({ path, line, message }) => `${path}:${line}: ${message}`);
}

test("a name that an edit leaves undefined is a problem, and an old one is not", async () => {
  const files = { "a.py": "import os\n\ndef f():\n    return os.sep + missing\n" };
  const problems = await problemsAfter(files, (tx) => tx.edit("a.py", "import os\n", ""));
  expect(problems).toEqual(["a.py:3: F821: Undefined name `os`"]);
});

test("an old problem moves with its file", async () => {
  expect(await problemsAfter({ "a.py": "print(missing)\n" }, (tx) => tx.move("a.py", "b.py"))).toEqual([]);
});

test("a package may list its modules in __all__, and a module may not list what it lacks", async () => {
  const problems = await problemsAfter({ "p/a.py": "" }, (tx) => {
    tx.write("p/__init__.py", '__all__ = ["a"]\nprint(__path__)\n');
    tx.write("p/a.py", '__all__ = ["b"]\n');
  });
  expect(problems).toEqual(["p/a.py:1: F822: Undefined name `b` in `__all__`"]);
});

test("a name or a module that goes is missed by files that the change does not touch", async () => {
  const files = {
    "p/__init__.py": "",
    "p/a.py": "def f(): pass\ndef g(): pass\n",
    "p/b.py": "",
    "main.py": "import os, p.b\nfrom p.a import f, g, never\nfrom p import a\na.f()\n",
  };
  const problems = await problemsAfter(files, (tx) => {
    tx.edit("p/a.py", "def f(): pass\n", "");
    tx.remove("p/b.py");
  });
  expect(problems).toEqual([
    "main.py:1: No module named `p.b`",
    "main.py:2: `p.a` does not define `f`",
    "main.py:4: `a` does not define `f`",
  ]);
});
