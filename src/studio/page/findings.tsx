import type { VNode } from "preact";
import { groupBy } from "../../base/collections.ts";
import { type Finding, type FindingCode, notesOf, problemsOf, withCode } from "../../base/finding.ts";
import { count, printable } from "../../base/wording.ts";
import type { Answer } from "./calls.ts";
import { Callout, Notes, Prose } from "./parts.tsx";

/** Any other finding is a warning, so that a new kind is never played down. */
const TONES: Partial<Record<FindingCode, "bad" | "plain">> = {
  "read-only": "bad",
  lost: "bad",
  "only-copy": "bad",
  merged: "plain",
  followed: "plain",
  unchecked: "plain",
  "made-since": "plain",
  "folder-kept": "plain",
};
const GRAVEST_FIRST = ["bad", "warn", "plain"] as const;
const LISTED = 50;

interface PlacesProps {
  tone: "bad" | "warn";
  title: string;
  rows: [place: string, what: string][];
}

function Places({ tone, title, rows }: PlacesProps): VNode | null {
  if (rows.length === 0) return null;
  return (
    <Callout tone={tone} title={title}>
      <ul>
        {rows.slice(0, LISTED).map(([place, what], index) => (
          <li key={index}>
            <code>{printable(place)}</code> {printable(what)}
          </li>
        ))}
        {rows.length > LISTED && <li>and {rows.length - LISTED} more</li>}
      </ul>
    </Callout>
  );
}

/** Findings in the command line's words. */
function FindingNotes({ findings }: { findings: readonly Finding[] }): VNode[] {
  const byTone = groupBy(findings, ({ code }) => TONES[code] ?? "warn");
  return GRAVEST_FIRST.flatMap((tone) =>
    notesOf(byTone.get(tone) ?? []).map((note) => (
      <Callout key={note} tone={tone}>
        <Prose text={note} />
      </Callout>
    )),
  );
}

/** What to know before confirming. */
export function Findings({ forecast }: { forecast: Answer<"forecast"> }): VNode {
  const { findings, broken, remarks, writes, isClean } = forecast;
  const syntax = problemsOf(withCode(findings, "syntax"));
  // The imports are listed one by one, which says more than the findings that sum them up.
  const others = broken.length > 0 ? findings.filter(({ code }) => code !== "broken-import") : findings;
  return (
    <>
      <Places
        tone="bad"
        title={count(syntax.length, "syntax problem")}
        rows={syntax.map(({ path, line, column, message }) => [`${path}:${line}:${column}`, message])}
      />
      <Places
        tone="warn"
        title={`${count(broken.length, "import")} would break`}
        rows={broken.map(({ importer, line, symbol, path }) => [
          `${importer}:${line}`,
          symbol === "*" ? `imports ${path}` : `imports ${symbol} from ${path}`,
        ])}
      />
      <FindingNotes findings={others} />
      {writes > 0 && isClean && (
        <Callout tone="good">No conflicts, syntax problems or broken JS/TS imports found.</Callout>
      )}
      <Notes notes={remarks} />
    </>
  );
}
