// The selection is kept after the address's #, so that a reload, a bookmark or a second tab opens at the same place.

export interface Address {
  step: string | undefined;
  pinned: string | undefined;
}

export function readAddress(): Address {
  const fields = new URLSearchParams(location.hash.slice(1));
  return { step: fields.get("step") ?? undefined, pinned: fields.get("pinned") ?? undefined };
}

export function writeAddress(address: Address): void {
  const fields = new URLSearchParams(Object.entries(address).filter(([, id]) => id !== undefined));
  try {
    history.replaceState(null, "", `#${fields}`);
  } catch {
    // Safari refuses many changes in a row, as in a fast scrub. The next selection is written again.
  }
}
