import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { parseQasm } from '../../src/qasm/parse.js';
import { listing } from '../circuit/listing.js';
import { range } from '../support/random.js';

/** Saves files in a new folder, and reads the one called main.qasm. */
function readFiles(main: string, others: Record<string, string | Buffer>) {
  const folder = mkdtempSync(join(tmpdir(), 'qsim-includes-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, contents] of Object.entries({ ...others, 'main.qasm': main })) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), contents);
  }
  return parseQasm(main, { file: join(folder, 'main.qasm') });
}

/** Files 0 to `length`, each including the next `times` times. */
const chain = (length: number, times: number) =>
  Object.fromEntries(
    range(length + 1).map((k) => [k, `include "${k + 1}";`.repeat(k < length ? times : 0)]),
  );

describe('include', () => {
  it("reads each file beside the one that names it, in the program's version", () => {
    const circuit = readFiles('OPENQASM 2.0; include "lib/a.inc"; qreg q[1]; g q;', {
      'lib/a.inc': 'include "qelib1.inc"; include "b.inc"; gate g a { f a; }',
      'lib/b.inc': Buffer.from('\uFEFFgate f a { rx(1/2) a; }', 'utf16le'),
    });
    expect(listing(circuit)).toEqual(['rx(0.5) 0']);
  });

  it.each([
    ['a mistake in a file', { '0': '\nqubit q; w q;' }, /0:2:10: error: gate w is not defined/],
    ['a missing file', {}, /main\.qasm:1:9: error: cannot include "0": there is no such file/],
    ['a folder', { '0/inside': '' }, /is not a plain file/],
    ['another version', { '0': 'OPENQASM 2.0;' }, /is OpenQASM 2 and the program is 3/],
    ['a cycle', { '0': 'include "1";', '1': 'include "./0";' }, /1:1:9: error: .* form a cycle/],
    ['a cycle through the program', { '0': 'include "main.qasm";' }, /form a cycle/],
    ['a long chain', chain(40, 1), /the limit is 32 levels/],
    ['files that each include the next twice', chain(30, 2), /the limit is 1,000 files/],
  ])('refuses %s', (_, files, message) => {
    expect(() => readFiles('include "0";', files)).toThrow(message);
  });
});
