import { joinRanks } from '../../platform/launcher.js';
import { readManifest } from '../../platform/products.js';
import { Server } from '../../serve/server.js';
import { plainCommand } from '../command.js';
import { PLACEMENT_FLAGS } from '../placement-flags.js';
import { NOTHING } from '../stdout.js';

const MANUAL = {
  name: 'serve',
  about:
    'Answers requests on stdin with replies on stdout, until stdin ends. It opens no port.\n' +
    'The Python package starts it by itself; docs/protocol.md is for other languages.',
  flags: { mpi: PLACEMENT_FLAGS.mpi },
  examples: [['qsim serve < examples/requests.jsonl', 'Answer the requests in a file']],
} as const;

export const serveCommand = plainCommand(MANUAL, async ({ mpi }, interrupt) => {
  const ranks = await joinRanks(mpi);
  const server = new Server({ mpi }, ranks);
  if (ranks && ranks.rank > 0) return server.follow(interrupt).then(() => NOTHING);

  const { stdin, stdout } = process;
  const deserted = new AbortController();
  stdout.on('error', () => deserted.abort());
  const signal = AbortSignal.any([interrupt, deserted.signal]);
  const close = () => void stdin.destroy();
  signal.addEventListener('abort', close);
  const write = (pieces: readonly Uint8Array[]) => {
    if (deserted.signal.aborted) return;
    stdout.cork();
    for (const piece of pieces) stdout.write(piece);
    stdout.uncork();
  };
  await server
    .serve({ input: stdin, write, close, signal }, readManifest().version)
    .catch((error: unknown) => {
      // With its reader gone, nobody is left to tell.
      if (!deserted.signal.aborted) throw error;
    });
  interrupt.throwIfAborted();
  return NOTHING;
});
