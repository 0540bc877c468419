import type { Command } from "./command.ts";
import { COMMON_FLAGS } from "./flags.ts";
import { COMMANDS } from "./registry.ts";

function table(rows: readonly (readonly [string, string])[]): string {
  const width = Math.max(...rows.map(([left]) => left.length));
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}\n`).join("");
}

export function commandHelp(name: string, { usage, about, flags, examples }: Command): string {
  const rows = Object.entries({ ...flags, ...COMMON_FLAGS }).map(([long, { short, value, help }]) => {
    const spellings = short ? `-${short}, --${long}` : `--${long}`;
    return [value ? `${spellings} ${value}` : spellings, help] as const;
  });
  const shown = examples.map((example) => `${example.replace(/^/gm, "  ")}\n`).join("");
  return `Usage: txedit ${`${name} ${usage}`.trim()}\n\n${about}\n\nFlags:\n${table(rows)}\nExamples:\n${shown}`;
}

export async function overview(): Promise<string> {
  const rows = await Promise.all(
    Object.entries(COMMANDS).map(async ([name, load]) => [name, (await load()).about.split(/(?<=\.)\s/)[0]!] as const),
  );
  return `txedit makes edits transactional: checked, all or nothing, with one id to take each back.

  txedit sub -y tool@v1 tool@v2                                           # lands at once, and says where
  txedit -e 'tx.edit("src/app.ts", "parse(cfg)", "parse(cfg, strict)")'   # prints the diff and an id
  txedit apply <id>                                                       # lands it, and prints an undo id
  txedit apply <undo-id>                                                  # reverts it

Commands:
${table(rows)}
\`txedit COMMAND --help\` gives flags and examples. \`txedit skill\` prints the manual for agents.
`;
}
