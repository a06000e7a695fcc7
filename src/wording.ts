// How messages and summaries write numbers and values.

const UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'];

/** A size in binary units, to about three figures: `512 B`, `1.5 GiB`. */
export function formatBytes(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), UNITS.length - 1);
  const value = bytes / 1024 ** power;
  // Rounded down, so that memory that falls just short of a state never reads as equal to it.
  const scale = value < 10 ? 100 : value < 100 ? 10 : 1;
  return `${Math.floor(value * scale) / scale} ${UNITS[power]}`;
}

/** "1 qubit", "2 qubits", "100,000 qubits". */
export function plural(count: number, noun: string): string {
  // Not toLocaleString, whose first call takes longer than a small run.
  const digits = String(count).replace(/\B(?=(\d{3})+$)/g, ',');
  return `${digits} ${noun}${count === 1 ? '' : 's'}`;
}

/** A short description of any value that a caller may have passed, for an error message. */
export function describeValue(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value.slice(0, 40));
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'function') return 'a function';
  if (Array.isArray(value)) return `an array of length ${value.length}`;
  if (typeof value !== 'object' || value === null) return String(value);
  const name: unknown = (Object.getPrototypeOf(value) as object | null)?.constructor?.name;
  return typeof name === 'string' && !['', 'Object'].includes(name)
    ? `an instance of ${name}`
    : 'an object';
}

/** Like `describeValue`, but shows the first items of a list. */
export function describeList(value: unknown, depth = 2): string {
  if (!Array.isArray(value) || depth === 0) return describeValue(value);
  const shown = Array.from(value.slice(0, 8), (item) => describeList(item, depth - 1));
  return `[${shown.join(', ')}${value.length > 8 ? ', ...' : ''}]`;
}

/** The first of the `words` that the fewest edits turn `text` into, whatever the letter case. */
export function nearestWord(text: string, words: readonly string[]): string {
  const given = [...text.slice(0, 40).toLowerCase()];
  const distances = words.map((word) => {
    let row = [0, ...given.map((_, at) => at + 1)];
    for (const letter of word.slice(0, 40).toLowerCase()) {
      const above = row;
      row = [above[0] + 1];
      given.forEach((own, at) =>
        row.push(Math.min(above[at] + (own === letter ? 0 : 1), above[at + 1] + 1, row[at] + 1)),
      );
    }
    return row[given.length];
  });
  return words[distances.indexOf(distances.reduce((a, b) => Math.min(a, b)))];
}

/** The positions of the `count` largest values, the largest first, found in one sweep. */
export function largest(values: ArrayLike<number>, count: number): number[] {
  const best: number[] = [];
  for (let at = 0; at < values.length; at++) {
    if (best.length === count && values[at] <= values[best[count - 1]]) continue;
    best.splice(best.findLastIndex((other) => values[other] >= values[at]) + 1, 0, at);
    best.length = Math.min(best.length, count);
  }
  return best;
}
