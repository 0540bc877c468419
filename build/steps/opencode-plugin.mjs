import path from "node:path";
import { build } from "rolldown";

/** init copies this file into opencode's folder, so it is one ES module that needs nothing else of the package. */
export default async function buildOpencodePlugin({ root, dist }) {
  await build({
    cwd: root,
    input: path.join(root, "src", "agents", "opencode", "plugin.ts"),
    platform: "node",
    output: { file: path.join(dist, "opencode-plugin.mjs"), format: "esm" },
  });
}
