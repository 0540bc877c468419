import { node } from "../lib/processes.mjs";

/** bench/studio.mjs fixes its own size and number of runs. */
export const growth = false;
const SCRIPT = `import { measureStudio } from ${JSON.stringify(new URL("../studio.mjs", import.meta.url).href)};
console.log(JSON.stringify(await measureStudio()));`;

export function measure(trial) {
  // In a process of its own, so that the server and the browser get the temporary HOME.
  const command = node(trial.aside("studio.mjs", SCRIPT));
  trial.replay("the whole measurement", command);
  const { milliseconds, startMilliseconds } = JSON.parse(trial.run(command).stdout);
  return [
    {
      work: "the studio's first view, with 1,000 steps and a 1,000-file plan",
      ours: { ms: milliseconds },
      limitMs: 1000,
    },
    { work: "the studio's start, until it prints its address", ours: { ms: startMilliseconds } },
  ];
}
