// What a Clifford gate does to Pauli strings, worked out from its matrix.

import { gateMatrix, type Gate } from '../../../circuit/gates.js';
import { identity, sizeOf, type Matrix } from '../../../circuit/matrix.js';
import { conjugatePauli, weightOfPauli } from '../../../circuit/pauli-matrices.js';

/** A larger distance from a Pauli string is not rounding. */
const TOLERANCE = 1e-14;

const known = new Map<string, readonly number[] | undefined>();

/**
 * For a Clifford gate U on one or two qubits, numbered with its controls first: U P U† for each string
 * P, which is numbered by its flips and then its signs. An image has two bits for its flips, two for
 * its signs, and then one that negates it.
 */
export function cliffordImages(gate: Gate): readonly number[] | undefined {
  const { name, params, targets, controls } = gate;
  if (name === 'unitary' || targets.length + controls.length > 2) return undefined;
  if (!params.every(isCliffordAngle)) return undefined;
  let key: string = name;
  for (const angle of params) key += ` ${Math.round((2 * angle) / Math.PI) % 8}`;
  for (const { value } of controls) key += value ? '+' : '-';
  if (!known.has(key)) known.set(key, imagesUnder(withControls(gate)));
  return known.get(key);
}

/** Whether it is a whole number of quarter turns. */
export function isCliffordAngle(angle: number): boolean {
  const quarters = angle * (2 / Math.PI);
  // The first test only saves most of the sines.
  return (
    Math.abs(quarters - Math.round(quarters)) < 1e-3 && Math.abs(Math.sin(2 * angle)) <= TOLERANCE
  );
}

function withControls(gate: Gate): Matrix {
  const [own, shift] = [gateMatrix(gate), gate.controls.length];
  const ones = gate.controls.reduce((bits, { value }, at) => bits | (value << at), 0);
  const [size, whole] = [sizeOf(own), identity(sizeOf(own) << shift)];
  own.forEach((part, at) => {
    const [row, column] = [Math.floor(at / 2 / size), (at >> 1) % size];
    whole[2 * (((row << shift) | ones) * (size << shift) + ((column << shift) | ones)) + (at & 1)] =
      part;
  });
  return whole;
}

function imagesUnder(matrix: Matrix): number[] | undefined {
  const size = sizeOf(matrix);
  const strings = Array.from({ length: size * size }, (_, at) => ({
    flips: at % size,
    signs: Math.floor(at / size),
  }));
  const images: number[] = [];
  for (const string of strings) {
    const image = conjugatePauli(matrix, string);
    const found = strings
      .map((other) => ({ ...other, weight: weightOfPauli(image, other) }))
      .filter(({ weight }) => Math.abs(weight) > TOLERANCE);
    if (found.length > 1) return undefined;
    const [{ flips, signs, weight }] = found;
    images.push(flips | (signs << 2) | (weight < 0 ? 16 : 0));
  }
  return images;
}
