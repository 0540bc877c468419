import { node } from "../lib/processes.mjs";
import { count } from "../lib/report.mjs";

/** bench/studio.mjs fixes its own number of runs. */
export const size = 1000;
const SCRIPT = `import { measureStudio } from ${JSON.stringify(new URL("../studio.mjs", import.meta.url).href)};
console.log(JSON.stringify(await measureStudio(Number(process.argv[2]))));`;

export function measure(trial) {
  // In a process of its own, so that the server and the browser get the temporary HOME.
  const command = node(trial.aside("studio.mjs", SCRIPT), String(trial.size));
  trial.replay("the whole measurement", command);
  const { milliseconds, startMilliseconds } = JSON.parse(trial.run(command).stdout);
  return [
    {
      work: `the studio's first view, with ${count(trial.size)} steps and a ${count(trial.size)}-file plan`,
      ours: { ms: milliseconds },
      limitMs: 1000,
    },
    { work: "the studio's start, until it prints its address", ours: { ms: startMilliseconds } },
  ];
}
