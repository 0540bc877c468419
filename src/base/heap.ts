import type V8 from "node:v8";
import { loadPackage } from "./packages.ts";

/** Left alone, V8 lets its heap grow to four times what is in use before it collects. */
const GROWTH_PERCENT = 10;

let mayTune = false;

/** For txedit's own processes. A program that uses the library keeps its own settings. */
export function allowHeapTuning(): void {
  mayTune = true;
}

/** Trades a little time for memory from now on. It is for work that is large or long. */
export function keepHeapSmall(): void {
  if (!mayTune) return;
  mayTune = false;
  loadPackage<typeof V8>("node:v8").setFlagsFromString(`--heap-growing-percent=${GROWTH_PERCENT}`);
}
