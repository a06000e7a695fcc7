import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { LimitError } from '../../src/errors.js';
import { ProgramError } from '../../src/qasm/error.js';
import { parseQasm } from '../../src/qasm/parse.js';
import { listing } from '../circuit/listing.js';
import { failureOf, HEADER, read } from './programs.js';

/** Gates g1 to g`height`, each calling the one before `calls` times, and a call of the last. */
function tower(height: number, calls: number, bottom: string): string {
  const gates = Array.from({ length: height - 1 }, (_, index) => {
    return `gate g${index + 2} a { ${`g${index + 1} a; `.repeat(calls)}}`;
  });
  return `qreg q[1]; gate g1 a { ${bottom} } ${gates.join('\n')} g${height} q;`;
}

const rotation = (angle: string) => `qreg q[1]; rx(${angle}) q;`;

describe('limits', () => {
  it.each([
    ['open brackets', rotation('('.repeat(100_000)), '200 levels'],
    ['signs', rotation('-'.repeat(100_000)), '200 levels'],
    ['powers', rotation('1^'.repeat(100_000)), '200 levels'],
    ['functions', rotation('sin('.repeat(100_000)), '200 levels'],
    ['a long chain of definitions', tower(1001, 1, 'h a;'), '1,000 levels'],
    ['doubling definitions', tower(60, 2, 'h a;'), '4,000,000 instructions'],
    ['doubling definitions that are empty', tower(60, 2, ''), '200,000,000 steps'],
    ['a long angle used often', tower(21, 2, `rx(${'1+'.repeat(999)}1) a;`), '200,000,000 steps'],
    ['a wide broadcast', `qreg q[100000]; gate g a { ${'h a;'.repeat(41)} } g q;`, '4,000,000'],
    ['a huge qreg', 'qreg q[4000000000];', '100,000 qubits'],
    ['too many bits in all', 'creg a[100000]; creg b[1];', '100,000 bits'],
  ])('refuses %s, naming the place and the limit', (_, statements, limit) => {
    const error = failureOf(() => read(statements));
    expect(error).toBeInstanceOf(LimitError);
    expect(error.message).toMatch(new RegExp(`^test\\.qasm:\\d+:\\d+: .*the limit is ${limit}`));
  });

  it('reads the deepest angle inside the deepest definition', () => {
    const angle = `${'(0+1*'.repeat(200)}3${')'.repeat(200)}`;
    expect(listing(read(tower(1000, 1, `rx(${angle}) a;`)))).toEqual(['rx(3) 0']);
  });

  it('reads a sum of any length', () => {
    expect(listing(read(rotation(`0${'+1'.repeat(100_000)}`)))).toEqual(['rx(100000) 0']);
  });
});

describe('mutated programs', () => {
  const pieces = `${HEADER}qreg q[3]; creg c[3]; opaque o(t) a; // note
    gate g(a, b) x, y { cu(a, -b ^ 2, sin(a) / 3, 1e-2) x, y; barrier x; } /* note */
    h q; g(pi, .5) q[0], q[2]; measure q -> c;`.split(/\b/);
  const edit = fc.tuple(
    fc.nat(pieces.length - 1),
    fc.nat(3),
    fc.oneof(fc.constantFrom('', ...pieces), fc.string({ unit: 'binary', maxLength: 2 })),
  );

  it('are read, or refused with a place in the text', () => {
    fc.assert(
      fc.property(fc.array(edit, { minLength: 1, maxLength: 3 }), (edits) => {
        const text = edits.reduce((parts, change) => parts.toSpliced(...change), pieces).join('');
        try {
          parseQasm(text);
        } catch (error) {
          if (error instanceof LimitError) return;
          if (!(error instanceof ProgramError)) throw error;
          const line = text.split(/\r\n|\r|\n/)[error.line - 1];
          expect(error.column).toBeLessThanOrEqual(line.length + 1);
          expect(error.message.split('\n')).toHaveLength(3);
        }
      }),
      { seed: 1, numRuns: 3000 },
    );
  });
});
