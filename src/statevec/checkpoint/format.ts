// What the files that hold a state have in common. docs/checkpoints.md describes both formats.

import { ArgumentError } from '../../errors.js';
import { AMPLITUDE_BYTES, type Precision } from '../../placement/precision.js';

/** Amplitudes are written, read and checked in blocks of at most 2^this. */
export const MAX_BLOCK_BITS = 18;
export const CHECKSUM_BYTES = 32;

/** A file is a header, the amplitudes in index order, and perhaps a checksum of each block. */
export interface Contents {
  readonly qubits: number;
  readonly precision: Precision;
  readonly headerBytes: number;
  readonly blockBits: number;
  readonly hasChecksums: boolean;
}

export interface Format {
  /** What a file of this format starts with. */
  readonly magic: Uint8Array;
  readonly hasChecksums: boolean;
  encode(state: Pick<Contents, 'qubits' | 'precision' | 'blockBits'>): Uint8Array;
  /** `start` is the start of the file, with the magic. Throws an `Unreadable`. */
  decode(start: Uint8Array): Omit<Contents, 'hasChecksums'>;
}

/** Why a file holds no state, as a clause with its remedy. */
export class Unreadable extends Error {
  about(path: string): ArgumentError {
    return new ArgumentError(`cannot load ${path}: ${this.message}`);
  }
}

export function damaged(how: string): Unreadable {
  return new Unreadable(`${how}.\n  Copy it again, or load an earlier checkpoint.`);
}

export function amplitudePosition({ headerBytes, precision }: Contents, index: number): number {
  return headerBytes + index * AMPLITUDE_BYTES[precision];
}

export function checksumPosition(contents: Contents, block: number): number {
  return amplitudePosition(contents, 2 ** contents.qubits) + block * CHECKSUM_BYTES;
}

export function fileBytes(contents: Contents): number {
  const { qubits, blockBits, hasChecksums } = contents;
  return checksumPosition(contents, hasChecksums ? 2 ** (qubits - blockBits) : 0);
}

/** It is computed on Node's worker pool. */
export async function checksumOf(block: Uint8Array<ArrayBuffer>): Promise<Uint8Array> {
  return new Uint8Array(await crypto.subtle.digest('SHA-256', block));
}

export function startsWith(bytes: Uint8Array, start: Uint8Array): boolean {
  return start.every((byte, at) => byte === bytes[at]);
}

/** One byte for each character. */
export function bytesOf(text: string): Uint8Array {
  return Uint8Array.from(text, (character) => character.charCodeAt(0));
}
