/** The position of the first item that equals an earlier one. */
export function findRepeat(items: readonly unknown[]): number | undefined {
  if (items.length <= 2) return items.length === 2 && items[0] === items[1] ? 1 : undefined;
  const seen = new Set<unknown>();
  for (const [position, item] of items.entries()) {
    if (seen.has(item)) return position;
    seen.add(item);
  }
  return undefined;
}
