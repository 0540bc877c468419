import { FILE, measureEdits } from "../lib/many-edits.mjs";

export const size = 1000;
export const growth = "only";

export const measure = (trial) =>
  measureEdits(trial, "as a `tx.edit` call each", `for (const pair of pairs) tx.edit("${FILE}", ...pair);`);
