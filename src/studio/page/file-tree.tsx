import type { ComponentChildren, VNode } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { printable } from "../../base/wording.ts";
import type { ComparedFile } from "../../workspace/history/comparison.ts";
import { lineTotals, STATUS_LETTERS } from "../../change/file-summary.ts";
import { Icon, LineCounts } from "./parts.tsx";
import { hasTick, type Ticks } from "./ticks.ts";
import { type TreeRow, treeRows } from "./tree-rows.ts";
import { VirtualList } from "./virtual-list.tsx";

interface Props {
  changed: ComparedFile[];
  unchanged: readonly string[] | undefined;
  current: string | undefined;
  flawed: ReadonlySet<string>;
  ticks: Ticks | undefined;
  onOpen: (path: string) => void;
  children: ComponentChildren;
}

const ROW_HEIGHT = 26;

interface TickProps {
  files: readonly ComparedFile[];
  ticks: Ticks;
  label: string;
  tabIndex?: number;
}

export function Tick({ files, ticks, label, tabIndex }: TickProps): VNode {
  const waiting = files.filter(({ done }) => !done);
  const isWhole = waiting.length > 0 && waiting.every(ticks.isTicked);
  return (
    <input
      type="checkbox"
      tabIndex={tabIndex}
      aria-label={label}
      disabled={waiting.length === 0}
      checked={isWhole}
      indeterminate={!isWhole && waiting.some((file) => hasTick(ticks, file))}
      onClick={(event) => event.stopPropagation()}
      onChange={() => ticks.toggle(waiting)}
    />
  );
}

interface RowProps extends Pick<Props, "flawed" | "ticks"> {
  row: TreeRow;
  id: string;
  isSelected: boolean;
  onClick: () => void;
}

function Row({ row, id, isSelected, flawed, ticks, onClick }: RowProps): VNode {
  const file = row.isFolder ? undefined : row.changed[0];
  const isChanged = row.changed.length > 0;
  return (
    <div
      id={id}
      role="treeitem"
      aria-level={row.depth + 1}
      aria-selected={isSelected}
      aria-expanded={row.isFolder ? row.isOpen : undefined}
      class={`node ${isChanged ? "" : "unchanged"}`}
      style={{ "--depth": row.depth }}
      title={printable(row.path)}
      onClick={onClick}
    >
      {ticks && isChanged && <Tick files={row.changed} ticks={ticks} label={printable(row.path)} tabIndex={-1} />}
      {ticks && !isChanged && <span class="status" />}
      <span class={`status indented ${file?.status ?? ""}`}>
        {row.isFolder && <Icon name={row.isOpen ? "down" : "right"} />}
        {file && STATUS_LETTERS[file.status]}
      </span>
      <span class={`title ${flawed.has(row.path) ? "flawed" : ""}`}>{printable(row.name)}</span>
      {!row.isOpen && <LineCounts {...lineTotals(row.changed)} />}
    </div>
  );
}

function passes(filter: string, path: string): boolean {
  return path.toLowerCase().includes(filter.toLowerCase());
}

interface Tree {
  rows: TreeRow[];
  /** The index of the selected row. */
  cursor: number;
  /** Opens a file, or folds or unfolds a folder. */
  activate(row: TreeRow | undefined): void;
  onKeyDown(event: KeyboardEvent): void;
}

function useTree({ changed, unchanged, current, ticks, onOpen }: Props, filter: string): Tree {
  const [opened, setOpened] = useState(new Map<string, boolean>());
  const [folder, setFolder] = useState<string>();
  useEffect(() => setFolder(undefined), [current]);
  const rows = useMemo(() => {
    const matches = (path: string): boolean => passes(filter, path);
    return treeRows(
      changed.filter(({ path }) => matches(path)),
      (unchanged ?? []).filter(matches),
      (path, holdsChanges) => filter !== "" || (opened.get(path) ?? holdsChanges),
    );
  }, [changed, unchanged, filter, opened]);
  const cursor = rows.findIndex(({ path }) => path === (folder ?? current));

  function goTo(row: TreeRow | undefined): void {
    if (!row) return;
    setFolder(row.isFolder ? row.path : undefined);
    if (!row.isFolder) onOpen(row.path);
  }

  function activate(row: TreeRow | undefined): void {
    goTo(row);
    if (row?.isFolder) setOpened(new Map(opened).set(row.path, !row.isOpen));
  }

  function onKeyDown(event: KeyboardEvent): void {
    const action = {
      ArrowDown: () => goTo(rows[cursor + 1]),
      ArrowUp: () => goTo(rows[cursor - 1]),
      Enter: () => activate(rows[cursor]),
      x: () => ticks?.toggle(rows[cursor]?.changed ?? []),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  return { rows, cursor, activate, onKeyDown };
}

export function FileTree(props: Props): VNode {
  const { changed, flawed, ticks, children } = props;
  const [filter, setFilter] = useState("");
  const { rows, cursor, activate, onKeyDown } = useTree(props, filter);
  const shown = changed.filter(({ path }) => passes(filter, path));
  return (
    <section class="files" aria-label="Files">
      <div class="tools">
        {children}
        <div class="line">
          {ticks && <Tick files={shown} ticks={ticks} label={filter ? "Tick all shown" : "Tick all"} />}
          <input
            type="search"
            id="filter"
            placeholder="Filter files"
            aria-label="Filter files"
            value={filter}
            onInput={(event) => setFilter(event.currentTarget.value)}
          />
        </div>
      </div>
      {rows.length === 0 && <p class="nothing">{filter ? "No file matches." : "No files."}</p>}
      <VirtualList
        items={rows}
        keyOf={({ path }) => path}
        estimate={() => ROW_HEIGHT}
        show={cursor}
        attributes={{
          class: "tree",
          role: "tree",
          tabIndex: 0,
          "aria-label": "Files",
          "aria-activedescendant": `file-${cursor}`,
          onKeyDown,
        }}
      >
        {(row, index) => (
          <Row
            row={row}
            flawed={flawed}
            ticks={ticks}
            id={`file-${index}`}
            isSelected={index === cursor}
            onClick={() => activate(row)}
          />
        )}
      </VirtualList>
    </section>
  );
}
