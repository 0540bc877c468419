import { TxError } from "../../base/error.ts";

/** A misspelt option would be ignored in silence, and the edit would differ from what was meant. */
export function checkOptions<T extends object>(
  call: string,
  options: T | undefined,
  known: readonly (keyof T & string)[],
): Partial<T> {
  if (options === undefined) return {};
  const stray =
    typeof options === "object" && options !== null
      ? Object.keys(options).find((key) => !(known as readonly string[]).includes(key))
      : String(options);
  if (stray === undefined) return options;
  throw new TxError("SCRIPT", `tx.${call} has no option "${stray}"`, `Its options are { ${known.join(", ")} }.`);
}

export function checkText(call: string, text: unknown): string {
  if (typeof text === "string") return text;
  throw new TxError(
    "SCRIPT",
    `tx.${call} needs a string, and got ${text instanceof Promise ? "a promise" : typeof text}`,
    "Pass the text as a string; await it first if it is a promise.",
  );
}
