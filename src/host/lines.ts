import type { Readable } from "node:stream";

/** Hands over each whole line. node:readline will not do: it also splits at U+2028, which JSON leaves as it is. */
export function readLines(stream: Readable, onLine: (line: string) => void): void {
  let pending = "";
  stream.setEncoding("utf8").on("data", (text: string) => {
    const lines = text.split("\n");
    lines[0] = pending + lines[0];
    pending = lines.pop()!;
    lines.forEach((line) => onLine(line));
  });
}
