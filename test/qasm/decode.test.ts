import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { ProgramError } from '../../src/circuit/site.js';
import { LimitError } from '../../src/errors.js';
import { MAX_PROGRAM_BYTES, decodeProgram } from '../../src/qasm/decode.js';
import { parseQasm } from '../../src/qasm/parse.js';

const TEXT = '// 一つの量子ビット, Schrödinger 🐈\r\nqubit q;\nU(π, 0, π) q;';
const littleEndian = (text: string) => Buffer.from(text, 'utf16le');

describe.each([
  ['UTF-8', (text: string) => Buffer.from(text)],
  ['UTF-16LE', littleEndian],
  ['UTF-16BE', (text: string) => littleEndian(text).swap16()],
])('%s', (name, encode) => {
  it.each(name === 'UTF-8' ? ['', '\uFEFF'] : ['\uFEFF'])('is read with the mark %j', (mark) => {
    expect(decodeProgram(encode(mark + TEXT), 'a.qasm')).toBe(TEXT);
    expect(decodeProgram(encode(mark), 'a.qasm')).toBe('');
  });
});

it('reads Latin-1 and Windows quotes', () => {
  const bytes = Buffer.from('// \x93Schr\xf6dinger\x94\ndelay[1\xb5s];', 'latin1');
  expect(decodeProgram(bytes, 'a.qasm')).toBe('// “Schrödinger”\ndelay[1µs];');
});

it('leaves the reader to name the cause where encodings are mixed', () => {
  const bytes = Buffer.concat([
    Buffer.from('// \xf6\n', 'latin1'),
    Buffer.from('qubit q; rx(π) q;'),
  ]);
  expect(() => parseQasm(decodeProgram(bytes, 'a.qasm'))).toThrow(
    /mixed encodings; save it as UTF-8/,
  );
});

it.each([
  [gzipSync(TEXT), /^a\.qasm:1:1: error: this file is compressed with gzip/],
  [Buffer.from('\xff\xfe\0\0q\0\0\0', 'latin1'), /UTF-32/],
  [Buffer.alloc(100), /is binary/],
  [littleEndian(TEXT), /UTF-16 without its byte-order mark/],
  [Buffer.from(`${'qubit q;'.repeat(20)}\0`), /^a\.qasm:1:161: error: there is a zero byte/],
])('refuses what is not text (case %#)', (bytes, message) => {
  expect(() => decodeProgram(bytes, 'a.qasm')).toThrow(ProgramError);
  expect(() => decodeProgram(bytes, 'a.qasm')).toThrow(message);
});

it('refuses a file past the limit', () => {
  expect(() => decodeProgram(new Uint8Array(MAX_PROGRAM_BYTES + 1), 'a.qasm')).toThrow(LimitError);
});
