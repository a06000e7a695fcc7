// As on a page that is not cross-origin isolated, where the caller's thread does all the work.

import { expect, it, vi } from 'vitest';
import { Circuit, run } from '../../src/index.js';
import { wasmSystem } from '../../src/platform/wasm-in-node.js';
import { takeShare } from '../conformance/settings.js';
import { affordable, conformanceSuite } from '../conformance/suite.js';
import { wasmTargets } from '../support/targets.js';

vi.stubGlobal('SharedArrayBuffer', undefined);
wasmSystem().startWorker = () => {
  throw new Error('a thread was started');
};
takeShare(0.25);

conformanceSuite(
  'WebAssembly without threads',
  affordable(wasmTargets()).filter(({ options }) => options.threads === 1),
);

it('says so if threads are asked for', async () => {
  const warn = vi.spyOn(process, 'emitWarning').mockReturnValue();
  const { counts } = await run(new Circuit(1).x(0).measureAll(), {
    backend: 'wasm',
    threads: 4,
    shots: 5,
  });
  expect(counts).toEqual({ 1: 5 });
  expect(warn.mock.calls.map(([message]) => message)).toEqual([
    'asked for 4 threads, which need a cross-origin isolated page that allows workers; running on one',
  ]);
});

it('gives the same state where it runs passes in slices', async () => {
  const circuit = new Circuit(22);
  for (let at = 0; at < 70; at++) circuit.u(at, 1, 2, at % 22).cp(at, at % 22, (at + 9) % 22);
  const amplitudes = Array.from({ length: 64 }, (_, at) => at * 65_599);
  const read = async (backend: 'cpu' | 'wasm') =>
    (await run(circuit, { backend, amplitudes, shards: 2 })).amplitudes!.flat() as number[];
  expect(await read('wasm')).toEqual(
    (await read('cpu')).map((part): unknown => expect.closeTo(part, 14)),
  );
});

it('stops a long run', async () => {
  const circuit = new Circuit(22);
  for (let at = 0; at < 100_000; at++) circuit.rx(at, at % 22).cz(at % 22, (at + 1) % 22);
  const stop = new AbortController();
  const onProgress = () => setTimeout(() => stop.abort(new Error('enough')));
  const options = { backend: 'wasm', amplitudes: [0], signal: stop.signal, onProgress } as const;
  await expect(run(circuit, options)).rejects.toThrow('enough');
});
