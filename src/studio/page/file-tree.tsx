import type { ComponentChildren, VNode } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { printable } from "../../base/wording.ts";
import type { ComparedFile } from "../../workspace/history/comparison.ts";
import { STATUS_LETTERS } from "../../present/view/wording.ts";
import { Icon, LineCounts } from "./parts.tsx";
import { type TreeRow, treeRows } from "./tree-rows.ts";
import { VirtualList } from "./virtual-list.tsx";

/** Which files of a plan are to land. */
export interface Ticks {
  isTicked(path: string): boolean;
  toggle(files: readonly ComparedFile[]): void;
}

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

export function Tick({
  files,
  ticks,
  label,
  tabIndex,
}: {
  files: readonly ComparedFile[];
  ticks: Ticks;
  label: string;
  tabIndex?: number;
}): VNode {
  const waiting = files.filter(({ done }) => !done);
  const ticked = waiting.filter(({ path }) => ticks.isTicked(path)).length;
  return (
    <input
      type="checkbox"
      tabIndex={tabIndex}
      aria-label={label}
      disabled={waiting.length === 0}
      checked={ticked > 0 && ticked === waiting.length}
      indeterminate={ticked > 0 && ticked < waiting.length}
      onClick={(event) => event.stopPropagation()}
      onChange={() => ticks.toggle(waiting)}
    />
  );
}

export function FileTree({ changed, unchanged, current, flawed, ticks, onOpen, children }: Props): VNode {
  const [filter, setFilter] = useState("");
  const [opened, setOpened] = useState(new Map<string, boolean>());
  const [folder, setFolder] = useState<string>();
  useEffect(() => setFolder(undefined), [current]);
  const rows = useMemo(() => {
    const matches = (path: string): boolean => path.toLowerCase().includes(filter.toLowerCase());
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

  return (
    <section class="files" aria-label="Files">
      <div class="tools">
        {children}
        <div class="line">
          {ticks && <Tick files={changed} ticks={ticks} label="Tick all" />}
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
        {(row, index) => {
          const file = row.isFolder ? undefined : row.changed[0];
          const sum = (side: "added" | "removed"): number => row.changed.reduce((total, each) => total + each[side], 0);
          return (
            <div
              id={`file-${index}`}
              role="treeitem"
              aria-level={row.depth + 1}
              aria-selected={index === cursor}
              aria-expanded={row.isFolder ? row.isOpen : undefined}
              class={`node ${row.changed.length === 0 ? "unchanged" : ""}`}
              style={{ "--depth": row.depth }}
              title={printable(row.path)}
              onClick={() => activate(row)}
            >
              {ticks &&
                (row.changed.length > 0 ? (
                  <Tick files={row.changed} ticks={ticks} label={printable(row.path)} tabIndex={-1} />
                ) : (
                  <span class="status" />
                ))}
              <span class={`status indented ${file?.status ?? ""}`}>
                {row.isFolder ? <Icon name={row.isOpen ? "down" : "right"} /> : file && STATUS_LETTERS[file.status]}
              </span>
              <span class={`title ${flawed.has(row.path) ? "flawed" : ""}`}>{printable(row.name)}</span>
              {!row.isOpen && <LineCounts added={sum("added")} removed={sum("removed")} />}
            </div>
          );
        }}
      </VirtualList>
    </section>
  );
}
