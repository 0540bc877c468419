import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import zlib from "node:zlib";
import { packageFolder, readLanguages } from "../languages.mjs";

const PLATFORMS = {
  "linux-x64": "Linux-X64",
  "linux-arm64": "Linux-ARM64",
  "darwin-x64": "macOS-X64",
  "darwin-arm64": "macOS-ARM64",
  "win32-x64": "Windows-X64",
};

/** Higher qualities save a tenth more, and take minutes. */
const BROTLI = { params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 5, [zlib.constants.BROTLI_PARAM_LGWIN]: 24 } };

/** Compresses a parser to `stem`.br unless an earlier build did, and gives its size and checksum. */
function pack(library, stem) {
  if (!fs.existsSync(`${stem}.json`)) {
    const bytes = fs.readFileSync(library);
    const sha256 = createHash("sha256").update(bytes).digest("hex");
    fs.writeFileSync(`${stem}.br`, zlib.brotliCompressSync(bytes, BROTLI));
    // Written last and at once, since it marks the pair as whole.
    fs.writeFileSync(`${stem}.tmp`, JSON.stringify({ size: bytes.length, sha256 }));
    fs.renameSync(`${stem}.tmp`, `${stem}.json`);
  }
  return JSON.parse(fs.readFileSync(`${stem}.json`, "utf8"));
}

/**
 * Ships ast-grep's prebuilt parsers without their packages' C sources and install scripts. They are compressed, since
 * four fifths are for other platforms. src/language/pattern/parser-cache.ts unpacks them.
 */
export default function packPatternLanguages({ root, dist }) {
  const target = path.join(dist, "pattern-languages");
  const cache = path.join(root, "node_modules", ".cache", "pattern-languages");
  fs.mkdirSync(cache, { recursive: true });
  const languages = readLanguages(root).filter(({ patterns }) => patterns?.package);
  for (const [platform, prebuild] of Object.entries(PLATFORMS)) {
    fs.mkdirSync(path.join(target, platform), { recursive: true });
    const index = languages.map(({ id, patterns }) => {
      const source = packageFolder(root, patterns.package);
      const { version } = JSON.parse(fs.readFileSync(path.join(source, "package.json"), "utf8"));
      const stem = path.join(cache, `${id}-${version}-${platform}`);
      const facts = pack(path.join(source, "prebuilds", `prebuild-${prebuild}`, "parser.so"), stem);
      fs.copyFileSync(`${stem}.br`, path.join(target, platform, `${id}.br`));
      return { id, ...facts };
    });
    fs.writeFileSync(path.join(target, platform, "index.json"), JSON.stringify(index));
  }
  for (const { id, patterns } of languages)
    fs.copyFileSync(
      path.join(packageFolder(root, patterns.package), "LICENSE"),
      path.join(target, `${id}.LICENSE.txt`),
    );
}
