import { printable } from "../../base/wording.ts";
import { outline } from "../../workspace/edit/outline.ts";
import type { Command } from "../command.ts";

export const outlineCommand: Command = {
  usage: "FILE",
  about: "List a file's symbols with their lines. The names are those that tx.find({ symbol }) and `within` take.",
  arity: [1, 1],
  flags: {},
  examples: ["txedit outline src/parser.ts"],
  async run({ workspace, positionals: [file] }) {
    const result = await outline(workspace, file!);
    const rows = result.symbols.map(
      ({ line, endLine, kind, qualifiedName }) =>
        `${line}${endLine > line ? `-${endLine}` : ""} ${kind} ${printable(qualifiedName)}\n`,
    );
    return { result, text: rows.join("") || "no symbols\n" };
  },
};
