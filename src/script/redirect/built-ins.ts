// Loading child_process, worker_threads and fs/promises takes longer than a whole small edit, so each is changed only
// if something loads it. require, import and process.getBuiltinModule share no public hook, but Node notes every
// built-in in process.moduleLoadList just after it has run and before anyone is given it.

/** Built-ins of one line each, which nothing is likely to have loaded. */
const PROBES = ["path/win32", "path/posix", "util/types"];

export interface BuiltInPatch {
  /** The name in Node's list, where it differs from the public one. */
  listedAs?: string;
  name: string;
  patch: (exports: Record<string, unknown>) => void;
}

const listed = (name: string): string => `NativeModule ${name}`;

/** Patches each built-in before its first use: when it loads or, on a Node where that cannot be seen, at once. */
export function patchBuiltIns(patches: readonly BuiltInPatch[]): void {
  const { moduleLoadList: loaded = [] } = process as { moduleLoadList?: string[] };
  const waiting = new Map(patches.map((patch) => [listed(patch.listedAs ?? patch.name), patch]));
  const apply = (key: string): void => {
    const found = waiting.get(key);
    if (found && waiting.delete(key)) found.patch(process.getBuiltinModule(found.name) as Record<string, unknown>);
  };
  let seesLoads = false;
  // An array has no own property at the index that push sets, so its prototype is asked.
  Reflect.setPrototypeOf(
    loaded,
    new Proxy(Array.prototype, {
      set(_prototype, index, value: string, list: object) {
        seesLoads = true;
        Reflect.defineProperty(list, index, { value, writable: true, enumerable: true, configurable: true });
        apply(value);
        return true;
      },
    }),
  );
  const probe = PROBES.find((name) => !loaded.includes(listed(name)));
  if (probe) process.getBuiltinModule(probe);
  const canWait = seesLoads && loaded.includes(listed(probe!));
  for (const key of waiting.keys()) if (!canWait || loaded.includes(key)) apply(key);
}
