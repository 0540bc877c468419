// A row gives lines of four kinds:
//   { work, ours, against, theirs, limit?, aim? }   a ratio of times; `ours` and `theirs` are { ms, peak? }
//   { work, ours, limitMs? }                        a time
//   { work, bytes, limitBytes? }                    a size
//   { work, characters, against, theirs, limit }    a ratio of characters
// and { work, failed: true } stands for a row that gave no figures.
import os from "node:os";
import { MB } from "./installation.mjs";

export const GROWTH = 10;
const SECOND = 1000;

export const count = (number) => number.toLocaleString("en-US");
const figure = (number) => count(number >= 100 ? Math.round(number) : Number(number.toPrecision(number >= 1 ? 3 : 2)));
const time = (ms) => (ms >= SECOND ? `${figure(ms / SECOND)} s` : `${figure(ms)} ms`);
export const size = (bytes) => `${figure(bytes / MB)} MB`;
const times = (ratio) => `${figure(ratio)}×`;
const bound = (ratio) => (ratio < 1 ? `1/${figure(1 / ratio)}` : times(ratio));
const optional = (format, value) => (value === undefined ? "" : format(value));

function verdict(value, limit, aim) {
  if (limit === undefined) return "";
  return value > limit ? "**over**" : value <= aim ? "aim met" : "holds";
}

function table(header, rows) {
  return [header, header.map(() => "---"), ...rows]
    .map((cells) => `| ${header.map((_, column) => cells[column] ?? "").join(" | ")} |`)
    .join("\n");
}

function characterCells({ work, characters, against, theirs, limit }) {
  const ratio = characters / theirs;
  return [
    work,
    `${count(characters)} characters`,
    against,
    count(theirs),
    times(ratio),
    bound(limit),
    "",
    verdict(ratio, limit),
  ];
}

function cells({ work, failed, ours, against, theirs, limit, aim, limitMs, bytes, limitBytes }) {
  if (failed) return [work, "", "", "", "", "", "", "**failed**"];
  if (!ours) return [work, size(bytes), "", "", "", optional(size, limitBytes), "", verdict(bytes, limitBytes)];
  const ratio = theirs && ours.ms / theirs.ms;
  const judged = limitMs
    ? [time(limitMs), "", verdict(ours.ms, limitMs)]
    : [optional(bound, limit), optional(bound, aim), verdict(ratio, limit, aim)];
  return [
    work,
    time(ours.ms),
    against,
    optional(time, theirs?.ms),
    optional(times, ratio),
    ...judged,
    optional(size, ours.peak),
    optional(size, theirs?.peak),
  ];
}

export function ratioTable(lines) {
  return table(
    ["Work", "txedit", "Against", "Peer", "Ratio", "At most", "Aim", "Result", "Peak memory", "Peer's"],
    lines.map((line) => (line.characters ? characterCells(line) : cells(line))),
  );
}

/** Takes [small, large] pairs of lines. A line may set `growthLimit`, and `peakLimit` for the large side. */
export function growthTable(pairs) {
  const rows = pairs.map(([small, large]) => {
    if (large.failed) return [large.work, "", "", "", "", "", "", "", "**failed**"];
    const { growthLimit = GROWTH, peakLimit } = large;
    const step = (format, [from, to]) =>
      from === undefined ? ["", "", ""] : [format(from), format(to), times(to / from)];
    const [ms, bytes] = [
      [small, large].map((line) => line.ours?.ms),
      [small, large].map((line) => line.ours?.peak ?? line.bytes),
    ];
    const isOver = [ms, bytes].some(([from, to]) => to / from > growthLimit) || bytes[1] > peakLimit;
    const limits = times(growthLimit) + optional((limit) => `, ${size(limit)}`, peakLimit);
    return [large.work, ...step(time, ms), ...step(size, bytes), limits, isOver ? "**over**" : "holds"];
  });
  return table(
    ["Work", "Time at a tenth", "Time", "Growth", "Memory at a tenth", "Memory", "Growth", "At most", "Result"],
    rows,
  );
}

export function machine() {
  return (
    `${os.cpus()[0]?.model.trim()}, ${os.availableParallelism()} cores, ${Math.round(os.totalmem() / 2 ** 30)} GiB, ${os.type()} ${os.release()} ${os.arch()}, ` +
    `Node ${process.versions.node}, load ${os.loadavg()[0].toFixed(1)} at the start`
  );
}
