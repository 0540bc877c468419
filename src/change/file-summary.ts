// The page imports this too, so it must import nothing of Node's.

export const STATUS_LETTERS = { added: "A", modified: "M", deleted: "D", moved: "R" } as const;

export function lineTotals(files: readonly { added?: number; removed?: number }[]): { added: number; removed: number } {
  return {
    added: files.reduce((sum, { added = 0 }) => sum + added, 0),
    removed: files.reduce((sum, { removed = 0 }) => sum + removed, 0),
  };
}
