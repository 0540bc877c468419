import path from "node:path";
import type { Stage } from "../../../stage/stage.ts";

const PLATFORMS = "ios|android|native|web|windows|macos";
/** What may follow the name that companions share. */
const ENDING = new RegExp(String.raw`(?:\.(?:${PLATFORMS}))?(?:\.d)?\.[cm]?[jt]sx?$`);

/**
 * The files that stand in for a module, although nothing imports them by name: its declaration file or the JavaScript
 * that it declares, its variants for other platforms, and its twin in __mocks__. The module itself need not exist.
 */
export function companionsOf({ overlay }: Stage, file: string): string[] {
  if (!ENDING.test(file)) return [];
  const stem = path.basename(file).replace(ENDING, "");
  const folder = path.dirname(file);
  return [folder, `${folder}/__mocks__`]
    .filter((one) => overlay.locate(one, false).entry.kind === "directory")
    .flatMap((one) =>
      [...overlay.list(overlay.locate(one).file)]
        .filter(([name, kind]) => kind === "file" && ENDING.test(name) && name.replace(ENDING, "") === stem)
        .map(([name]) => `${one}/${name}`),
    )
    .filter((other) => other !== file);
}
