// What a user does with an installed qsim.

import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { PROJECT_ROOT } from '../support/processes.js';
import { attempt, shell, type Place } from './shell.js';

/** These flags forbid npx to look in the registry, where the name may be someone else's. */
export const NPX_QSIM = 'npx --offline --no -- qsim';

const FLIP = 'OPENQASM 2.0; include "qelib1.inc"; qreg q[3]; x q[0]; cx q[0], q[2];';
const RUN = `run flip.qasm --shots 10 --json`;

const PROGRAM = `import { Circuit, QsimError, StateVector, run, type RunResult } from 'qsim';

const result: RunResult = await run(new Circuit(2).x(0).measureAll(), { shots: 10 });
const state = await StateVector.create({ qubits: 2 });
await state.apply(new Circuit(2).x(1));
const { re }: { re: number } = await state.amplitude(2);
await state[Symbol.asyncDispose]();
// @ts-expect-error A precision is one of two words.
const refusal: unknown = await run(new Circuit(1), { precision: 'f16' }).catch((error) => error);
console.log(JSON.stringify([result.counts, re, refusal instanceof QsimError]));
`;

export async function expectToRun(place: Place, qsim: string): Promise<void> {
  writeFileSync(join(place.cwd, 'flip.qasm'), FLIP);
  const { counts } = JSON.parse(await shell(place, `${qsim} ${RUN}`)) as { counts: unknown };
  expect(counts).toEqual({ '101': 10 });
}

/** Resolves to the message of a run that fails for want of something native. */
export async function refusalOf(place: Place, qsim: string, flags = ''): Promise<string> {
  writeFileSync(join(place.cwd, 'flip.qasm'), FLIP);
  const { status, stdout, stderr } = await attempt(place, `${qsim} ${RUN} ${flags}`);
  expect({ status, stdout }, stderr).toEqual({ status: 4, stdout: '' });
  return stderr;
}

/** Types the one command that the message gives, in another folder. Resolves to its stdout. */
export function follow({ env }: Place, message: string): Promise<string> {
  const commands = message.match(/node \S.*qsim\.js'? build/g) ?? [];
  expect(commands, message).toHaveLength(1);
  return shell({ cwd: '/', env }, commands.join());
}

/** Compiles a strict program with TypeScript's defaults, and with Node's types alone, and runs it. */
export async function expectTypedImport(place: Place): Promise<void> {
  expect(existsSync(join(place.cwd, 'node_modules/@types'))).toBe(false);
  writeFileSync(join(place.cwd, 'main.mts'), PROGRAM);
  const tsc = 'node "$1/typescript/bin/tsc" main.mts --strict --module nodenext --target es2022';
  const tools = join(PROJECT_ROOT, 'node_modules');
  await shell(place, `${tsc} --skipLibCheck false`, tools);
  await shell(place, `${tsc} --lib es2022 --types node --typeRoots "$1/@types"`, tools);
  expect(JSON.parse(await shell(place, 'node main.mjs'))).toEqual([{ '01': 10 }, 1, true]);
}
