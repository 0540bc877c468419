import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { build } from "rolldown";
import { lightInterop } from "../chunks.mjs";

/** The command's first file is bundled alone, so that it can load all the others through the code cache. */
export default async function buildLauncher({ root, dist }) {
  const hash = createHash("sha256");
  const chunks = fs.readdirSync(dist).filter((file) => file.endsWith(".cjs"));
  for (const name of chunks.toSorted()) hash.update(name).update(fs.readFileSync(path.join(dist, name)));
  const { engines } = JSON.parse(fs.readFileSync(path.join(root, "package.json"), "utf8"));
  const define = {
    BUILD_ID: JSON.stringify(hash.digest("hex").slice(0, 16)),
    SUPPORTED_NODES: JSON.stringify(engines.node),
  };
  const file = path.join(dist, "txedit.cjs");
  await build({
    input: path.join(root, "src", "cli", "launcher.ts"),
    platform: "node",
    plugins: [lightInterop],
    transform: { define },
    output: { file, format: "cjs", comments: false },
  });
  fs.chmodSync(file, 0o755);
}
