const UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'];

/** A size in binary units, to about three figures: `512 B`, `1.5 GiB`. */
export function formatBytes(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), UNITS.length - 1);
  const value = bytes / 1024 ** power;
  // Rounded down, so that memory that falls just short of a state never reads as equal to it.
  const scale = value < 10 ? 100 : value < 100 ? 10 : 1;
  return `${Math.floor(value * scale) / scale} ${UNITS[power]}`;
}

/** A number with its noun: `1 shard`, `4 shards`. */
export function formatCount(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
