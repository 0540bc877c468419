// Writes a value as JSON, YAML or TOML in a layout that `pick` chooses. Each comment is numbered, so it can be traced.
import { stringify } from "yaml";

export const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
const isFilled = (value) => typeof value === "object" && value !== null && Object.keys(value).length > 0;

function commenter(pick, sign) {
  let count = 0;
  return {
    after: () => pick(["", "", ` ${sign} c${count++}, ]`]),
    above: (indent) => pick(["", "", "", "\n", `${indent}${sign} c${count++}\n`]),
  };
}

function brackets(value, members, { pick, comments, indent, maySpread, mayTrail }) {
  const [open, close] = Array.isArray(value) ? "[]" : "{}";
  if (!maySpread || pick([true, false])) {
    const padding = pick(["", " "]);
    return open + padding + members(undefined).join(pick([", ", ", ", " , "])) + padding + close;
  }
  const inner = indent + pick(["  ", "    "]);
  const lastComma = mayTrail ? pick(["", ","]) : "";
  const lines = members(inner).map(
    (member, at, all) =>
      comments.above(inner) + inner + member + (at < all.length - 1 ? "," : lastComma) + comments.after(),
  );
  return [open + comments.after(), ...lines, indent + close].join("\n");
}

function flow(value, indent, syntax) {
  if (typeof value !== "object" || value === null) return syntax.scalar(value);
  const members = (inner) =>
    Object.entries(value).map(([key, item]) => (isObject(value) ? syntax.label(key) : "") + flow(item, inner, syntax));
  const maySpread = indent !== undefined && (syntax.spreadsObjects || Array.isArray(value));
  return brackets(value, members, { ...syntax, indent, maySpread });
}

export function json(value, pick, isStrict = false) {
  const comments = isStrict ? { after: () => "", above: () => "" } : commenter(pick, "//");
  const label = (key) => JSON.stringify(key) + pick([": ", ":"]);
  return flow(value, "", { pick, comments, label, scalar: JSON.stringify, spreadsObjects: true, mayTrail: !isStrict });
}

export function yaml(value, pick) {
  const comments = commenter(pick, "#");
  const scalar = (item) => {
    if (typeof item !== "string") return String(item);
    if (/^[a-x]{4,}$|^[a-e]$/.test(item) && !/null|true/.test(item)) return pick([item, `'${item}'`, `"${item}"`]);
    return /^[ -~]*$/.test(item) ? stringify(item, { defaultStringType: "QUOTE_SINGLE" }).trim() : escaped(item);
  };
  const syntax = { pick, comments, scalar, label: (key) => `${scalar(key)}: `, spreadsObjects: true, mayTrail: true };
  function after(item, indent, isItem) {
    if (item === "two\nlines\n") return ` |${comments.after()}\n${indent}  two\n${indent}  lines`;
    if (item === null) return pick(["", " ~"]) + comments.after();
    if (!isFilled(item) || pick([true, false, false])) return ` ${flow(item, `${indent} `, syntax)}${comments.after()}`;
    if (isItem && pick([true, true, false])) return ` ${block(item, `${indent}  `, true).trimStart()}`;
    const step = pick(Array.isArray(item) && !isItem ? ["", "  "] : ["  ", "    "]);
    return `${comments.after()}\n${block(item, indent + step)}`;
  }
  function block(collection, indent, isCompact = false) {
    const isList = Array.isArray(collection);
    const line = ([key, item], at) =>
      (isCompact && at === 0 ? "" : comments.above(indent)) +
      indent +
      (isList ? "-" : `${scalar(key)}:`) +
      after(item, indent, isList);
    return Object.entries(collection).map(line).join("\n");
  }
  return pick(["", "---\n"]) + (isFilled(value) ? block(value, "") : "{}");
}

function escaped(text) {
  return JSON.stringify(text).replace(
    /[\x7f-\x9f\u2028]/g,
    (one) => `\\u${one.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

export function toml(value, pick) {
  const comments = commenter(pick, "#");
  const name = (key) => (/^\w+$/.test(key) ? pick([key, key, `"${key}"`]) : escaped(key));
  const scalar = (item) => {
    if (typeof item !== "string") return String(item);
    if (item === "two\nlines\n") return `"""\n${item}"""`;
    return /^[ -&(-~]*$/.test(item) ? pick([`'${item}'`, escaped(item)]) : escaped(item);
  };
  const syntax = { pick, comments, scalar, label: (key) => `${name(key)} = `, mayTrail: true };
  function pairs(key, item) {
    if (!isObject(item) || !isFilled(item) || pick([true, false]))
      return [`${comments.above("")}${key} = ${flow(item, "", syntax)}${comments.after()}`];
    return Object.entries(item).flatMap(([inner, deeper]) => pairs(`${key}.${name(inner)}`, deeper));
  }
  function table(object, path, header) {
    const own = [];
    const below = [];
    for (const [key, item] of Object.entries(object)) {
      const inner = [...path, name(key)];
      const isTables = Array.isArray(item) && item.length > 0 && item.every(isObject);
      if ((!isObject(item) && !isTables) || pick([true, false, false])) own.push(...pairs(name(key), item));
      else if (isTables) below.push(...item.flatMap((each) => table(each, inner, `[[${inner.join(".")}]]`)));
      else below.push(...table(item, inner, `[${inner.join(".")}]`));
    }
    const isImplied = !header || (!header.startsWith("[[") && own.length === 0 && below.length > 0);
    return [...(isImplied ? [] : [comments.above("") + header + comments.after()]), ...own, ...below];
  }
  return table(value, []).join("\n");
}
