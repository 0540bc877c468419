import { type Problem, TxError } from "../../base/error.ts";
import { byteSize, clip } from "../../base/wording.ts";
import { LineIndex } from "../../text/lines.ts";
import { checkerFor } from "./choose.ts";
import { type Checker, type Complaint, notJudged, type Subject } from "./verdict.ts";
import { parsable } from "../tree-sitter.ts";

const MESSAGE_LENGTH = 200;

export function toProblems({ path, text }: Subject, complaints: readonly Complaint[]): Problem[] {
  if (complaints.length === 0) return [];
  const lines = new LineIndex(text);
  // A problem at the end of the text belongs to its last line.
  const end = text.trimEnd().length;
  return complaints.map(({ start, message }) => ({
    path,
    ...lines.position(Math.min(start, end)),
    message: clip(message, MESSAGE_LENGTH),
  }));
}

export function tooLarge({ maxLength }: Checker): string {
  return `is over ${byteSize(maxLength)}`;
}

/** The syntax problems of one text, old or new. A text that cannot be judged is an error, never an empty list. */
export function problemsIn(path: string, text: string): Problem[] {
  const checker = checkerFor(path, text);
  const hint = "Check it with the language's own tools after landing.";
  if (!checker) throw new TxError("NOT_FOUND", `txedit has no parser for ${path}`, hint);
  const subject = { path, text: parsable(text) };
  const isTooLarge = text.length > checker.maxLength;
  const { complaints, unchecked } = isTooLarge ? notJudged(tooLarge(checker)) : checker.check([subject])[0]!;
  if (unchecked) throw new TxError("LIMIT", `${path} ${unchecked}, so its syntax cannot be checked`, hint);
  const certain = complaints.filter(({ isDoubtful }) => !isDoubtful);
  return toProblems(subject, checker.echoes ? certain.slice(0, 1) : certain);
}
