import path from "node:path";
import { disk } from "../../base/disk.ts";
import { Stage } from "../../stage/stage.ts";
import { isInside } from "../../tree/root.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { Blanks } from "./blanks.ts";
import type { SettingsFile } from "./installer.ts";

/** The settings files below one root, as they are staged for one landing. */
export class StagedSettings {
  readonly workspace: Workspace;
  readonly stage: Stage;
  readonly blanks: Blanks;

  constructor(workspace: Workspace) {
    this.workspace = workspace;
    this.stage = Stage.open(workspace.project);
    this.blanks = Blanks.load(workspace.store);
  }

  /** Stages what `change` makes of a file's text, and tells whether that differs. */
  change(name: string, change: (file: SettingsFile) => string | undefined): boolean {
    const { stage } = this;
    const { file, entry } = stage.locate(name);
    const opened = entry.kind === "absent" ? undefined : stage.open(name);
    const text = change({ name, text: opened?.text, blanks: this.blanks.of(stage.shown(file)) });
    if (text === opened?.text) return false;
    if (text === undefined) this.#delete(file);
    else if (opened) stage.splice(opened, [{ start: 0, end: opened.text.length, text }]);
    else this.#create(file, text);
    return true;
  }

  *#foldersAbove(file: string): Generator<string> {
    const { root } = this.workspace.project;
    for (let folder = path.dirname(file); folder !== root && isInside(root, folder); folder = path.dirname(folder))
      yield folder;
  }

  #create(file: string, text: string): void {
    for (const folder of this.#foldersAbove(file)) {
      const blanks = this.blanks.of(this.stage.shown(folder));
      if (!disk.existsSync(folder)) blanks.set("", undefined);
      else if (disk.statSync(folder).isDirectory() && disk.readdirSync(folder).length === 0) blanks.set("", "");
    }
    // An agent reads UTF-8, whatever the project declares for its own files.
    this.stage.write(file, text, { encoding: "utf-8", eol: "keep" });
  }

  #delete(file: string): void {
    const { overlay } = this.stage;
    overlay.put(file, { kind: "absent" });
    for (const folder of this.#foldersAbove(file)) {
      const names = disk.readdirSync(folder);
      const isEmptied = names.every((name) => overlay.entry(path.join(folder, name)).kind === "absent");
      if (!isEmptied || this.blanks.of(this.stage.shown(folder)).get() !== undefined) return;
      overlay.put(folder, { kind: "absent" });
    }
  }
}
