// A client of `qsim serve` that shares no code with it.

import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { LAUNCHER_ENVIRONMENT } from './launcher.js';
import { PROJECT_ROOT } from './processes.js';

export interface JobResult {
  readonly [field: string]: unknown;
  readonly counts: { sizes: number[]; shots: number[]; keys: number[] };
  readonly shards: { rank: number }[];
  readonly expectation: number[];
  readonly gradient: number[];
  readonly states: number[];
}

export interface Reply {
  readonly id?: unknown;
  readonly protocol?: number;
  readonly progress?: { fraction: number };
  readonly results?: JobResult[];
  readonly error?: { code: string; message: string };
  readonly notes?: string[];
}

const ARRAY_TYPES = new Map(
  Object.entries({ f64: Float64Array, u32: Uint32Array, u8: Uint8Array }),
);

export class Client {
  readonly child: ChildProcessWithoutNullStreams;
  stderr = '';
  private readonly chunks: AsyncIterator<Buffer>;
  private readonly closed: Promise<unknown>;
  private buffer = Buffer.alloc(0);

  constructor(ranks = 1, env: NodeJS.ProcessEnv = { CUDA_VISIBLE_DEVICES: '' }) {
    const launcher = ranks > 1 ? ['mpirun', '-n', `${ranks}`] : [];
    const [program, ...words] = [...launcher, process.execPath, 'dist/cli/main.js', 'serve'];
    this.child = spawn(program, words, {
      cwd: PROJECT_ROOT,
      env: { ...process.env, ...LAUNCHER_ENVIRONMENT, ...env },
    });
    this.child.stdin.on('error', () => undefined);
    this.child.stderr.on('data', (text: Buffer) => (this.stderr += text.toString()));
    this.chunks = this.child.stdout[Symbol.asyncIterator]() as AsyncIterator<Buffer>;
    this.closed = once(this.child, 'exit');
  }

  send(fields: object, numbers: readonly number[] = []): void {
    this.child.stdin.write(`${JSON.stringify({ ...fields, bytes: 8 * numbers.length })}\n`);
    if (numbers.length > 0)
      this.child.stdin.write(new Uint8Array(Float64Array.from(numbers).buffer));
  }

  ask(fields: object, numbers?: readonly number[]): Promise<Reply> {
    this.send(fields, numbers);
    return this.next();
  }

  async next(): Promise<Reply> {
    while (!this.buffer.includes(10)) await this.fill();
    const line = this.take(this.buffer.indexOf(10) + 1).toString();
    const { bytes = 0 } = JSON.parse(line) as { bytes?: number };
    while (this.buffer.length < bytes) await this.fill();
    const { buffer } = new Uint8Array(this.take(bytes));
    return JSON.parse(line, (_, value: Record<string, [number, number]> | null) => {
      const [name] = Object.keys(value ?? {});
      const type = ARRAY_TYPES.get(name);
      return type ? Array.from(new type(buffer, ...value![name])) : value;
    }) as Reply;
  }

  /** Ends the input, and gives the exit status. */
  async close(): Promise<number | null> {
    this.child.stdin.end();
    await this.closed;
    return this.child.exitCode;
  }

  private take(count: number): Buffer {
    const taken = this.buffer.subarray(0, count);
    this.buffer = this.buffer.subarray(count);
    return taken;
  }

  private async fill(): Promise<void> {
    const next = await this.chunks.next();
    if (next.done) throw new Error(`the server has ended: ${this.stderr}`);
    this.buffer = Buffer.concat([this.buffer, next.value]);
  }
}
