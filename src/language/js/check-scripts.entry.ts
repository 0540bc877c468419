// Parses the scripts that could overflow oxc's native stack, which ends a process. Prints one verdict a line.
import fs from "node:fs";
import { judgeScript, type Script } from "../../language/js/oxc.ts";

for (const script of JSON.parse(fs.readFileSync(0, "utf8")) as Script[])
  process.stdout.write(`${JSON.stringify(judgeScript(script))}\n`);
