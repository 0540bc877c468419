import { allowHeapTuning } from "../base/heap.ts";
import { main } from "./main.ts";

allowHeapTuning();

// Most source files are just too large for the default pool, and an allocation of its own costs more than reading one.
Buffer.poolSize = 256 * 1024;

void main(process.argv.slice(2));
