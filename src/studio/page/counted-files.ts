import { useEffect, useMemo, useState } from "preact/hooks";
import type { ComparedFile } from "../../workspace/history/comparison.ts";
import { useCall } from "./calls.ts";
import { inTreeOrder } from "./tree-rows.ts";

/** Counting a long list is work for the server, so it waits for the first diffs, and for a scrub to come to rest. */
const COUNT_AFTER_MS = 400;

/** A comparison's files in the tree's order. A long list gets its line counts a moment later. */
export function useFiles(comparison: { key: string; files: ComparedFile[] } | undefined): ComparedFile[] {
  const [due, setDue] = useState<string>();
  useEffect(() => {
    const timer = comparison?.files[0]?.uncounted && setTimeout(() => setDue(comparison.key), COUNT_AFTER_MS);
    return () => clearTimeout(timer);
  }, [comparison]);
  const { value } = useCall("count", due === undefined ? undefined : { key: due });
  const files = value?.key === comparison?.key ? value?.files : comparison?.files;
  return useMemo(() => inTreeOrder(files ?? []), [files]);
}
