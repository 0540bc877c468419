const PART_SIZE = 1000;

function rank(version: string): number {
  const [major = 0, minor = 0, patch = 0] = version.match(/\d+/g)!.map(Number);
  return (major * PART_SIZE + minor) * PART_SIZE + patch;
}

/** Whether this Node is in a range such as "^20.19 || >=22.12". It knows only those two operators. */
export function nodeIsIn(range: string): boolean {
  const { node } = process.versions;
  const ownMajor = `^${Number.parseInt(node)}.`;
  return range
    .split(" || ")
    .some((part) => (part.startsWith(">=") || part.startsWith(ownMajor)) && rank(node) >= rank(part));
}
