import fs from "node:fs";
import path from "node:path";
import { packageFolder, readLanguages } from "../languages.mjs";

const PLATFORMS = {
  "linux-x64": "Linux-X64",
  "linux-arm64": "Linux-ARM64",
  "darwin-x64": "macOS-X64",
  "darwin-arm64": "macOS-ARM64",
  "win32-x64": "Windows-X64",
};

/**
 * Ships ast-grep's prebuilt parsers without their packages' C sources and install scripts. They stay uncompressed: the
 * tarball shrinks them to a tenth anyway, and unpacking at run time would need a folder that allows both writing and executing.
 */
export default function copyPatternLanguages({ root, dist }) {
  const target = path.join(dist, "pattern-languages");
  for (const { id, patterns } of readLanguages(root)) {
    if (!patterns?.package) continue;
    const source = packageFolder(root, patterns.package);
    for (const [platform, prebuild] of Object.entries(PLATFORMS)) {
      fs.mkdirSync(path.join(target, platform), { recursive: true });
      fs.copyFileSync(
        path.join(source, "prebuilds", `prebuild-${prebuild}`, "parser.so"),
        path.join(target, platform, `${id}.so`),
      );
    }
    fs.copyFileSync(path.join(source, "LICENSE"), path.join(target, `${id}.LICENSE.txt`));
  }
}
