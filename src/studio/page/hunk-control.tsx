import type { VNode } from "preact";
import { printable } from "../../base/wording.ts";
import type { ComparedFile } from "../../workspace/history/comparison.ts";
import { Button, Icon } from "./parts.tsx";
import type { Ticks } from "./ticks.ts";

export interface FileHunk {
  file: ComparedFile;
  /** The line that names it. */
  line: number;
  /** The lines that name each of the file's hunks. */
  lines: number[];
}

interface Props extends FileHunk {
  /** Given for a plan. Any other step's hunks are there to revert. */
  ticks: Ticks | undefined;
  onRevert: ((hunk: FileHunk) => void) | undefined;
}

/** What can be done with one hunk. */
export function HunkControl({ ticks, onRevert, ...hunk }: Props): VNode {
  const { file, line, lines } = hunk;
  const place = `line ${line} of ${printable(file.path)}`;
  const waiting = file.done ? [] : lines.filter((other) => !file.doneHunks?.includes(other));
  if (!waiting.includes(line)) return <span class="tag">{ticks ? "hunk landed" : "hunk reverted"}</span>;
  if (!ticks) {
    return (
      <Button tone="quiet" label={`Revert hunk at ${place}`} disabled={!onRevert} onClick={() => onRevert!(hunk)}>
        <Icon name="undo" />
        Revert hunk
      </Button>
    );
  }
  return (
    <label>
      <input
        type="checkbox"
        aria-label={`Hunk at ${place}`}
        checked={ticks.isTicked(file) || ticks.tickedHunks(file).includes(line)}
        onChange={() => ticks.toggleHunk(file, line, waiting)}
      />
      Hunk {lines.indexOf(line) + 1} of {lines.length}
    </label>
  );
}
