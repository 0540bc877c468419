import path from "node:path";
import { disk, PRIVATE_FILE, PRIVATE_FOLDER } from "../../base/disk.ts";
import { TxError } from "../../base/error.ts";
import { sha256 } from "../../change/content.ts";
import type { Store } from "../../store/store.ts";

const SAVED_INPUTS = 20;
const SAVED_NAME_LENGTH = 8;

export function savedFolder(store: Store): string {
  return path.join(store.folder, "scripts");
}

/** Keeps failed input, so that one line can be mended without sending the whole again. Only the newest few stay. */
export function withSavedInput(error: TxError, store: Store, source: string, extension: "ts" | "txt"): TxError {
  const folder = savedFolder(store);
  disk.mkdirSync(folder, { recursive: true, mode: PRIVATE_FOLDER });
  const age = (name: string): number =>
    -(disk.statSync(path.join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0);
  const newestFirst = disk.readdirSync(folder).sort((a, b) => age(a) - age(b));
  for (const name of newestFirst.slice(SAVED_INPUTS - 1)) disk.rmSync(path.join(folder, name), { force: true });
  const script = path.join(folder, `${sha256(source).slice(0, SAVED_NAME_LENGTH)}.${extension}`);
  disk.writeFileSync(script, source, { mode: PRIVATE_FILE });
  return TxError.fromJSON({ ...error.toJSON(), script });
}

/** A check refused what the input made, so the input is what must change. */
export function needsMending(error: unknown): error is TxError {
  return error instanceof TxError && ["SYNTAX", "TYPES", "VERIFY"].includes(error.code);
}
