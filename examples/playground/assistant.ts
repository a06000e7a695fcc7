import type { Reply, Task } from './messages.js';

/** A worker with one task at a time. Ending it stops any work at once, and frees its memory. */
export class Assistant {
  private worker: Worker | undefined;
  isBusy = false;

  constructor(private readonly onReply: (reply: Reply) => void) {}

  /** Takes the place of the task before it. */
  start(task: Task): void {
    this.stop();
    this.isBusy = true;
    (this.worker ??= this.startWorker()).postMessage(task);
  }

  stop(): void {
    if (!this.isBusy) return;
    this.worker?.terminate();
    [this.worker, this.isBusy] = [undefined, false];
  }

  private startWorker(): Worker {
    const worker = new Worker(new URL('worker.ts', import.meta.url), { type: 'module' });
    worker.onmessage = ({ data }: MessageEvent<Reply>) => {
      if (worker !== this.worker) return;
      this.isBusy = data.kind === 'progress';
      this.onReply(data);
    };
    worker.onerror = ({ message }) => {
      this.stop();
      this.onReply({
        kind: 'error',
        message: `The simulator stopped: ${message ?? 'it did not load'}`,
      });
    };
    return worker;
  }
}
