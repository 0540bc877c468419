import path from "node:path";
import { errorCode } from "../base/error.ts";
import type { Content } from "../change/content.ts";
import type { Encoding } from "../text/encoding.ts";
import type { LineEnding } from "../text/lines.ts";
import { childPath, isInside, relativePath } from "../tree/root.ts";
import { type Declarations, readEditorConfig, readGitAttributes } from "./declarations.ts";
import type { Overlay } from "./overlay.ts";

/** What a project declares about a file's bytes. */
export interface Conventions {
  encoding?: Encoding;
  eol?: LineEnding;
}

/** One file of declarations, and the folder that its patterns start from. */
interface Source extends Declarations {
  readonly folder: string;
}

/** Outermost first. */
interface Sources {
  readonly editor: readonly Source[];
  readonly git: readonly Source[];
}

const NO_SOURCES: Sources = { editor: [], git: [] };
const parsed = new WeakMap<Content, Declarations>();
const cached = new WeakMap<Overlay, { revision: number; byFolder: Map<string, Sources> }>();

function sourceAt(overlay: Overlay, folder: string, name: string, read: (text: string) => Declarations): Source[] {
  const file = childPath(folder, name);
  try {
    const found = overlay.entry(file);
    const entry = found.kind === "symlink" ? overlay.locate(file).entry : found;
    if (entry.kind !== "file") return [];
    if (!parsed.has(entry.content)) parsed.set(entry.content, read(entry.content.text));
    return [{ folder, ...parsed.get(entry.content)! }];
  } catch (error) {
    // Another user's file above the project declares nothing for this one.
    if (errorCode(error) === "EACCES" && !isInside(overlay.project.root, folder)) return [];
    throw error;
  }
}

function sourcesFor(overlay: Overlay, folder: string, byFolder: Map<string, Sources>): Sources {
  let sources = byFolder.get(folder);
  if (sources) return sources;
  const parent = path.dirname(folder);
  const above = parent === folder ? NO_SOURCES : sourcesFor(overlay, parent, byFolder);
  const editor = sourceAt(overlay, folder, ".editorconfig", readEditorConfig);
  const git = isInside(overlay.project.root, folder)
    ? sourceAt(overlay, folder, ".gitattributes", readGitAttributes)
    : [];
  sources =
    editor.length + git.length === 0
      ? above
      : { editor: editor[0]?.isTopmost ? editor : [...above.editor, ...editor], git: [...above.git, ...git] };
  byFolder.set(folder, sources);
  return sources;
}

/** Later rules win, and so do the files nearer to `file`. */
function declaredBy(sources: readonly Source[], file: string): Conventions & { isBinary?: boolean } {
  const declared = {};
  for (const { folder, rules } of sources) {
    const relative = rules.length === 0 ? "" : relativePath(folder, file);
    for (const { matches, values } of rules) if (matches(relative)) Object.assign(declared, values);
  }
  return declared;
}

/** From .editorconfig and .gitattributes as they are staged. Where both speak git wins, since it rewrites the file at checkout. */
export function conventionsFor(overlay: Overlay, file: string): Conventions {
  if (cached.get(overlay)?.revision !== overlay.dotfileRevision)
    cached.set(overlay, { revision: overlay.dotfileRevision, byFolder: new Map() });
  const sources = sourcesFor(overlay, path.dirname(file), cached.get(overlay)!.byFolder);
  if (sources === NO_SOURCES) return {};
  const [editor, git] = [declaredBy(sources.editor, file), declaredBy(sources.git, file)];
  return { encoding: git.encoding ?? editor.encoding, eol: (git.isBinary ? undefined : git.eol) ?? editor.eol };
}
