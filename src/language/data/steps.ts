import { diffLines } from "../../change/line-diff.ts";
import type { KeyPath } from "./key-path.ts";
import { isCollection, isSame, Literal, type Value } from "./value.ts";

/** One small change. `insert` moves the later items of a list down, where `set` replaces one. */
export type Step =
  | { readonly action: "set" | "insert"; readonly keys: KeyPath; readonly value: Value }
  | { readonly action: "unset"; readonly keys: KeyPath };

/** Equal for items that a script cannot tell apart. */
function fingerprint(value: Value): string {
  if (value instanceof Literal) return value.kind === "date" ? JSON.stringify(value.text) : String(value.plain);
  if (!isCollection(value)) return JSON.stringify(value);
  const members = [...value.entries()].map(([key, item]) => `${JSON.stringify(key)}:${fingerprint(item)}`);
  return Array.isArray(value) ? `[${members.join()}]` : `{${members.sort().join()}}`;
}

function objectSteps(keys: KeyPath, old: Map<string, Value>, wanted: Map<string, Value>): Step[] {
  const changes = [...wanted].flatMap(([name, item]) => stepsBetween([...keys, name], old.get(name), item));
  const dropped = [...old.keys()].filter((name) => !wanted.has(name));
  return [...changes, ...dropped.map((name): Step => ({ action: "unset", keys: [...keys, name] }))];
}

function listSteps(keys: KeyPath, old: Value[], wanted: Value[]): Step[] {
  const steps: Step[] = [];
  const items = [...old];
  for (const { oldCount, newStart, newCount } of diffLines(old.map(fingerprint), wanted.map(fingerprint))) {
    for (let index = newStart + oldCount; index < newStart + newCount; index++) {
      steps.push({ action: "insert", keys: [...keys, index], value: wanted[index]! });
      items.splice(index, 0, wanted[index]!);
    }
    for (let index = newStart + oldCount - 1; index >= newStart + newCount; index--) {
      steps.push({ action: "unset", keys: [...keys, index] });
      items.splice(index, 1);
    }
  }
  return [...steps, ...wanted.flatMap((item, index) => stepsBetween([...keys, index], items[index], item))];
}

/** The changes that turn one value into another, so that what they share keeps its comments and its layout. */
export function stepsBetween(keys: KeyPath, old: Value | undefined, wanted: Value): Step[] {
  if (isSame(old, wanted)) return [];
  if (old instanceof Map && wanted instanceof Map) return objectSteps(keys, old, wanted);
  if (Array.isArray(old) && Array.isArray(wanted)) return listSteps(keys, old, wanted);
  return [{ action: "set", keys, value: wanted }];
}

/** The value after a step whose parent exists. */
export function afterStep(value: Value, step: Step, depth = 0): Value {
  const key = step.keys[depth];
  if (key === undefined) return step.action === "unset" ? null : step.value;
  const isLast = depth === step.keys.length - 1;
  if (Array.isArray(value)) {
    const index = Number(key);
    if (isLast && step.action === "unset") return value.toSpliced(index, 1);
    const replaced = isLast && step.action === "insert" ? 0 : 1;
    return value.toSpliced(index, replaced, afterStep(value[index]!, step, depth + 1));
  }
  const object = new Map(value as Map<string, Value>);
  if (isLast && step.action === "unset") object.delete(String(key));
  else object.set(String(key), afterStep(object.get(String(key))!, step, depth + 1));
  return object;
}
