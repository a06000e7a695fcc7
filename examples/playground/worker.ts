// Reads, draws and runs programs away from the page, which so stays responsive.

import { ProgramError, draw, parseQasm, run } from 'qsim';
import type { Reply, Task } from './messages.js';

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
    shots,
    seed,
    timings,
  } = await run(circuit, {
    ...task.run,
    onProgress: ({ fraction }) => reply({ kind: 'progress', fraction }),
  });
  const all = Object.entries(counts);
  const outcomes = all
    .sort(([, a], [, b]) => b - a)
    .slice(0, MOST_OUTCOMES)
    .sort(([a], [b]) => (a < b ? -1 : 1));
  const cut =
    all.length > outcomes.length
      ? ` These are the ${outcomes.length} most frequent of ${all.length} outcomes.`
      : '';
  const summary = `${shots} shots with the seed ${seed}, in ${Math.ceil(timings.totalMs)} ms.${cut}`;
  return { kind: 'counts', outcomes, summary };
}

addEventListener('message', ({ data }: MessageEvent<Task>) => {
  perform(data).then(reply, (error: Error) =>
    reply({
      kind: 'error',
      message: error.message,
      line: error instanceof ProgramError ? error.line : undefined,
    }),
  );
});
