import { TxError } from "../../base/error.ts";
import type { KeyPath } from "./key-path.ts";

/** What JavaScript cannot hold as it is written: a number's digits, a date in TOML, an alias in YAML. */
export class Literal {
  readonly kind: "number" | "date" | "alias";
  readonly text: string;
  /** What a script reads. */
  readonly plain: number | bigint | string;
  /** Whether the spelling counts. It does not for a script's number, where 1.10 is 1.1. */
  readonly isExact: boolean;

  constructor(kind: Literal["kind"], text: string, plain: Literal["plain"] = text, isExact = true) {
    this.kind = kind;
    this.text = text;
    this.plain = typeof plain === "bigint" && Number.isSafeInteger(Number(plain)) ? Number(plain) : plain;
    this.isExact = isExact;
  }
}

export type Scalar = null | boolean | string | Literal;
/** An object is a Map, which keeps the order of keys such as "2", and to which "__proto__" is a name like any other. */
export type Value = Scalar | Value[] | Map<string, Value>;
export type Collection = Exclude<Value, Scalar>;

const MAX_DEPTH = 200;

export function isCollection(value: Value | undefined): value is Collection {
  return Array.isArray(value) || value instanceof Map;
}

/** A collection that holds something. */
export function isFilled(value: Value): value is Collection {
  return value instanceof Map ? value.size > 0 : Array.isArray(value) && value.length > 0;
}

export function cannotHold(format: string, what: string, hint: string): TxError {
  return new TxError("SCRIPT", `${format} cannot hold ${what}`, hint);
}

function numberText(number: number | bigint): string {
  const isRounded = typeof number === "number" && Number.isInteger(number) && !Number.isSafeInteger(number);
  const text = isRounded ? number.toExponential() : String(number);
  // YAML 1.1 reads an exponent only after a decimal point.
  return text.replace(/^(-?\d+)e/, "$1.0e");
}

function isPlainObject(given: object): boolean {
  const prototype: unknown = Object.getPrototypeOf(given);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** A script's value. What no file can hold is refused, where JSON.stringify would drop it. */
export function fromScript(given: unknown, depth = 0): Value {
  if (given === null || typeof given === "boolean" || typeof given === "string") return given;
  if (typeof given === "number" || typeof given === "bigint")
    return new Literal("number", numberText(given), given, false);
  if (given === undefined) throw cannotHold("a file", "undefined", "Give a value, or remove the key with unset.");
  if (depth > MAX_DEPTH)
    throw cannotHold("a file", `a value that holds itself or is over ${MAX_DEPTH} levels deep`, "Give a flatter one.");
  if (given instanceof Date && !Number.isNaN(given.getTime())) return new Literal("date", given.toISOString());
  if (Array.isArray(given)) return Array.from(given, (item) => fromScript(item, depth + 1));
  if (typeof given === "object" && isPlainObject(given))
    return new Map(Object.entries(given).map(([name, item]) => [name, fromScript(item, depth + 1)]));
  const hint = "Give a string, a number, a boolean, null, an array or a plain object. Await a promise first.";
  throw cannotHold("a file", `this ${given.constructor?.name ?? typeof given}`, hint);
}

export function toScript(value: Value): unknown {
  if (value instanceof Literal) return value.plain;
  if (Array.isArray(value)) return value.map(toScript);
  return value instanceof Map ? Object.fromEntries([...value].map(([name, item]) => [name, toScript(item)])) : value;
}

function isSameLiteral(found: Literal, wanted: Value): boolean {
  // A script reads a date as its text, and may hand that back.
  if (!(wanted instanceof Literal)) return found.kind === "date" && found.text === wanted;
  if (found.kind !== wanted.kind) return false;
  if (found.text === wanted.text) return true;
  return !wanted.isExact && (found.plain === wanted.plain || Object.is(found.plain, wanted.plain));
}

/** The order of an object's keys does not count. */
export function isSame(found: Value | undefined, wanted: Value): boolean {
  if (found instanceof Literal) return isSameLiteral(found, wanted);
  if (Array.isArray(found) && Array.isArray(wanted))
    return found.length === wanted.length && wanted.every((item, index) => isSame(found[index], item));
  if (found instanceof Map && wanted instanceof Map)
    return found.size === wanted.size && [...wanted].every(([name, item]) => isSame(found.get(name), item));
  return found === wanted;
}

/** The value inside the parents that `keys` name. */
export function nested(keys: KeyPath, value: Value): Value {
  return keys.reduceRight<Value>((inner, key) => (typeof key === "number" ? [inner] : new Map([[key, inner]])), value);
}
