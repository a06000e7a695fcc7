// Answers requests one at a time, in their order. Among MPI ranks, rank 0 does all the talking.

import { Monitor, type Progress } from '../control/monitor.js';
import { QsimError } from '../errors.js';
import { RunContext } from '../methods/context.js';
import type { PlacementOptions } from '../placement/options.js';
import { fromBase64, isAnotherRanksFailure, toBase64, type Job } from '../platform/index.js';
import { runJobs } from './jobs.js';
import { readMessages, writeMessage, type Message } from './messages.js';

export const PROTOCOL = 1;
const PROGRESS_INTERVAL_MS = 200;

export interface Connection {
  readonly input: AsyncIterable<Uint8Array>;
  readonly write: (pieces: readonly Uint8Array[]) => void;
  /** Ends the input. */
  readonly close: () => void;
  /** Stops the work in hand, and the server. */
  readonly signal: AbortSignal;
}

export class Server {
  private notes: string[] = [];
  private readonly context = new RunContext((notices) => this.notes.push(...notices));
  /** The requests that have had no reply. */
  private readonly open = new Set<{ readonly id: unknown; readonly stop: AbortController }>();

  constructor(
    private readonly defaults: PlacementOptions,
    private readonly ranks?: Job,
  ) {}

  /** Resolves when the input has ended and every request has its reply. */
  async serve({ input, write, close, signal }: Connection, version: string): Promise<void> {
    const send = (fields: object) => write(writeMessage(fields));
    signal.addEventListener('abort', () => this.open.forEach(({ stop }) => stop.abort()));
    send({ protocol: PROTOCOL, version });
    let last = Promise.resolve();
    try {
      for await (const message of readMessages(input)) {
        const { id: given, cancel, progress } = message.fields;
        const id = typeof given === 'number' || typeof given === 'string' ? given : null;
        if (cancel !== undefined && !message.error) {
          for (const request of this.open) if (request.id === cancel) request.stop.abort();
          continue;
        }
        const request = { id, stop: new AbortController() };
        this.open.add(request);
        let toldAt = 0;
        const onProgress = (now: Progress) => {
          if (now.fraction === 1 || now.elapsedMs - toldAt < PROGRESS_INTERVAL_MS) return;
          toldAt = now.elapsedMs;
          send({ id, progress: now });
        };
        last = last.then(async () => {
          const reply = await this.replyTo(
            message,
            request.stop.signal,
            progress ? onProgress : undefined,
          );
          this.open.delete(request);
          send({ id, ...reply });
        });
        // The loss of a rank ends the server, and is thrown below.
        last.catch(close);
      }
    } finally {
      await last;
      await this.ranks?.channel.gather(null);
    }
  }

  /** What the other ranks do: the same work, with no word of it. */
  async follow(signal: AbortSignal): Promise<void> {
    for (;;) {
      const [shared] = await this.ranks!.channel.gather<{
        fields: Message['fields'];
        payload: string;
      } | null>(null);
      if (!shared) return;
      const message = {
        fields: shared.fields,
        payload: new Uint8Array(fromBase64(shared.payload)),
      };
      await this.attempt(() =>
        runJobs(message, this.defaults, this.context, new Monitor({ signal }), signal),
      );
    }
  }

  private replyTo(
    message: Message,
    signal: AbortSignal,
    onProgress?: (now: Progress) => void,
  ): Promise<object> {
    return this.attempt(async () => {
      if (message.error) throw message.error;
      // A request that has been cancelled stops here, before any other rank knows of it.
      const monitor = new Monitor({ signal, onProgress });
      const shared = await this.ranks?.channel.gather({
        fields: message.fields,
        payload: toBase64(message.payload),
      });
      return runJobs(
        { ...message, fields: shared?.[0].fields ?? message.fields },
        this.defaults,
        this.context,
        monitor,
        signal,
      );
    });
  }

  private async attempt(work: () => Promise<object[]>): Promise<object> {
    this.notes = [];
    try {
      return { results: await work(), notes: [...new Set(this.notes)] };
    } catch (error) {
      if (isAnotherRanksFailure(error)) throw error;
      return { error: describeError(error), notes: [...new Set(this.notes)] };
    }
  }
}

function describeError(error: unknown): { code: string; message: string } {
  if (error instanceof QsimError) {
    // A fault of a classical step comes with a place in a text, and a request has none.
    const message = error.message.replace(/request:1:1: (?:error: )?(.*)\n.*\n.*/, '$1');
    return { code: error.code, message };
  }
  if (error instanceof Error && error.name === 'AbortError')
    return { code: 'QSIM_CANCELLED', message: 'the request was cancelled' };
  const cause = error instanceof Error ? error.stack : String(error);
  return { code: 'QSIM_BUG', message: `this is a bug in qsim; please report it.\n${cause}` };
}
