import { expect, it } from 'vitest';
import { parseSweep } from '../../src/cli/read-sweep.js';

const read = (text: string, open = ['theta', 'phi'], notes: string[] = []) =>
  parseSweep(text, 'points', { open, given: [] }, (more) => notes.push(...more));

it.each([
  ['commas', 'theta,phi\n0.5,-1\n1.25,2'],
  ['semicolons and decimal commas', 'theta;phi\r\n0,5;-1\r\n1,250;2\r\n'],
  ['quoted decimal commas', 'theta,phi\n"0,5",-1\n"1,25",2'],
  ['tabs', 'theta\tphi\n0.5\t-1\n1.25\t2'],
  ['a title', 'My scan of theta, 2026\n\ntheta,phi\n0.5,-1\n1.25,2'],
  ["Excel's hint", 'sep=;\ntheta;phi\n0.5;-1\n1.25;2'],
  ['empty rows', 'theta,phi\n,\n0.5,-1\n\n1.25,2\n,\n'],
  ['trailing commas', 'theta,phi,\n0.5,-1,\n1.25,2,'],
  ['an empty first column', ',,\n,theta,phi\n,0.5,-1\n,1.25,2'],
  ['other letter cases and spaces', 'Theta, PHI\n0.5, \u22121\n1.25, 2'],
  ["pandas' index", ',theta,phi\n0,0.5,-1\n1,1.25,2'],
  [
    "pandas' index, read and written again",
    '\tUnnamed: 0\ttheta\tphi\n0\t0\t0.5\t-1\n1\t1\t1.25\t2',
  ],
  ["numpy.savetxt's spaces", '# theta phi\n5.0e-01 -1.0e+00\n1.25e+00 2.0e+00\n'],
  ["numpy.savetxt's spaces under commas", '# theta,phi\n5.0e-01 -1.0e+00\n1.25e+00 2.0e+00\n'],
  ["numpy.savetxt's commas", '# a scan\n# theta, phi\n5.0e-01,-1.0e+00\n1.25e+00,2.0e+00\n# end'],
])('reads a table with %s', (_, text) => {
  expect(read(text)).toEqual([
    { theta: 0.5, phi: -1 },
    { theta: 1.25, phi: 2 },
  ]);
});

it.each(['theta\n0,5\n1,25', 'theta,\n0.5,\n1.25,'])('reads the one column of %j', (text) => {
  expect(read(text)).toEqual([{ theta: 0.5 }, { theta: 1.25 }]);
});

it('leaves out a column of remarks, with a note', () => {
  const notes: string[] = [];
  expect(read('theta,Remarks\n1,theta\n2', ['theta'], notes)).toEqual([{ theta: 1 }, { theta: 2 }]);
  expect(notes).toEqual([expect.stringContaining('"Remarks"')]);
});

it('keeps apart inputs that differ only in letter case', () => {
  expect(read('a,A\n1,2', ['A', 'a'])).toEqual([{ a: 1, A: 2 }]);
});

it.each([
  ['', 'has no list of points'],
  ['theta,phi\n', 'has no list of points'],
  ['{"theta": [1]}', 'has no list of points'],
  ['[{"theta": 1}', 'is not valid JSON'],
  ['1,2\n3,4', 'points:1: a line of names must come before'],
  ['thetta,phi\n1,2', 'points:1: "thetta" is not an input of the program; the nearest is theta'],
  ['theta,Theta\n1,2', 'two columns are for theta'],
  ['theta,phi\n1,2\n3', 'points:3: expected 2 values, not 1'],
  ['theta,phi\n0,5,1,5', 'with decimal commas, separate the columns by semicolons'],
  ['theta,phi\n#DIV/0!,1\n0,1', 'points:2: theta is "#DIV/0!"'],
  ['theta,phi\n1,', 'points:2: phi is "", and must be a number'],
  ['theta,phi\npi/2,1\n0,1', 'points:2: theta is "pi/2", and must be a number'],
  ['theta\tphi\n1,571\t2', 'may be a decimal one or mark thousands'],
  ['theta;phi\n1,5;1.000', 'write decimal points throughout'],
])('refuses %j', (text, problem) => {
  expect(() => read(text)).toThrow(problem);
});
