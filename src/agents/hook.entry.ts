import { EXIT } from "../base/error.ts";
import { exitProcess } from "../base/exit.ts";
import { runHook } from "./hook.ts";

const [agent, ...flags] = process.argv.slice(3);

void runHook(agent!, { reportsAllTools: flags.includes("--all-tools") }).finally(() => exitProcess(EXIT.done));
