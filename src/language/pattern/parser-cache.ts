// The parsers ship compressed, since most are for other platforms. This platform's are unpacked once, on first use.
import type Crypto from "node:crypto";
import { constants } from "node:fs";
import os from "node:os";
import path from "node:path";
import type Zlib from "node:zlib";
import { disk, PRIVATE_FOLDER } from "../../base/disk.ts";
import { errorMessage, TxError } from "../../base/error.ts";
import { loadPackage, packageFile } from "../../base/packages.ts";
import { stateFolder, storesFolder } from "../../tree/state-folder.ts";

/** A row of the index.json that the build writes for each platform. */
interface Packed {
  readonly id: string;
  readonly size: number;
  readonly sha256: string;
}

const PLATFORM = `${process.platform}-${process.arch}`;
const OTHER_WAYS = "use tx.query or tx.replaceAll for these files. JavaScript and TypeScript patterns still work.";
/** A file gets this time once its bytes are verified and synced. Any later write takes it away. */
const VERIFIED_AT = new Date("2001-01-01T00:00:00Z");
const READ_AND_EXECUTE = 0o500;
const OPEN_TO_OTHERS = 0o077;
const NAME_HASH_LENGTH = 16;

const packedFile = (name: string): string => packageFile("dist", "pattern-languages", PLATFORM, name);

function cacheFolders(): string[] {
  const shared = [os.tmpdir(), ...(process.platform === "win32" ? [] : ["/tmp", "/dev/shm"])];
  const own = `txedit-parsers-${process.getuid?.() ?? "user"}`;
  const fallbacks = [...new Set(shared), packageFile("dist")].map((folder) => path.join(folder, own));
  return [path.join(storesFolder(stateFolder()), ".parsers"), ...fallbacks];
}

/** What lies in the folder will be run, so nobody else may be able to put anything there. */
function makePrivate(folder: string): void {
  disk.mkdirSync(folder, { recursive: true, mode: PRIVATE_FOLDER });
  const stats = disk.lstatSync(folder);
  const isOwn = !process.getuid || (stats.uid === process.getuid() && (stats.mode & OPEN_TO_OTHERS) === 0);
  if (!stats.isDirectory() || !isOwn) throw new Error(`${folder} is not private to this user`);
}

function verifiedBytes({ id, sha256 }: Packed): Buffer {
  try {
    const bytes = loadPackage<typeof Zlib>("node:zlib").brotliDecompressSync(disk.readFileSync(packedFile(`${id}.br`)));
    if (loadPackage<typeof Crypto>("node:crypto").createHash("sha256").update(bytes).digest("hex") === sha256)
      return bytes;
    throw new Error("its checksum is wrong");
  } catch (error) {
    throw new TxError("IO", `the ${id} parser is damaged: ${errorMessage(error)}`, "Install txedit again.");
  }
}

function isVerified(file: string, { size }: Packed): boolean {
  const stats = disk.lstatSync(file, { throwIfNoEntry: false });
  return stats !== undefined && stats.isFile() && stats.size === size && stats.mtimeMs === VERIFIED_AT.getTime();
}

function unpack(file: string, packed: Packed): void {
  const temporary = `${file}.${process.pid}-${Math.random().toString(36).slice(2)}`;
  try {
    disk.writeFileSync(temporary, verifiedBytes(packed), { flag: "wx", mode: READ_AND_EXECUTE, flush: true });
    disk.utimesSync(temporary, VERIFIED_AT, VERIFIED_AT);
    disk.renameSync(temporary, file);
  } catch (error) {
    disk.rmSync(temporary, { force: true });
    // Windows cannot replace the file that another process has just unpacked and loaded.
    if (!isVerified(file, packed)) throw error;
  }
}

function libraryIn(folder: string, packed: Packed): string {
  const file = path.join(folder, `${packed.id}-${packed.sha256.slice(0, NAME_HASH_LENGTH)}.so`);
  if (!isVerified(file, packed)) unpack(file, packed);
  // This fails on a noexec mount. ast-grep would abort the process there.
  disk.accessSync(file, constants.X_OK);
  return file;
}

/** The file of each language's parser, by the language's id. */
export function parserLibraries(folders: readonly string[] = cacheFolders()): Map<string, string> {
  if (!disk.existsSync(packedFile("index.json")))
    throw new TxError("IO", `code patterns have no parsers for ${PLATFORM}`, `Instead, ${OTHER_WAYS}`);
  const index = JSON.parse(disk.readFileSync(packedFile("index.json"), "utf8")) as Packed[];
  const refusals: string[] = [];
  for (const folder of folders) {
    try {
      makePrivate(folder);
      return new Map(index.map((packed) => [packed.id, libraryIn(folder, packed)]));
    } catch (error) {
      if (error instanceof TxError) throw error;
      refusals.push(errorMessage(error));
    }
  }
  throw new TxError(
    "IO",
    `no folder can hold the parsers for code patterns: ${refusals.join("; ")}`,
    `Set TMPDIR to a folder where this user can write and execute files, or ${OTHER_WAYS}`,
  );
}
