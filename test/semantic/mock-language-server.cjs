// A language server for files of words. Its first argument names a way to behave; it writes its process id to the file that the second names.
const fs = require("node:fs");
const path = require("node:path");
const { fileURLToPath, pathToFileURL } = require("node:url");
const { createMessageConnection, ResponseError } = require("vscode-languageserver-protocol/node");

const [mode, pidFile] = process.argv.slice(2);
if (pidFile) fs.writeFileSync(pidFile, String(process.pid));
const rpc = createMessageConnection(process.stdin, process.stdout);
const width = { "utf-8": Buffer.byteLength, "utf-32": (text) => [...text].length }[mode] ?? ((text) => text.length);
const start = { start: { line: 0, character: 0 }, end: { line: 0, character: 0 } };
const never = () => new Promise(() => setInterval(() => {}, 1000));
let root;
let isIndexed = !mode.startsWith("indexing");
let refusals = mode === "busy" ? 2 : 0;

const uriOf = (name) => pathToFileURL(path.join(root, name)).href;
const insert = (name, newText) => ({
  textDocument: { uri: uriOf(name), version: null },
  edits: [{ range: start, newText }],
});

function placesOf(word) {
  const names = fs
    .readdirSync(root)
    .filter((name) => /\.(w|rs)$/.test(name))
    .slice(0, isIndexed && mode !== "unloaded" ? undefined : 1);
  return names.flatMap((name) =>
    fs
      .readFileSync(path.join(root, name), "utf8")
      .split(/\r\n?|\n/)
      .flatMap((text, line) =>
        [...text.matchAll(new RegExp(`\\b${word}\\b`, "g"))].map(({ index }) => {
          const character = width(text.slice(0, index));
          return {
            uri: uriOf(name),
            range: { start: { line, character }, end: { line, character: character + word.length } },
          };
        }),
      ),
  );
}

rpc.onRequest("initialize", ({ rootUri }) => {
  root = fileURLToPath(rootUri);
  fs.writeFileSync(path.join(root, "server.cache"), "");
  return mode === "mute"
    ? never()
    : {
        capabilities: {
          positionEncoding: mode.startsWith("utf") ? mode : undefined,
          renameProvider: true,
          referencesProvider: true,
          codeActionProvider: { resolveProvider: true },
        },
      };
});

rpc.onNotification("initialized", () => {
  if (mode === "unloaded")
    rpc.sendNotification("experimental/serverStatus", { health: "warning", quiescent: true, message: "no gizmo" });
  if (isIndexed) return;
  rpc.sendNotification("$/progress", { token: 1, value: { kind: "begin", title: "reading words" } });
  if (mode === "indexing")
    setTimeout(
      () => ((isIndexed = true), rpc.sendNotification("$/progress", { token: 1, value: { kind: "end" } })),
      600,
    );
});

rpc.onRequest("textDocument/references", () => placesOf("old"));

rpc.onRequest("textDocument/rename", async ({ newName }) => {
  if (mode === "hang") return never();
  if (mode === "die") process.stderr.write("out of cheese\n", () => process.exit(3));
  if (mode === "die") return never();
  if (refusals-- > 0) throw new ResponseError(-32801, "content modified");
  const changes = {};
  for (const { uri, range } of placesOf("old")) (changes[uri] ??= []).push({ range, newText: newName });
  if (mode === "slow") {
    fs.writeFileSync(`${pidFile}.asked`, "");
    while (!fs.existsSync(`${pidFile}.go`)) await new Promise((resolve) => setTimeout(resolve, 10));
  }
  return { changes };
});

const EDITS = {
  "Reshape files": () => [
    { kind: "create", uri: uriOf("made/new.w") },
    insert("made/new.w", "fresh\n"),
    { kind: "rename", oldUri: uriOf("a.w"), newUri: uriOf("moved.w") },
    insert("moved.w", "top\n"),
    { kind: "delete", uri: uriOf("b.w") },
  ],
  "Overwrite a file": () => [insert("a.w", "x"), { kind: "create", uri: uriOf("b.w") }],
  "Leave the project": () => [insert("a.w", "x"), { kind: "create", uri: uriOf("../outside.w") }],
};

rpc.onRequest("textDocument/codeAction", () => [
  ...Object.keys(EDITS).map((title) => ({ title, kind: "refactor" })),
  { title: "Run a command", command: "stamp" },
]);
rpc.onRequest("codeAction/resolve", (action) => ({ ...action, edit: { documentChanges: EDITS[action.title]() } }));
rpc.onRequest("workspace/executeCommand", () =>
  rpc.sendRequest("workspace/applyEdit", { edit: { documentChanges: [insert("a.w", "stamped\n")] } }),
);
rpc.listen();
