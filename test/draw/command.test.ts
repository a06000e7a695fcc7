import { describe, expect, it, onTestFinished } from 'vitest';
import { dispatch } from '../../src/cli/commands.js';
import { ArgumentError } from '../../src/errors.js';
import { runNode } from '../support/processes.js';
import { textOf } from '../support/internals.js';

const drawGhz = (...flags: string[]) =>
  textOf(dispatch(['draw', 'examples/ghz.qasm', ...flags], new AbortController().signal));

describe('qsim draw', () => {
  it('reads stdin, gives some inputs values, and loads no addon', async () => {
    const input = 'input float a; input float b; qubit spin; rx(a) spin; ry(b) spin;';
    const words = ['--no-addons', 'dist/cli/main.js', 'draw', '-', '--param', 'a=pi/2'];
    expect(await runNode(words, { input })).toEqual({
      status: 0,
      stdout: 'spin ──┤Rx(π/2)├──┤Ry(b)├──\n',
      stderr: '',
    });
  });

  it("folds text at the terminal's width, unless it is told another", async () => {
    const svg = await drawGhz('--format', 'svg');
    const before = process.stdout.columns;
    onTestFinished(() => void (process.stdout.columns = before));
    process.stdout.columns = 25;
    const lengths = (await drawGhz()).split('\n').map((line) => line.length);
    expect(Math.max(...lengths)).toBeLessThanOrEqual(25);
    expect(await drawGhz('--width', 'all')).not.toContain('»');
    expect(await drawGhz('--format', 'svg')).toBe(svg);
    expect(svg).toMatch(/^<svg [^]*<\/svg>$/);
  });

  it('shows as much as it is asked to', async () => {
    expect(await drawGhz('--max-gates', '2', '--width', '99')).toContain(
      'the last 3 gates and 5 measurements',
    );
    expect(await drawGhz('--max-qubits', '2', '--width', '99')).toContain('3 qubits from q[2] on');
  });

  it.each([
    [['--width', '0'], "--width takes a whole number from 1 up, or all, not '0'."],
    [['--max-gates', 'some'], '--max-gates takes a whole number'],
    [['--format', 'png'], 'text, svg'],
    [['--param', 'a=1'], 'there is no parameter'],
    [['other.qasm'], 'needs one file'],
  ])('refuses %j', async (flags, message) => {
    await expect(drawGhz(...flags)).rejects.toThrow(ArgumentError);
    await expect(drawGhz(...flags)).rejects.toThrow(message);
  });
});
