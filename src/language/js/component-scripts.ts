// Finds the code in a Vue, Svelte, Astro or MDX file.
import type { Span } from "../../text/splice.ts";
import { languageOf } from "../registry.ts";

export interface ComponentScript extends Span {
  /** The attributes of its `<script>` tag, as written. Undefined for code that stands in no tag. */
  readonly attributes?: string;
}

const SCRIPT_TAG =
  /<!--[^]*?-->|<script(?![\w-])(?![^>]*\btype=.?[\w/+]*json)(?<attributes>(?:"[^"]*"|[^">])*)(?<!\/)>(?<code>[^]*?)<\/script\s*>/dg;
const ASTRO_CODE = new RegExp(String.raw`^\s*---(?<head>[^]*?)\n---|${SCRIPT_TAG.source}`, "dg");
/** A paragraph that begins with `import` or `export`, outside fenced examples. */
const MDX_CODE = /^(```+|~~~+)[^]*?^\1|^(?<code>(?:import|export)\s.*(?:\r?\n.+)*)/dgm;

export function scriptsIn(path: string, text: string): ComponentScript[] {
  const pattern = { astro: ASTRO_CODE, mdx: MDX_CODE }[languageOf(path)!.id] ?? SCRIPT_TAG;
  return [...text.matchAll(pattern)].flatMap(({ indices, groups }) => {
    const span = indices?.groups?.code ?? indices?.groups?.head;
    return span ? [{ start: span[0], end: span[1], attributes: groups!.attributes }] : [];
  });
}
