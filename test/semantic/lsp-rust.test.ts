import { describe, expect, test } from "vitest";
import { dryRun } from "../support/command.ts";
import { makeTree, readTree } from "../support/tree.ts";
import { needs, placesOf, served } from "./server-support.ts";

const manifest = (name, rest = "") => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n${rest}`;
const files = {
  "Cargo.toml": manifest("app"),
  "src/main.rs": "mod shape;\nfn main() {\n    shape::area(1);\n}\n",
  "src/shape.rs": 'pub fn area(_n: i32) {}\npub fn old() -> i32 {\n    "wrong"\n}\n',
};

describe("rust-analyzer", () => {
  needs("rust-analyzer", "--version");

  test("--typecheck gives each new error once, and names a file that is in no crate", () => {
    const root = makeTree(files);
    const script = `tx.edit("src/shape.rs", "(_n: i32) {}", "() {\\n    let _n: i32 = true;\\n}");
      tx.write("src/lone.rs", "fn lone() {}\\n")`;
    const result = dryRun(root, script, "--typecheck");
    expect(placesOf(result)).toEqual(["src/main.rs:3", "src/shape.rs:2"]);
    expect(result.notes.filter((note) => note.startsWith("not fully"))).toEqual([
      expect.stringContaining("type-checked: src/lone.rs;"),
    ]);
    expect(readTree(root)).toEqual(files);
  });

  test("a rename is refused when a missing dependency hides the uses in another crate", async () => {
    const { tx, staged } = served({
      "Cargo.toml": '[workspace]\nmembers = ["shape", "app"]\nresolver = "2"\n',
      "shape/Cargo.toml": manifest("shape"),
      "shape/src/lib.rs": "pub fn area() {}\n",
      "app/Cargo.toml": manifest("app", '[dependencies]\nshape = { path = "../shape" }\ngizmo = "1"\n'),
      "app/src/main.rs": "fn main() {\n    shape::area();\n}\n",
    });
    await expect(tx.renameSymbol("shape/src/lib.rs", "area", "size")).rejects.toThrow(
      /could not load.*gizmo.*leaves area at app\/src\/main\.rs:2/,
    );
    expect(staged()).toEqual({});
  });
});
