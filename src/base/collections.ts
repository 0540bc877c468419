/** Map.groupBy, which Node 20 lacks. */
export function groupBy<T, Key>(items: Iterable<T>, keyOf: (item: T) => Key): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const item of items) addTo(groups, keyOf(item), item);
  return groups;
}

/** Adds an item to the list under a key, starting the list if there is none. */
export function addTo<Key, T>(lists: Map<Key, T[]>, key: Key, item: T): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

/** The items in order, in lists that weigh at most `most`. An item that is heavier than that stands alone. */
export function inBatches<T>(items: Iterable<T>, weightOf: (item: T) => number, most: number): T[][] {
  const batches: T[][] = [];
  let weight = Infinity;
  for (const item of items) {
    weight += weightOf(item);
    if (weight <= most) batches.at(-1)!.push(item);
    else {
      batches.push([item]);
      weight = weightOf(item);
    }
  }
  return batches;
}

/**
 * Works on up to `atOnce` items at a time. After a failure it begins no more, waits for those that it has begun, and
 * throws the first error.
 */
export async function forEachOverlapping<T>(
  items: readonly T[],
  atOnce: number,
  work: (item: T, index: number) => Promise<unknown>,
): Promise<void> {
  const queue = items.entries();
  const errors: unknown[] = [];
  const lane = async (): Promise<void> => {
    for (const [index, item] of queue) {
      await work(item, index).catch((error: unknown) => errors.push(error));
      if (errors.length > 0) return;
    }
  };
  await Promise.all(Array.from({ length: Math.min(atOnce, items.length) }, lane));
  if (errors.length > 0) throw errors[0];
}
