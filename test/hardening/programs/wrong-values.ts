// Values that no function should be given, each made afresh and under a name that describes it.

/** What a caller's own code throws. It may come back out of a call. */
export class CallersError extends Error {}

export function throwCallersError(): never {
  throw new CallersError();
}

export type Makers = Record<string, () => unknown>;

/** None is both allowed and slow: what is large enough to take long is past a limit. */
export const NUMBERS = [
  ...[NaN, Infinity, -Infinity, -0, -1, 0, 1, 2, 3, 0.5, 53, 64, 1000, 1e-320, 1e308, -1e308],
  ...[2 ** 31, 2 ** 32 - 1, 2 ** 32, 2 ** 52, 2 ** 53],
];

/** None has a slash, so none names a file outside the program's own folder. */
const TEXTS = ['', '0', '.', 'a\0b', '\ud800', '__proto__', 'constructor', '1e999', 'X99', '2 *'];

function sparse(length: number, ...items: unknown[]): unknown[] {
  return Object.assign(items, { length });
}

function cyclicArray(length: number): unknown[] {
  const array = new Array<unknown>(length);
  return array.fill(array);
}

function cyclicObject(keys: number): object {
  const object: Record<string, unknown> = {};
  for (let key = 0; key < keys; key++) object[`key${key}`] = object;
  return object;
}

function nested(depth: number): unknown {
  let value: unknown = 0;
  while (depth-- > 0) value = [value];
  return value;
}

function throwingProxy(target: object): object {
  return new Proxy(target, new Proxy({}, { get: () => throwCallersError }));
}

export type NumberArray = Float64Array | Float32Array | Uint32Array;
type ArrayType = new (buffer: ArrayBufferLike, offset?: number, length?: number) => NumberArray;
type Resizable = ArrayBuffer & { resize(bytes: number): void };

function copyInto(buffer: ArrayBufferLike, array: NumberArray, length?: number): NumberArray {
  const copy = new (array.constructor as ArrayType)(buffer, array.BYTES_PER_ELEMENT, length);
  copy.set(array);
  return copy;
}

function shrunk(array: NumberArray, bytes: number, length?: number): NumberArray {
  const maxByteLength = array.byteLength + array.BYTES_PER_ELEMENT;
  const buffer = Reflect.construct(ArrayBuffer, [maxByteLength, { maxByteLength }]) as Resizable;
  const copy = copyInto(buffer, array, length);
  buffer.resize(Math.min(bytes, maxByteLength));
  return copy;
}

/** What can become of a typed array's buffer. */
export const BUFFER_CHANGES: Record<string, (array: NumberArray) => NumberArray> = {
  detached(array) {
    const copy = array.slice();
    structuredClone(copy, { transfer: [copy.buffer] });
    return copy;
  },
  shared: (array) => copyInto(new SharedArrayBuffer(array.byteLength + 8), array, array.length),
  'shrunk below its length': (array) => shrunk(array, 8, array.length),
  'shrunk below its offset': (array) => shrunk(array, 0),
  'shrunk with its buffer': (array) => shrunk(array, 24),
};

export const WRONG_VALUES: Makers = {
  ...Object.fromEntries(NUMBERS.map((number) => [String(number), () => number])),
  ...Object.fromEntries(TEXTS.map((text) => [JSON.stringify(text), () => text])),
  ...Object.fromEntries(
    Object.entries(BUFFER_CHANGES).map(([name, change]) => [
      `a typed array, ${name}`,
      () => change(Float64Array.of(1, 0, 0, 0)),
    ]),
  ),
  undefined: () => undefined,
  null: () => null,
  true: () => true,
  '-1n': () => -1n,
  '1n': () => 1n,
  'a huge bigint': () => 1n << 100_000n,
  'a long text': () => 'x'.repeat(100_000),
  'deep brackets': () => '('.repeat(100_000),
  'a symbol': () => Symbol('wrong'),
  'a function': () => () => undefined,
  'a function that throws': () => throwCallersError,
  '{}': () => ({}),
  'an object with no prototype': () => Object.create(null) as unknown,
  'an object with no way to become text': () => ({ toString: 1, valueOf: 1 }),
  'an own __proto__': () => JSON.parse('{"__proto__": 1}') as unknown,
  'a huge array-like': () => ({ length: 2 ** 32 - 1 }),
  'a cyclic object': () => cyclicObject(40),
  'a proxy that throws': () => throwingProxy({}),
  'a proxy of an array that throws': () => throwingProxy([]),
  '[]': () => [],
  '[[]]': () => [[]],
  '[null]': () => [null],
  'a short sparse array': () => sparse(4),
  'a huge sparse array': () => sparse(2 ** 32 - 1),
  'a huge sparse array of a few zeros': () => sparse(2 ** 32 - 1, 0, 0),
  'a cyclic array': () => cyclicArray(40),
  'a deep array': () => nested(20_000),
  'a typed array of bigints': () => new BigInt64Array(4),
  'a huge typed array': () => new Uint8Array(2 ** 28 + 1),
  'a DataView': () => new DataView(new ArrayBuffer(32)),
  'a Map': () => new Map([[0, 1]]),
  'a promise': () => Promise.resolve(0),
  'a boxed number': () => Object(1) as unknown,
};
