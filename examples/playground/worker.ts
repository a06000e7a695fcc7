// Reads, draws and runs programs away from the page, which so stays responsive.

import { ProgramError, draw, parseQasm, run } from 'qsim';
import type { Histogram, Reply, Task } from './messages.js';

const MOST_OUTCOMES = 64;

const reply = (message: Reply) => postMessage(message);

async function perform(task: Task): Promise<Reply> {
  const warnings: string[] = [];
  const circuit = parseQasm(task.program, {
    params: task.params,
    onWarning: (warning) => warnings.push(warning),
  });
  if (!task.run)
    return { kind: 'picture', svg: draw(circuit, { format: 'svg', width: 76 }), warnings };
  const {
    counts = {},
    outputs = {},
    snapshots = {},
    shots,
    seed,
    timings,
  } = await run(circuit, {
    ...task.run,
    onProgress: ({ fraction }) => reply({ kind: 'progress', fraction }),
  });
  const histograms = [
    histogramOf('Bits', counts),
    ...Object.entries(outputs).map(([name, shotsByValue]) => histogramOf(name, shotsByValue)),
  ];
  const unshown =
    Object.keys(snapshots).length > 0 ? ' This page does not show snapshots; qsim run does.' : '';
  const summary = `${shots} shots with the seed ${seed}, in ${Math.ceil(timings.totalMs)} ms.${unshown}`;
  return { kind: 'counts', histograms, summary };
}

function histogramOf(name: string, shotsByValue: Record<string, number>): Histogram {
  const all = Object.entries(shotsByValue);
  const outcomes = all
    .sort(([, a], [, b]) => b - a)
    .slice(0, MOST_OUTCOMES)
    .sort(([a], [b]) => Number(a) - Number(b) || (a < b ? -1 : 1));
  const cut = `: the ${outcomes.length} most frequent of ${all.length} values`;
  return { title: all.length > outcomes.length ? name + cut : name, outcomes };
}

/** The library's messages name its options. This names the page's fields instead. */
function withFields(message: string): string {
  return message
    .replace(/`params: \{ '?([^'\s]+)'?: VALUE \}`/g, '$1=VALUE under Params')
    .replaceAll("`precision: 'f32'`", 'the precision f32');
}

addEventListener('message', ({ data }: MessageEvent<Task>) => {
  perform(data).then(reply, (error: Error) =>
    reply({
      kind: 'error',
      message: withFields(error.message),
      line: error instanceof ProgramError ? error.line : undefined,
    }),
  );
});
