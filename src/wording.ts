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
  if (typeof value === 'object' && value !== null) return 'an object';
  return String(value);
}
