// Seeded source text: the same seed gives the same bytes on every machine.
export const FILE_BYTES = 4000;
const WORDS =
  "account basket cursor detail entry folder group handle index journal ledger member notice order packet queue record status token value".split(
    " ",
  );

const SHAPES = {
  ts: (name, [a, b, c], n) => `/** Sums each ${a} of a ${b} that is past its ${c}. */
export function ${name}(items: { ${a}Size: number; label: string }[], limit: number): string {
  let total = ${n};
  for (const item of items) {
    if (item.${a}Size > limit) total += Math.round(item.${a}Size / ${n + 1});
  }
  return total > limit ? "${b} is over its ${c}" : String(total);
}\n\n`,
  py: (name, [a, b, c], n) => `def ${name}(items, limit):
    """Sums each ${a} of a ${b} that is past its ${c}."""
    total = ${n}
    for item in items:
        if item.${a}_size > limit:
            total += round(item.${a}_size / ${n + 1})
    return "${b} is over its ${c}" if total > limit else str(total)\n\n\n`,
  rs: (name, [a, b, c], n) => `/// Sums each ${a} of a ${b} that is past its ${c}.
pub fn ${name}(items: &[Item], limit: i64) -> String {
    let mut total = ${n};
    for item in items {
        if item.${a}_size > limit { total += item.${a}_size / ${n + 1}; }
    }
    if total > limit { "${b} is over its ${c}".into() } else { total.to_string() }
}\n\n`,
};

/** Park and Miller's generator; gives whole numbers below its argument. */
export function seeded(seed) {
  const [multiplier, modulus] = [48_271, 2 ** 31 - 1];
  let state = seed + 1;
  return (below) => (state = (state * multiplier) % modulus) % below;
}

/** Valid functions in a language of SHAPES, about `bytes` in all, with `middle` halfway down. */
export function source(language, seed, bytes = FILE_BYTES, middle = "") {
  const random = seeded(seed);
  const word = () => WORDS[random(WORDS.length)];
  const parts = [];
  for (let length = 0; length < bytes; length += parts.at(-1).length) {
    parts.push(SHAPES[language](`${word()}_${seed}_${parts.length}`, [word(), word(), word()], random(FILE_BYTES)));
  }
  if (parts.length > 1 && random(2) === 0) parts.pop(); // Rounds down as often as up.
  return parts.toSpliced(parts.length >> 1, 0, middle).join("");
}

/** One short statement a line, each different, so that any of them can be edited by its text alone. */
export function statements(count, valueAt) {
  return Array.from({ length: count }, (_, index) => `export const item${index} = ${valueAt(index)};\n`).join("");
}
