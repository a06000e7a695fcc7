import { ArgumentError } from '../errors.js';
import { describeValue, plural } from '../wording.js';
import { sizeOf, unitarityError, type Matrix } from './matrix.js';

/** A real number, `[re, im]` or `{ re, im }`, which includes a mathjs complex number. */
export type ComplexLike = number | readonly number[] | { readonly re: number; readonly im: number };

/** An array of rows, or a mathjs matrix, dense or sparse. */
export type MatrixLike = readonly (readonly ComplexLike[])[] | { toArray(): unknown };

/** How far an entry of M M† may be from the identity's. */
const UNITARITY_TOLERANCE = 1e-8;

/** A checked copy of a caller's matrix on the given number of targets. Errors start with `name`. */
export function readMatrix(name: string, input: unknown, targets: number): Matrix {
  const dimension = 2 ** targets;
  const shape = `a matrix on ${plural(targets, 'target')} is ${dimension}x${dimension}`;
  const rows = rowsOf(input);
  if (!Array.isArray(rows)) {
    throw new ArgumentError(
      `${name}: the matrix must be an array of rows or a mathjs matrix, not ${describeValue(rows)}`,
    );
  }
  if (rows.length !== dimension) {
    throw new ArgumentError(`${name}: the matrix has ${plural(rows.length, 'row')}; ${shape}`);
  }

  const matrix = new Float64Array(2 * dimension * dimension);
  for (let row = 0; row < dimension; row++) {
    const entries: unknown = rows[row];
    if (!Array.isArray(entries) || entries.length !== dimension) {
      throw new ArgumentError(`${name}: row ${row} is ${describeValue(entries)}; ${shape}`);
    }
    for (let column = 0; column < dimension; column++) {
      const [re, im] = partsOf(entries[column]);
      if (!isFiniteNumber(re) || !isFiniteNumber(im)) {
        throw new ArgumentError(
          `${name}: the entry in row ${row}, column ${column} is ` +
            `${describeValue(entries[column])}; ` +
            'write a finite number, or two of them as [re, im] or { re, im }',
        );
      }
      matrix[2 * (row * dimension + column)] = re;
      matrix[2 * (row * dimension + column) + 1] = im;
    }
  }
  return matrix;
}

/** A mathjs matrix as an array of rows, and a typed array as an array. Anything else is left as it is. */
export function rowsOf(input: unknown): unknown {
  if (input instanceof Float64Array || input instanceof Float32Array)
    return Array.prototype.slice.call(input);
  return isMathjsMatrix(input) ? input.toArray() : input;
}

/** A matrix as rows of `[re, im]`. */
export function toRows(matrix: Matrix): [re: number, im: number][][] {
  const size = sizeOf(matrix);
  return Array.from({ length: size }, (_, row) =>
    Array.from({ length: size }, (_, column) => {
      const at = 2 * (row * size + column);
      return [matrix[at], matrix[at + 1]];
    }),
  );
}

/** A checked copy of a caller's unitary matrix on the given number of targets. */
export function readUnitary(input: unknown, targets: number): Matrix {
  return checkUnitary(readMatrix('unitary', input, targets));
}

export function checkUnitary(matrix: Matrix): Matrix {
  const error = unitarityError(matrix);
  if (error > UNITARITY_TOLERANCE || Number.isNaN(error)) {
    throw new ArgumentError(
      `unitary: the matrix is not unitary: its product with its adjoint is ` +
        `${error.toPrecision(2)} from the identity, and ${UNITARITY_TOLERANCE} is allowed; ` +
        'check the entries, and give them in full precision',
    );
  }
  return matrix;
}

/**
 * mathjs values are known by their shape, because importing mathjs takes a second. A state has an
 * asynchronous `toArray`, whose rejection nothing here would handle.
 */
function isMathjsMatrix(value: unknown): value is { toArray(): unknown } {
  return isObject(value) && typeof value.toArray === 'function' && !isAsync(value.toArray);
}

/** The real and imaginary parts of a `ComplexLike`, unchecked. */
export function partsOf(entry: unknown): readonly unknown[] {
  if (Array.isArray(entry)) return entry.length === 2 ? entry : [];
  if (!isObject(entry)) return [entry, 0];
  if (entry.isBigNumber || entry.isFraction) return [Number(entry), 0];
  return [entry.re, entry.im];
}

function isAsync(method: unknown): boolean {
  return Object.prototype.toString.call(method) === '[object AsyncFunction]';
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null;
}

function isFiniteNumber(value: unknown): value is number {
  return Number.isFinite(value);
}
