import { TxError } from "../base/error.ts";
import type { Span } from "../text/splice.ts";
import type { Stage, TextFile } from "./stage.ts";

/** For each file, the spans that a script has been given, with the text that each held then. */
const given = new WeakMap<Stage, Map<string, Map<string, string>>>();

const keyOf = ({ start, end }: Span): string => `${start}..${end}`;

export function rememberSpans(stage: Stage, { file, text }: TextFile, spans: readonly Span[]): void {
  const files = given.get(stage) ?? new Map<string, Map<string, string>>();
  const known = files.get(file) ?? new Map<string, string>();
  given.set(stage, files.set(file, known));
  for (const span of spans) known.set(keyOf(span), text.slice(span.start, span.end));
}

/** Runs `splice`, unless a span that the script was given holds other text by now: splicing there would garble the file. */
export function usingSpans(
  stage: Stage,
  { file, path, text }: TextFile,
  spans: readonly Span[],
  splice: () => void,
): void {
  const known = given.get(stage)?.get(file);
  const stale =
    known &&
    spans.find((span) => known.has(keyOf(span)) && known.get(keyOf(span)) !== text.slice(span.start, span.end));
  if (stale) {
    throw new TxError(
      "COLLISION",
      `${path} has been edited since the span ${keyOf(stale)} was found, and other text stands there now`,
      "Call tx.find or tx.grep again after the edit, or give all of a file's spans to one tx.splice.",
    );
  }
  splice();
  for (const span of spans) known?.delete(keyOf(span));
}
