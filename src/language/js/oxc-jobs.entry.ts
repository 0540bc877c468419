// Runs a job on scripts that could crash oxc. Each answer is written at once, so that a crash loses none before it.
import fs from "node:fs";
import { checkJob } from "./check.ts";
import { linkageJob } from "./imports/linkage.ts";
import { scanJob } from "./imports/module-record.ts";
import { cleanJob, runUnguarded, type Job, type Script } from "./oxc.ts";
import { transformJob } from "./transform.ts";

const JOBS: Job<unknown>[] = [checkJob, cleanJob, linkageJob, scanJob, transformJob];
const job = JOBS.find(({ name }) => name === process.argv[2])!;

async function answerAll(scripts: Script[]): Promise<void> {
  for (const script of scripts) {
    const answer = runUnguarded(job, script, { isLast: script === scripts.at(-1) });
    await new Promise((written) => process.stdout.write(`${JSON.stringify(answer)}\n`, written));
  }
}

void answerAll(JSON.parse(fs.readFileSync(0, "utf8")) as Script[]);
