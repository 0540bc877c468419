import { EXIT } from "../base/error.ts";
import { exitProcess } from "../base/exit.ts";
import { allowHeapTuning } from "../base/heap.ts";
import { runHook } from "./hook.ts";

allowHeapTuning();

const [agent, ...flags] = process.argv.slice(3);

void runHook(agent!, { reportsAllTools: flags.includes("--all-tools") }).finally(() => exitProcess(EXIT.done));
