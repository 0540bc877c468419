import type * as Xml from "@rgrove/parse-xml";
import { loadPackage } from "../../base/packages.ts";
import { type Checker, CLEAN, complaintAt, notJudged, oneByOne, type Subject, type Verdict } from "../gate/verdict.ts";

const MAX_LENGTH = 4 * 1024 * 1024;

/** Checks that the text is well formed. No schema or DTD is read, and no entity is expanded. */
function judge({ path, text }: Subject): Verdict {
  if (/\.plist$/i.test(path) && /^\s*[{(/"]/.test(text)) return notJudged("is a property list that is not XML");
  const { parseXml, XmlError } = loadPackage<typeof Xml>("@rgrove/parse-xml");
  try {
    // A document type may define any entity.
    parseXml(text, { ignoreUndefinedEntities: text.includes("<!DOCTYPE") });
    return CLEAN;
  } catch (error) {
    if (!(error instanceof XmlError)) throw error;
    // The parser counts code points.
    const start = Array.from(text).slice(0, error.pos).join("").length;
    const message = error.message.replace(/ \(line \d+, column \d+\)\n[^]*/, "");
    return { complaints: [complaintAt(start, message)], horizon: start };
  }
}

export const xmlChecker: Checker = { maxLength: MAX_LENGTH, check: oneByOne(judge) };
