import { logFailure, runHook } from "./hook.ts";
import { EXIT } from "../base/error.ts";
import { exitProcess } from "../base/exit.ts";
import { isTerminal, readInput, STDIN } from "../base/terminal.ts";

const agent = process.argv.at(-1)!;

void (async () => runHook(agent, isTerminal(STDIN) ? "" : readInput().toString()))()
  .catch((error: unknown) => logFailure(agent, error))
  .finally(() => exitProcess(EXIT.done));
