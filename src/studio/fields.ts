import { TxError } from "../base/error.ts";

function malformed(what: string): TxError {
  return new TxError("USAGE", `the request is malformed: ${what}`, "Reload the page.");
}

/** A request's JSON body. Nothing comes out of it unchecked. */
export class Fields {
  readonly #values: Record<string, unknown>;

  private constructor(values: Record<string, unknown>) {
    this.#values = values;
  }

  static parse(text: string): Fields {
    let values: unknown;
    try {
      values = JSON.parse(text);
    } catch {
      throw malformed("it is not JSON");
    }
    if (typeof values !== "object" || values === null || Array.isArray(values)) throw malformed("it is not an object");
    return new Fields(values as Record<string, unknown>);
  }

  optionalText(name: string): string | undefined {
    return this.#values[name] === undefined ? undefined : this.text(name);
  }

  text(name: string): string {
    const value = this.#values[name];
    if (typeof value !== "string" || value.includes("\0")) throw malformed(`${name} must be text`);
    return value;
  }

  /** Undefined gives `fallback`, where there is one. */
  oneOf<T extends string>(name: string, choices: readonly T[], fallback?: T): T {
    const value = this.#values[name] ?? fallback;
    if (!choices.includes(value as T)) throw malformed(`${name} must be one of ${choices.join(", ")}`);
    return value as T;
  }

  optionalList(name: string): string[] | undefined {
    const value = this.#values[name];
    if (value !== undefined && !(Array.isArray(value) && value.every((item) => typeof item === "string")))
      throw malformed(`${name} must be a list of text`);
    return value;
  }

  /** An object whose every value is one of `allowed`. */
  choices<T extends string>(name: string, allowed: readonly T[]): Map<string, T> {
    const value = this.#values[name] ?? {};
    if (typeof value !== "object" || Array.isArray(value)) throw malformed(`${name} must be an object`);
    const inner = new Fields(value as Record<string, unknown>);
    return new Map(Object.keys(value).map((key) => [key, inner.oneOf(key, allowed)]));
  }

  flag(name: string): boolean {
    return this.#values[name] === true;
  }
}
