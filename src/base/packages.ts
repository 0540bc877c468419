import { createRequire } from "node:module";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { disk, withRealDisk } from "./disk.ts";
import { errorCode, errorMessage, TxError } from "./error.ts";

const ownRequire = createRequire(import.meta.url);
const loaded = new Map<string, unknown>();
let foundRoot: string | undefined;

/** Loads a dependency or a Node built-in on first use, so that commands which do not need it never pay for it. */
export function loadPackage<T>(name: string): T {
  if (loaded.has(name)) return loaded.get(name) as T;
  const exported = withRealDisk(() => ownRequire(name) as T);
  loaded.set(name, exported);
  return exported;
}

const BINDING_FLAVOURS: Record<string, string[]> = {
  linux: ["-gnu", "-musl", "-gnueabihf", "-musleabihf"],
  win32: ["-msvc"],
};

/** A package's prebuilt binary without its JavaScript wrapper, which is slow to load. Its version must be pinned. */
export function loadNativeBinding<T>(owner: string, prefix: string): T {
  const names = (BINDING_FLAVOURS[process.platform] ?? [""]).map(
    (flavour) => `${prefix}${process.platform}-${process.arch}${flavour}`,
  );
  let firstError: unknown;
  // Some installers show a package's own dependencies only to that package.
  for (const requireFrom of [() => ownRequire, () => createRequire(disk.realpathSync(resolvePackage(owner)))]) {
    for (const name of names) {
      try {
        return withRealDisk(() => requireFrom()(name) as T);
      } catch (error) {
        if (errorCode(error) !== "MODULE_NOT_FOUND" && errorCode(error) !== "ERR_DLOPEN_FAILED") throw error;
        firstError ??= error;
      }
    }
  }
  throw new TxError(
    "IO",
    `${owner} has no binary that loads here: ${errorMessage(firstError).split("\n")[0]}`,
    "Install txedit again, with its optional dependencies.",
  );
}

export function resolvePackage(name: string): string {
  return withRealDisk(() => ownRequire.resolve(name));
}

/** A path inside the installed txedit package, such as packageFile("skill.md"). */
export function packageFile(...segments: string[]): string {
  if (foundRoot === undefined) {
    foundRoot = path.dirname(fileURLToPath(import.meta.url));
    while (!disk.existsSync(path.join(foundRoot, "package.json")) && foundRoot !== path.dirname(foundRoot))
      foundRoot = path.dirname(foundRoot);
  }
  return path.join(foundRoot, ...segments);
}

/** The built form of a source file named NAME.entry.ts, to start as a process or a worker. */
export function entryFile(name: string): string {
  return packageFile("dist", `${name}.cjs`);
}

/**
 * Loads NAME.entry.ts into this process, for a caller that cannot wait for `import()`. It takes the bundle's own
 * `require`, so that the entry shares the chunks that are loaded already.
 */
export function loadEntry<T>(name: string): T {
  return withRealDisk(() => require(entryFile(name)) as T);
}

export function packageVersion(): string {
  return (JSON.parse(disk.readFileSync(packageFile("package.json"), "utf8")) as { version: string }).version;
}
