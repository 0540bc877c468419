import type { ComponentChildren, RenderableProps, VNode } from "preact";
import { useState } from "preact/hooks";
import type { Problem } from "../../base/error.ts";
import { printable } from "../../base/wording.ts";
import type { ComparedFile, Subject } from "../../workspace/history/comparison.ts";
import type { FileView } from "../../present/view/rows.ts";
import { symbolLists } from "../../present/view/wording.ts";
import { type Loaded, useCall } from "./calls.ts";
import { DiffLines, type LinesProps } from "./diff-lines.tsx";
import type { FileHunk } from "./hunk-control.tsx";
import { FailureCallout, LineCounts } from "./parts.tsx";
import { VirtualList } from "./virtual-list.tsx";

interface Props {
  /** `key` names it on the server. */
  comparison: { key: string; problems: Problem[] };
  files: ComparedFile[];
  isSplit: boolean;
  /** A new object scrolls to its file again. */
  current?: { path: string };
  leading?: (file: ComparedFile) => ComponentChildren;
  trailing?: (file: ComparedFile) => ComponentChildren;
  /** The files whose hunks can be chosen, and what stands above each of those. */
  hunks?: { isOffered(file: ComparedFile): boolean; draw(hunk: FileHunk): ComponentChildren };
}

const LINE_HEIGHT = 20;
const HEADER_HEIGHT = 52;
const CONTEXT_LINES = 6;
const MOST_LINES_GUESSED = 400;

const guessedHeight = ({ added, removed, uncounted }: ComparedFile): number =>
  LINE_HEIGHT * Math.min(MOST_LINES_GUESSED, (uncounted ? CONTEXT_LINES : added + removed) + CONTEXT_LINES);

function PathName({ path }: { path: string }): VNode {
  const start = path.lastIndexOf("/") + 1;
  return (
    <span class="path">
      <span class="faint">{printable(path.slice(0, start))}</span>
      {printable(path.slice(start))}
    </span>
  );
}

function Body({ view: { value, failure }, ...lines }: LinesProps & { view: Loaded<FileView> }): VNode {
  if (!value) return <FailureCallout failure={failure} />;
  const symbols = symbolLists(value.symbols);
  return (
    <>
      {value.facts.length + symbols.length > 0 && (
        <div class="facts">
          {value.facts.map((fact) => (
            <span key={fact}>{fact}</span>
          ))}
          {symbols.map(({ label, names }) => (
            <span key={label} class="symbols">
              {label}
              {names.map(({ sign, name }) => (
                <code key={sign + name} class={sign === "+" ? "plus" : "minus"}>
                  {sign}
                  {name}
                </code>
              ))}
            </span>
          ))}
        </div>
      )}
      <DiffLines rows={value.rows} {...lines} />
    </>
  );
}

function FileCard({
  file,
  comparison,
  isSplit,
  current,
  leading,
  trailing,
  hunks,
}: Props & { file: ComparedFile }): VNode {
  const [opened, setOpened] = useState<string[]>([]);
  const { path, from, status } = file;
  const view = useCall("file", { key: comparison.key, path, opened, hunks: hunks?.isOffered(file) });
  return (
    <article class="card" aria-label={printable(path)} aria-current={path === current?.path}>
      <header>
        {leading?.(file)}
        <span class="names">
          {from !== undefined && (
            <>
              <PathName path={from} />
              <span class="faint">→</span>
            </>
          )}
          <PathName path={path} />
        </span>
        {status !== "modified" && <span class={`tag ${status}`}>{status}</span>}
        {file.unrecorded && <span class="tag modified">written</span>}
        <LineCounts {...file} />
        {file.author && <span class="author">by {file.author}</span>}
        <span class="spacer" />
        {trailing?.(file)}
      </header>
      {!view.value && !view.failure && <div style={{ height: `${guessedHeight(file)}px` }} />}
      <Body
        view={view}
        isSplit={isSplit && status !== "added" && status !== "deleted"}
        problems={comparison.problems.filter((problem) => problem.path === path)}
        onExpand={(gap) => setOpened([...opened, gap])}
        aboveHunk={(line) => hunks?.draw({ file, line, lines: view.value!.hunks! })}
      />
    </article>
  );
}

/** Every file of a comparison in one scroll. Each is read when it comes into view. */
export function DiffList(props: Props): VNode {
  const { files, current } = props;
  return (
    <VirtualList
      items={files}
      keyOf={({ path }) => path}
      estimate={(file) => HEADER_HEIGHT + guessedHeight(file)}
      overscan={1}
      align="start"
      show={files.findIndex(({ path }) => path === current?.path)}
      showAgain={current}
      attributes={{ class: "diffs", tabIndex: 0, role: "region", "aria-label": "Diff" }}
    >
      {(file) => <FileCard {...props} file={file} />}
    </VirtualList>
  );
}

/** A file that the step left alone, as it was at that moment. */
export function UnchangedFile({ subject, path, children }: RenderableProps<{ subject: Subject; path: string }>): VNode {
  const view = useCall("unchangedFile", { ...subject, path });
  return (
    <div class="diffs" tabIndex={0} role="region" aria-label="File">
      <article class="card" aria-label={printable(path)}>
        <header>
          <PathName path={path} />
          <span class="tag">unchanged</span>
          <span class="spacer" />
          {children}
        </header>
        <Body view={view} isSplit={false} problems={[]} onExpand={() => {}} />
      </article>
    </div>
  );
}
