export function parse(text: string, strict = false): Record<string, string> {
  const pairs = text
    .split("\n")
    .filter(Boolean)
    .map((line) => line.split("="));
  if (strict && pairs.some((pair) => pair.length !== 2)) throw new Error("expected key=value");
  return Object.fromEntries(pairs);
}
