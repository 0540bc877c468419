import { TxError } from "../../base/error.ts";
import { clip } from "../../base/wording.ts";
import type { Span } from "../../text/splice.ts";

/** A parser's complaint about one text. */
export interface Complaint extends Span {
  message: string;
  /** Equal for two complaints that may be one problem. By default the message without its numbers. */
  kind?: string;
  /** The code may be valid and only too new for the parser, so the complaint never blocks. */
  isDoubtful?: boolean;
}

export interface Verdict {
  complaints: Complaint[];
  /** Where the parser gave up, if it did: problems past this offset went unseen. */
  horizon?: number;
  /** Why the text could not be judged, as the end of a sentence that begins with the file's path. */
  unchecked?: string;
  note?: string;
  /** Keys that the change gives twice, in a language that allows it. */
  duplicates?: Complaint[];
}

export interface Subject {
  readonly path: string;
  readonly text: string;
  /** The same file before the change, from which a checker may learn its dialect. */
  readonly earlier?: () => Subject | undefined;
}

/** Judges all the files of one language in one go. */
export interface Checker {
  readonly maxLength: number;
  check(subjects: readonly Subject[]): Verdict[];
  /** For much text: tells on other threads which texts are clean, so that `check` is left only the rest. */
  clearInBackground?(subjects: readonly Subject[]): Promise<boolean[]>;
  /** A parser that reads on after an error, for the text past the horizon. */
  fallback?(): Checker;
  /** Complaints after the first new one tend to be its echoes. */
  readonly echoes?: boolean;
}

export const CLEAN: Verdict = { complaints: [] };

export function notJudged(reason: string): Verdict {
  return { complaints: [], unchecked: reason };
}

export function complaintAt(offset: number, message: string): Complaint {
  return { start: offset, end: offset, message };
}

const QUOTED_LENGTH = 40;

/** The start of some code, for a message. */
export function quoted(code: string): string {
  const head = code.slice(0, QUOTED_LENGTH + 1).trim();
  return clip(head.split(/\r?\n/, 1)[0]!, QUOTED_LENGTH);
}

export function asDoubt(complaint: Complaint): Complaint {
  return { ...complaint, isDoubtful: true };
}

/** A text with more complaints than this is not in the language, and is read no further. */
export const MAX_COMPLAINTS = 1000;
export const TOO_DEEP = notJudged("is nested too deeply for the parser");

export function horizonOf(complaints: readonly Complaint[]): number | undefined {
  return complaints.length === MAX_COMPLAINTS ? complaints.at(-1)!.start : undefined;
}

/** `check` for a parser that takes one text at a time, and may run out of stack or time on it. */
export function oneByOne(judge: (subject: Subject) => Verdict): Checker["check"] {
  return (subjects) =>
    subjects.map((subject) => {
      try {
        return judge(subject);
      } catch (error) {
        if (error instanceof RangeError) return TOO_DEEP;
        if (error instanceof TxError && error.code === "LIMIT") return notJudged("took too long to parse");
        throw error;
      }
    });
}
