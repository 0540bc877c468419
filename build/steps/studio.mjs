import fs from "node:fs";
import path from "node:path";
import { build } from "rolldown";

/** The studio's page: one script, one style sheet, and the files that are served as they are. */
export default async function buildStudio({ root, dist, bundled }) {
  const [source, target] = [path.join(root, "src", "studio", "page"), path.join(dist, "studio")];
  const { output } = await build({
    cwd: root,
    input: path.join(source, "main.tsx"),
    platform: "browser",
    tsconfig: path.join(source, "tsconfig.json"),
    transform: { define: { "process.env.NODE_ENV": '"production"' } },
    output: { file: path.join(target, "studio.js"), format: "esm", minify: true, comments: false },
  });
  for (const id of output[0].moduleIds) bundled.add(id);
  const styles = path.join(source, "styles");
  fs.writeFileSync(
    path.join(target, "studio.css"),
    fs
      .readdirSync(styles)
      .toSorted()
      .map((file) => fs.readFileSync(path.join(styles, file), "utf8"))
      .join("\n"),
  );
  for (const file of ["index.html", "icon.svg"]) fs.copyFileSync(path.join(source, file), path.join(target, file));
}
