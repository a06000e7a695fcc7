/** Down to the parts of the entries of a Kraus operator in Aer's format. */
const MAX_DEPTH = 11;
/** Marks where an array starts, and where an object starts or ends. The last equals nothing of a caller's. */
const [ARRAY, OBJECT, UNKNOWN] = [{}, {}, {}];
/** The most parts of a print. A cycle in a field that nothing reads could otherwise make billions. */
const MAX_PARTS = 2 ** 24;

/** What some JSON data held, as a flat list that it can be compared with quickly. Anything else counts as changed. */
export class DataPrint {
  private readonly parts: unknown[] = [];

  constructor(data: unknown) {
    this.add(data, 0);
  }

  matches(data: unknown): boolean {
    return endOf(data, this.parts, 0) === this.parts.length;
  }

  private add(data: unknown, depth: number): void {
    const { parts } = this;
    if (typeof data !== 'object' || data === null) {
      parts.push(data);
    } else if (depth === MAX_DEPTH || parts.length > MAX_PARTS) {
      parts.push(UNKNOWN);
    } else if (Array.isArray(data) && data.length <= MAX_PARTS) {
      parts.push(ARRAY, data.length);
      for (const item of data) this.add(item, depth + 1);
    } else if (Object.getPrototypeOf(data) === Object.prototype) {
      parts.push(OBJECT);
      for (const [name, item] of Object.entries(data)) {
        parts.push(name);
        this.add(item, depth + 1);
      }
      parts.push(OBJECT);
    } else {
      parts.push(UNKNOWN);
    }
  }
}

/** Where the parts of `data` end, if they are those from `at` on, and otherwise -1. */
function endOf(data: unknown, parts: readonly unknown[], at: number): number {
  const first = parts[at++];
  if (typeof data !== 'object' || data === null) return data === first ? at : -1;
  if (first === ARRAY) {
    if (!Array.isArray(data) || data.length !== parts[at++]) return -1;
    for (let item = 0; item < data.length && at >= 0; item++) at = endOf(data[item], parts, at);
    return at;
  }
  if (first !== OBJECT) return -1;
  for (const name in data) {
    if (
      name !== parts[at] ||
      (at = endOf((data as Record<string, unknown>)[name], parts, at + 1)) < 0
    )
      return -1;
  }
  return parts[at] === OBJECT ? at + 1 : -1;
}
