import { expect, test } from "vitest";
import { gateOn, problemLines } from "./support.ts";

test.each([
  ["{{cookiecutter.name}}/setup.py", "def f(:\n"],
  ["{{cookiecutter.name}}/package.json", "{}\n"],
  ["a.py", "import {{ cookiecutter.name }}\n"],
  ["a.py", "class {{ name | title }}Error(Exception):\n    pass\n"],
  ["a.py", "{% if cookiecutter.cli == 'y' -%}\nimport sys\n{%- endif %}\n"],
  ["a.js", "const a = <%= value %>;\n"],
  ["a.ts", "<%_ for (const a of all) { _%>\nf();\n<%_ } _%>\n"],
  ["a.tsx", "export const {{pascalCase name}} = () => <a style={{ top }} />;\n"],
  ["package.json", '{\n<% if (a) { %>\n  "b": 1,\n<% } %>\n  "c": 2\n}\n'],
  ["a.json", '{"port": ${PORT}, "size": @SIZE@}\n'],
  ["a.toml", "[project]\nsize = {{ size }}\n"],
  ["a.yml", "a: 1\n{{ toYaml .Values.b | indent 2 }}\nc: 2\n"],
  ["a.go", "package {{ .Name }}\n\n{{ if .A }}\nfunc f() {\n{{ else }}\nfunc g() {\n{{ end }}\n}\n"],
  ["a.java", "package <%= name %>;\n{{#if a}}\nclass A {\n{{/if}}\n"],
  ["a.xml", "<a>\n<% if (b) { %><c/><% } %>\n</a>\n"],
  ["a.vue", "<script>\nexport default <%- options %>;\n</script>\n"],
])("a template is named as unchecked: %s %#", async (path, text) => {
  expect(await gateOn(path, null, text)).toEqual({
    problems: [],
    unchecked: [path],
    notes: [expect.stringContaining("is a template")],
  });
});

test.each([
  ["a.jsx", "const a = <b style={{ top }} />;\nf(;\n"],
  ["a.jsx", "const a = 1;\nconst b = <c style={{ d.e }} />;\n"],
  ["a.js", 'const a = "<%= b %> {% if c %}";\nf(;\n'],
  ["a.js", "// {{#if a}}\nf(;\n"],
  ["a.js", 'const a = 1;\nconst b = <%= c %>";\n'],
  ["a.py", 'a = f"{{ b }}" + "{{ cookiecutter.c }}"\nf(\n'],
  ["a.rs", 'fn f() { println!("{{ a }}"); }\nfn g( {}\n'],
  ["a.c", "int a[1][1] = {{ 1 }};\nint b[1][1] = {{ f(1 }};\n"],
  ["a.go", "package a\nfunc f() {\n\tb := `\n{{ if .C }}{{ end }}\n`\n"],
  ["a.yml", 'a: "{{ $labels.b }} ${{ c.d }}"\na: 2\n'],
  ["a.json", '{"a": "${B} {{c}}",\n}'],
  ["a.vue", "<template>{{ a }}</template>\n<script>f(;</script>\n"],
])("what only looks like a tag leaves the gate on: %s %#", async (path, text) => {
  expect((await problemLines(path, null, text))[0]).toBe(2);
});

test("a long string that loses its quote does not become a template", async () => {
  const old = "const a = `\n<% if (b) { %>\n`;\n";
  expect(await problemLines("a.js", old, old.replace("`", ""))).not.toEqual([]);
});

test("a template stays one when an edit adds no tag", async () => {
  const old = "f();\nconst a = <%= b %>;\n";
  expect((await gateOn("a.js", old, `g(;\n${old}`)).unchecked).toEqual(["a.js"]);
});

test("YAML is checked around Maven's placeholders", async () => {
  const text = "a: @app.release@\nb: [@c@, @d-e@]\n";
  expect(await gateOn("a.yml", null, text)).toEqual({ problems: [], unchecked: [], notes: [] });
  expect(await problemLines("a.yml", null, `${text}a: 1\n`)).toEqual([3]);
});
