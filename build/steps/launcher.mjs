import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { build } from "rolldown";

/** The command's first file is bundled alone, so that it can load all the others through the code cache. */
export default async function buildLauncher({ root, dist }) {
  const hash = createHash("sha256");
  for (const name of fs
    .readdirSync(dist)
    .filter((file) => file.endsWith(".cjs"))
    .toSorted())
    hash.update(name).update(fs.readFileSync(path.join(dist, name)));
  const file = path.join(dist, "txedit.cjs");
  await build({
    input: path.join(root, "src", "cli", "launcher.ts"),
    platform: "node",
    transform: { define: { BUILD_ID: JSON.stringify(hash.digest("hex").slice(0, 16)) } },
    output: { file, format: "cjs", comments: false },
  });
  fs.chmodSync(file, 0o755);
}
