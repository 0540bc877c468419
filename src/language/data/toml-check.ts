import type * as Toml from "smol-toml";
import { loadPackage } from "../../base/packages.ts";
import { LineIndex } from "../../text/lines.ts";
import { type Checker, type Complaint, complaintAt, oneByOne, type Subject, type Verdict } from "../gate/verdict.ts";

const MAX_LENGTH = 4 * 1024 * 1024;
const MAX_COMPLAINTS = 20;

/** The parser stops at its first error. To see past an old one, its line is blanked and the text parsed again. */
function judge({ text }: Subject): Verdict {
  const { parse, TomlError } = loadPackage<typeof Toml>("smol-toml");
  const complaints: Complaint[] = [];
  for (let rest = text; complaints.length < MAX_COMPLAINTS;) {
    try {
      parse(rest, { integersAsBigInt: true });
      return { complaints };
    } catch (error) {
      if (!(error instanceof TomlError)) throw error;
      const lines = new LineIndex(rest);
      const start = lines.start(error.line);
      const line = lines.text(error.line);
      if (line.trim() === "" && complaints.length > 0) break;
      const message = error.message.split("\n", 1)[0]!.replace("Invalid TOML document: ", "");
      complaints.push(complaintAt(Math.min(start + error.column - 1, text.length), message));
      rest = rest.slice(0, start) + " ".repeat(line.length) + rest.slice(start + line.length);
    }
  }
  return { complaints, horizon: complaints.at(-1)!.start };
}

export const tomlChecker: Checker = { maxLength: MAX_LENGTH, echoes: true, check: oneByOne(judge) };
