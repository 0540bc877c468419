import { cannotHold, Literal, type Scalar } from "./value.ts";

const NOT_FINITE: Record<string, string> = { NaN: "nan", Infinity: "inf", "-Infinity": "-inf" };
const INTEGER = /^-?\d+$/;
const INTEGER_BITS = 64;
const DATE = /^(\d{4}-\d\d-\d\d([Tt ]\d\d:\d\d[\d.:]*([Zz]|[+-]\d\d:\d\d)?)?|\d\d:\d\d[\d.:]*)$/;
/** What only an escape can write, apart from the line break. */
const CONTROL = /[\0-\x08\x0b-\x1f\x7f]/;
const OPENING_QUOTE = /^('''|"""|'|")/;

function basicString(text: string): string {
  if (!text.isWellFormed()) throw cannotHold("TOML", "half of a surrogate pair", "Give whole characters.");
  return JSON.stringify(text).replaceAll("\x7f", "\\u007f");
}

export function keyName(name: string): string {
  return /^[\w-]+$/.test(name) ? name : basicString(name);
}

/** In the quotes of `like`, as far as they can hold the text. */
function stringText(text: string, like: string): string {
  const basic = basicString(text);
  const quote = OPENING_QUOTE.exec(like)?.[0] ?? '"';
  if (quote === "'" && !CONTROL.test(text) && !/['\n]/.test(text)) return `'${text}'`;
  if (quote.length === 1) return basic;
  // A line break straight after the opening quotes is not a part of the string.
  const lineBreak = /^...\r?\n/.test(like) || text.startsWith("\n") ? "\n" : "";
  if (quote === "'''" && !CONTROL.test(text) && !/'''|'$/.test(text)) return `'''${lineBreak}${text}'''`;
  const unescaped = (escape: string, at: number, all: string): string => {
    if (escape === "\\n") return "\n";
    const isLoneQuote = escape === '\\"' && at + 2 < all.length && !all.startsWith('\\"', at + 2);
    return isLoneQuote ? '"' : escape;
  };
  return `"""${lineBreak}${basic.slice(1, -1).replace(/\\./g, unescaped)}"""`;
}

function numberText({ text, isExact }: Literal, old: string): string {
  if (!INTEGER.test(text)) return NOT_FINITE[text] ?? text;
  if (BigInt.asIntN(INTEGER_BITS, BigInt(text)) !== BigInt(text))
    throw cannotHold("TOML", `${text}, which needs more than ${INTEGER_BITS} bits`, "Give it as a string.");
  // A script cannot tell 2 from 2.0, but the file's reader may.
  const wasFloat = /^[+-]?[\d_]+[.eE]/.test(old);
  return wasFloat && !isExact ? `${text}.0` : text;
}

/** `old` is the text of the value that is replaced, and `like` that of a string whose quotes to take. */
export function scalarText(value: Scalar, like: string, old = ""): string {
  if (value === null) throw cannotHold("TOML", "null", "Remove the key with unset, or give another value.");
  if (typeof value === "string") return DATE.test(old) && DATE.test(value) ? value : stringText(value, like);
  if (!(value instanceof Literal)) return String(value);
  return value.kind === "date" ? value.text : numberText(value, old);
}
