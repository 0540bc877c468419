import { disk } from "../../base/disk.ts";
import { TxError } from "../../base/error.ts";
import { packageFile } from "../../base/packages.ts";
import type { Command } from "../command.ts";

const read = (file: string): string => disk.readFileSync(packageFile(file), "utf8");

function topicNamed(name: string): string {
  const sections = read("skill-topics.md")
    .split(/^(?=## )/m)
    .slice(1);
  const names = sections.map((section) => /^## (.*)/.exec(section)![1]!);
  if (names.includes(name)) return `${sections[names.indexOf(name)]!.trimEnd()}\n`;
  throw new TxError("USAGE", `the manual has no topic "${name}"`, `Give one of: ${names.join(", ")}.`);
}

export const skillCommand: Command = {
  usage: "[TOPIC]",
  about: "Print the manual for agents. The topics script, patterns and history hold what is needed less often.",
  arity: [0, 1],
  flags: {},
  examples: ["txedit skill", "txedit skill script"],
  async run({ positionals: [topic] }) {
    const result = { ok: true, skill: topic === undefined ? read("skill.md") : topicNamed(topic) };
    return { result, text: result.skill };
  },
};
