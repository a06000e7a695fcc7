// The wheels in a new environment, where nothing was installed with npm. The python3 on the PATH must
// have Qiskit and SciPy.

import { rmSync } from 'node:fs';
import { expect, it } from 'vitest';
import { attempt, shell } from '../install/shell.js';
import { PROJECT_ROOT } from '../support/processes.js';
import { Project, released } from './project.js';

const BELL = `from qiskit import QuantumCircuit
from qsimjs.qiskit import QsimBackend
bell = QuantumCircuit(2); bell.h(0); bell.cx(0, 1); bell.measure_all()
print(sorted(QsimBackend().run(bell).result().get_counts()))`;

async function withWheel(wheel: RegExp): Promise<Project> {
  const project = new Project();
  await shell(project.equipped, 'python3 -m venv --system-site-packages env');
  await shell(
    project,
    'env/bin/pip install --no-index --ignore-installed --no-deps "$1"',
    released(wheel),
  );
  return project;
}

it.each([
  [/manylinux_2_28_x86_64\.whl$/, 'cpu'],
  [/none-any\.whl$/, 'wasm'],
])('%s needs nothing but node, and runs on %s', async (wheel, backend) => {
  const project = await withWheel(wheel);
  const python = (line: string, ...words: string[]) =>
    attempt(project, `env/bin/python -I ${line}`, ...words);
  expect(await python('-c "$1"', BELL)).toEqual({
    status: 0,
    stdout: "['00', '11']\n",
    stderr: '',
  });
  const energies = (await python('"$1"', `${PROJECT_ROOT}examples/vqe.py`)).stdout.match(
    /-\d+\.\d+/g,
  );
  expect(Number(energies?.[0])).toBeCloseTo(-3 - 2 * Math.sqrt(3), 4);

  // These reach the two packages that the command line loads as it needs them.
  const noise = {
    version: 1,
    gates: [
      {
        after: ['ry'],
        channel: 'kraus',
        operators: [
          [
            [0, 1],
            [1, 0],
          ],
        ],
      },
    ],
  };
  await shell(project, 'echo "$1" >noise.json', JSON.stringify(noise));
  const flags = '--sweep "$1/points.csv" --param phi=0 --noise noise.json --observable Z0 --json';
  const { stdout, stderr } = await python(
    `-m qsimjs run "$1/ansatz.qasm" ${flags}`,
    `${PROJECT_ROOT}examples`,
  );
  expect(stdout, stderr).toContain(`"backend":"${backend}"`);

  rmSync(project.path('bin/node'));
  expect((await python('-c "$1"', BELL)).stderr).toMatch(
    /QsimError: .* no node on the PATH\. Install Node/,
  );
});

it('carries the arm64 addon in the wheel for arm64', async () => {
  const listing = await shell(
    new Project().equipped,
    'python3 -m zipfile -l "$1"',
    released(/aarch64\.whl$/),
  );
  expect(listing.match(/\S*\.node\b/g)).toEqual([
    'qsimjs/_qsim/node_modules/@qsimjs/linux-arm64/qsim.node',
  ]);
});
