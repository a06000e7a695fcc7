// Random OpenQASM programs whose gates and outputs depend on arithmetic with measured values.

import fc, { type Arbitrary } from 'fast-check';

const { integer, real } = fc.letrec<{ integer: string; real: string }>((tie) => {
  const join = (...parts: (string | Arbitrary<string>)[]) =>
    fc
      .tuple(...parts.map((part) => (typeof part === 'string' ? fc.constant(part) : part)))
      .map((all) => all.join(''));
  const [whole, fraction] = [tie('integer'), tie('real')];
  return {
    integer: fc.oneof(
      { maxDepth: 3, depthIdentifier: 'expression' },
      fc.constantFrom(
        'n',
        'k',
        'int(c)',
        'int(c[1])',
        'int[3](c)',
        'table[c[0:1]]',
        '3',
        '-5',
        'given',
      ),
      join(
        '(',
        whole,
        fc.constantFrom(...'+ - * & | ^'.split(' ')).map((sign) => ` ${sign} `),
        whole,
        ')',
      ),
      join('(', whole, fc.constantFrom(' / ', ' % '), '(2 * ', whole, ' + 1))'),
      join('(', whole, fc.constantFrom(' << ', ' >> ', ' ** '), 'int(c[0:1]))'),
      join(
        'int(',
        whole,
        fc.constantFrom(' < ', ' <= ', ' == ', ' != ', ' >= ', ' > '),
        fraction,
        ')',
      ),
      join('int(bool(', whole, fc.constantFrom(') && bool(', ') || !bool('), whole, '))'),
      join(fc.constantFrom('-(', '~(', 'int[4](', 'uint[5]('), whole, ')'),
      join('popcount(uint[6](', whole, '))'),
      join('int(rotl(c, ', whole, '))'),
      join('int(', fraction, ')'),
    ),
    real: fc.oneof(
      { maxDepth: 3, depthIdentifier: 'expression' },
      fc.constantFrom('f', '0.75', 'theta'),
      join('float(', whole, ')'),
      join('(', fraction, fc.constantFrom(' + ', ' - ', ' * '), fraction, ')'),
      join('(', fraction, ' / (0.3 + ', whole, '))'),
      join(fc.constantFrom('floor(', 'ceiling(', '-(', 'float[32]('), fraction, ')'),
    ),
  };
});

const qubit = fc.nat(2).map((at) => `q[${at}]`);
const bit = fc.nat(2).map((at) => `c[${at}]`);
const wave = fc.constantFrom('sin', 'cos', 'arctan', 'float');

const { statement } = fc.letrec<{ statement: string }>((tie) => {
  const block = fc
    .array(tie('statement'), { minLength: 1, maxLength: 3 })
    .map((all) => all.join(' '));
  return {
    statement: fc.oneof(
      { maxDepth: 2 },
      fc.oneof(
        fc
          .tuple(wave, real, qubit)
          .map(([name, angle, on]) => `ry(${name}(${angle}) / 2 + 1) ${on};`),
        fc.tuple(bit, qubit).map(([to, from]) => `h ${from}; ${to} = measure ${from};`),
        fc.tuple(bit, bit).map(([to, from]) => `${to} = ${from};`),
        fc.tuple(fc.constantFrom('n', 'k'), integer).map(([name, value]) => `${name} = ${value};`),
        real.map((value) => `f = ${value};`),
        integer.map((value) => `c = uint[3](${value});`),
        qubit.map((on) => `n = measure ${on};`),
        fc.constantFrom('cx q[0], q[2];', 'swap q[1], q[2];', 'reset q[1];'),
      ),
      fc
        .tuple(integer, block, block)
        .map(([test, body, other]) => `if (${test} > 0) { ${body} } else { ${other} }`),
      fc
        .tuple(block, fc.constantFrom('break', 'continue'), block)
        .map(
          ([first, jump, rest]) =>
            `while (c[2] == 0 && turns < 3) { turns += 1; ${first} if (c[0]) { ${jump}; } ${rest} }`,
        ),
    ),
  };
});

/** They take the inputs `given` and `theta`. */
export const classicalPrograms = fc.array(statement, { minLength: 4, maxLength: 8 }).map(
  (statements) => `
    OPENQASM 3; include "stdgates.inc";
    input int given; input float theta;
    output int[8] n; output int[32] k; output float f; output bit[3] c;
    qubit[3] q; int turns = 0; array[int[8], 4] table = {4, -1, 0, 7};
    h q; c = measure q; n = int(c); k = 2; f = 0.5; h q;
    ${statements.join('\n')}`,
);
