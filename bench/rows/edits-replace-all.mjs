import { FILE, measureEdits } from "../lib/many-edits.mjs";

export const size = 1000;
export const growth = "only";

export const measure = (trial) =>
  measureEdits(trial, "as one `tx.replaceAll`", `tx.replaceAll("${FILE}", "before(", "after(");`);
