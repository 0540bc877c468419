import { type ComponentChild, Fragment, h, type VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Problem } from "../../base/error.ts";
import { count, printable } from "../../base/wording.ts";
import type { Span } from "../../present/view/highlight.ts";
import type { GapRow, LineRow, Row } from "../../present/view/rows.ts";

type Band = GapRow | { left?: LineRow; right?: LineRow };

const FIRST_ROWS = 400;
const MORE_ROWS = 2000;
const SIGN_CLASSES = { " ": "same", "-": "del", "+": "ins" };

/** Side by side, each added line stands next to the first removed line above it that has no partner yet. */
function toBands(rows: readonly Row[], isSplit: boolean): Band[] {
  const bands: Band[] = [];
  let unpaired = 0;
  for (const row of rows) {
    if ("gap" in row || row.sign === " ") unpaired = bands.push("gap" in row ? row : { left: row, right: row });
    else if (row.sign === "-") bands.push({ left: row });
    else if (isSplit && unpaired < bands.length) Object.assign(bands[unpaired++]!, { right: row });
    else unpaired = bands.push({ right: row });
  }
  return bands;
}

function drawSpan({ text, token, changed, escaped }: Span, key: number): ComponentChild {
  const style = escaped ? { class: "escape", title: "An invisible character" } : { class: token };
  return h(changed ? "mark" : "span", { key, ...style }, text);
}

/** The bands up to the one that has `limit` before it. Unchanged lines that were asked for do not push a change out. */
function firstBands(bands: Band[], limit: number, hasOpened: boolean): Band[] {
  let counted = 0;
  const isUnchanged = (band: Band): boolean => "gap" in band || band.left?.sign === " ";
  return bands.filter((band) => (hasOpened && isUnchanged(band) ? counted : counted++) < limit);
}

function Cells({ row, numbers }: { row: LineRow | undefined; numbers: readonly ("old" | "new")[] }): VNode {
  const tone = row ? SIGN_CLASSES[row.sign] : "blank";
  return (
    <>
      {numbers.map((side) => (
        <span key={side} class={`number ${tone}`}>
          {row?.[side]}
        </span>
      ))}
      <span class={`code ${tone}`} data-sign={row?.sign}>
        {row?.spans.map(drawSpan)}
        {row?.remark && <span class="remark">{row.remark}</span>}
      </span>
    </>
  );
}

function ProblemLines({ problems }: { problems: Problem[] }): VNode[] {
  return problems.map(({ line, column, message }, index) => (
    <div key={index} class="problem">
      {line}:{column} {printable(message)}
    </div>
  ));
}

function HunkBar({ row, draw }: { row: LineRow | undefined; draw: LinesProps["aboveHunk"] }): VNode | null {
  if (row?.hunk === undefined || !draw) return null;
  return <div class="hunk">{draw(row.hunk)}</div>;
}

export interface LinesProps {
  isSplit: boolean;
  problems: Problem[];
  onExpand: (gap: string) => void;
  /** What stands above a hunk, given the line that names it. */
  aboveHunk?: (line: number) => ComponentChild;
}

export function DiffLines({ rows, isSplit, problems, onExpand, aboveHunk }: LinesProps & { rows: Row[] }): VNode {
  const [shown, setShown] = useState(FIRST_ROWS);
  const bands = useMemo(() => toBands(rows, isSplit), [rows, isSplit]);
  const [hasOpened, setHasOpened] = useState(false);
  const drawn = firstBands(bands, shown, hasOpened);
  const open = ({ name }: GapRow): void => {
    setHasOpened(true);
    onExpand(name);
  };
  const drawnLines = new Set(drawn.map((band) => ("gap" in band ? undefined : band.right?.new)));
  return (
    <div class={isSplit ? "lines split" : "lines"}>
      <ProblemLines problems={problems.filter(({ line }) => !drawnLines.has(line))} />
      {drawn.map((band, index) =>
        "gap" in band ? (
          <button key={`gap ${band.name}`} type="button" class="gap" title="Show more lines" onClick={() => open(band)}>
            {count(band.gap, "unchanged line")}
          </button>
        ) : (
          <Fragment key={index}>
            <HunkBar row={band.left ?? band.right} draw={aboveHunk} />
            <div class="band">
              {isSplit ? (
                <>
                  <Cells row={band.left} numbers={["old"]} />
                  <Cells row={band.right} numbers={["new"]} />
                </>
              ) : (
                <Cells row={band.left ?? band.right} numbers={["old", "new"]} />
              )}
            </div>
            <ProblemLines problems={problems.filter(({ line }) => line === band.right?.new)} />
          </Fragment>
        ),
      )}
      {bands.length > drawn.length && (
        <button type="button" class="gap more" onClick={() => setShown(shown + MORE_ROWS)}>
          Show more ({count(bands.length - drawn.length, "line")} left)
        </button>
      )}
    </div>
  );
}
