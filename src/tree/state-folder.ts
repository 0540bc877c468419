import os from "node:os";
import path from "node:path";
import { disk } from "../base/disk.ts";
import { realPathOfNearest, trueSpelling } from "./real-path.ts";

export const DATABASE_FILE = "store.db";
const NAME_LENGTH = 40;
const FNV = { bits: 64, offset: 0xcbf29ce484222325n, prime: 0x100000001b3n };

function platformFolder(): string {
  const { XDG_STATE_HOME, LOCALAPPDATA } = process.env;
  if (XDG_STATE_HOME) return XDG_STATE_HOME;
  if (process.platform === "win32") return LOCALAPPDATA ?? path.join(os.homedir(), "AppData", "Local");
  return path.join(os.homedir(), process.platform === "darwin" ? "Library/Application Support" : ".local/state");
}

/** Where stores live: $TXEDIT_HOME, or the platform's state folder. */
export function stateFolder(): string {
  return realPathOfNearest(path.resolve(process.env.TXEDIT_HOME || path.join(platformFolder(), "txedit")));
}

/** The stores' own folder below the state folder, which may hold other things, or even the project. */
export function storesFolder(state: string): string {
  return path.join(state, "stores");
}

/** Stores are found by this, so it must never change. It is FNV-1a: node:crypto would take a tenth of a hook's time. */
export function storeNamedAfter(state: string, root: string): string {
  const name = path.basename(root).replace(/[^\w.-]/g, "_");
  let hash = FNV.offset;
  for (const byte of Buffer.from(root)) hash = BigInt.asUintN(FNV.bits, (hash ^ BigInt(byte)) * FNV.prime);
  return path.join(storesFolder(state), `${name.slice(0, NAME_LENGTH)}-${hash.toString(16)}`);
}

function holdsStore(folder: string): boolean {
  return disk.existsSync(path.join(folder, DATABASE_FILE));
}

/** A store does not record its root, but its name keeps the case of the last folder. The rest has a few usual forms. */
function otherSpellings(state: string, root: string): string[] {
  if (!disk.existsSync(storesFolder(state))) return [];
  const { dir, base } = path.parse(root);
  const stored = disk.readdirSync(storesFolder(state)).map((name) => name.slice(0, base.length));
  const names = [base, base.toLowerCase(), ...stored.filter((name) => name.toLowerCase() === base.toLowerCase())];
  const parents = [dir, dir.toLowerCase(), dir.replace(/^[A-Z]:/, (drive) => drive.toLowerCase())];
  return parents.flatMap((parent) => names.map((name) => path.join(parent, name)));
}

/**
 * A root's store in the state folder, named after the disk's own spelling of the root. Earlier releases used the
 * spelling that they were given, and such a store stays in use.
 */
export function sharedStoreFolder({ root, state }: { root: string; state: string }): string {
  const hasStore = (spelling: string): boolean => holdsStore(storeNamedAfter(state, spelling));
  if (hasStore(root)) return storeNamedAfter(state, root);
  const usual = trueSpelling(root);
  const known = [usual, ...otherSpellings(state, usual)].find(
    (other) => hasStore(other) && trueSpelling(other) === usual,
  );
  return storeNamedAfter(state, known ?? usual);
}

export function hasSharedStore(root: string): boolean {
  return holdsStore(sharedStoreFolder({ root, state: stateFolder() }));
}
