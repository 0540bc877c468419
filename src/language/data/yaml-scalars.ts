import { cannotHold, Literal, type Scalar } from "./value.ts";
import { isBlockScalar, OLD_BOOLEAN, type YamlNode, yamlPackage } from "./yaml-read.ts";

const NOT_FINITE: Record<string, string> = { NaN: ".nan", Infinity: ".inf", "-Infinity": "-.inf" };
/** What only an escape can write. YAML 1.1 reads some of these as line breaks. */
const UNPRINTABLE = /[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;
const NOT_PLAIN = /^[\s,[\]{}#&*!|>'"%@`:]|^[-?](\s|$)|^(---|\.\.\.)|[\n\t]|:\s|\s#|[\s:]$|^(=|<<|)$/;
const NOT_PLAIN_IN_FLOW = /[,[\]{}:?]/;
const TIMESTAMP = /^\d{4}-\d\d-\d\d([Tt ]\d\d:\d\d:\d\d[\d.:+Z-]*)?$/;

let otherTypes: RegExp[] | undefined;

/** Whether YAML 1.2 or 1.1 reads the plain text as a number, a boolean, a date or null. */
function readsAsAnotherType(text: string): boolean {
  const { Schema } = yamlPackage();
  otherTypes ??= ["core", "yaml-1.1"].flatMap((schema) =>
    new Schema({ schema }).tags.flatMap(({ test }) => test ?? []),
  );
  return otherTypes.some((pattern) => pattern.test(text));
}

/** `yes` may become `no`, and a date another date: each reader then finds the type that it found before. */
function keepsType(text: string, old: YamlNode | undefined): boolean {
  if (old?.style !== "PLAIN" || typeof old.value !== "string") return false;
  return [OLD_BOOLEAN, TIMESTAMP].some((type) => type.test(text) && type.test(old.value as string));
}

function doubleQuoted(text: string): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(text).replace(UNPRINTABLE, escaped);
}

export interface Quoting {
  /** The quote to use where one is needed. */
  readonly quote: string;
  /** Whether to use it even where none is needed. */
  readonly isAlways: boolean;
  readonly isInFlow: boolean;
  /** The scalar that is replaced. */
  readonly old?: YamlNode;
}

function stringText(text: string, { quote, isAlways, isInFlow, old }: Quoting): string {
  if (!text.isWellFormed()) throw cannotHold("YAML", "half of a surrogate pair", "Give whole characters.");
  if (text.includes("\n") || text.search(UNPRINTABLE) >= 0) return doubleQuoted(text);
  const isSyntax = NOT_PLAIN.test(text) || (isInFlow && NOT_PLAIN_IN_FLOW.test(text));
  const needsQuotes = isSyntax || (readsAsAnotherType(text) && !keepsType(text, old));
  if (!needsQuotes && !isAlways) return text;
  return quote === "'" ? `'${text.replaceAll("'", "''")}'` : doubleQuoted(text);
}

/** A scalar on one line. */
export function scalarText(value: Scalar, quoting: Quoting): string {
  if (typeof value === "string") return stringText(value, quoting);
  if (!(value instanceof Literal)) return String(value);
  if (value.kind === "date") throw cannotHold("YAML", "a Date", "Give a string, such as date.toISOString().");
  return NOT_FINITE[value.text] ?? value.text;
}

/** The header and the lines of a block scalar, for a string of several lines or one that replaces such a scalar. */
export function blockScalar(text: string, old: YamlNode | undefined): { header: string; lines: string[] } | undefined {
  const isWanted = (old !== undefined && isBlockScalar(old)) || text.includes("\n");
  // These would need an indentation indicator, or would take in the blank lines that follow.
  const isAwkward = /^\s|^$|\n\s*\n$|\n[ \t]+$/.test(text) || text.search(UNPRINTABLE) >= 0 || !text.isWellFormed();
  if (!isWanted || isAwkward) return undefined;
  const content = text.replace(/\n$/, "");
  const chomping = content === text ? "-" : "";
  const staysFolded = old?.style === "BLOCK_FOLDED" && !/\n[ \t]/.test(content);
  if (!staysFolded) return { header: `|${chomping}`, lines: content.split("\n") };
  return { header: `>${chomping}`, lines: content.replace(/\n+/g, "$&\n").split("\n") };
}
