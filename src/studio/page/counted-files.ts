import { useEffect, useMemo, useState } from "preact/hooks";
import type { ComparedFile } from "../../workspace/history/comparison.ts";
import { useCall } from "./calls.ts";
import { inTreeOrder } from "./tree-rows.ts";

/** Counting a long list is work for the server, so it waits for the first diffs, and for a scrub to come to rest. */
const COUNT_AFTER_MS = 400;

interface Listed {
  key: string;
  files: ComparedFile[];
  others?: ComparedFile[];
}

/** A comparison's files in the tree's order, with those of others. A long list gets its line counts a moment later. */
export function useFiles(comparison: Listed | undefined): ComparedFile[] {
  const key = comparison?.key;
  const listed = useMemo(() => [...(comparison?.files ?? []), ...(comparison?.others ?? [])], [key]);
  const [due, setDue] = useState<string>();
  useEffect(() => {
    if (!listed.some(({ uncounted }) => uncounted)) return undefined;
    const timer = setTimeout(() => setDue(key), COUNT_AFTER_MS);
    return () => clearTimeout(timer);
  }, [key]);
  const { value } = useCall("count", due === undefined ? undefined : { key: due });
  const files = value && value.key === key ? value.files : listed;
  return useMemo(() => inTreeOrder(files), [files]);
}
