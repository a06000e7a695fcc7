// The small services of Node's process.

import { createRequire } from 'node:module';
import { setImmediate } from 'node:timers/promises';
import type { MathJsInstance } from 'mathjs';

export { isUtf8 } from 'node:buffer';

export function environment(name: string): string | undefined {
  return process.env[name];
}

export function warn(message: string, code?: string): void {
  process.emitWarning(message, { type: 'QsimWarning', code });
}

/** Lets the event loop turn, so that signals and timers are seen. */
export function nextTurn(): Promise<void> {
  return setImmediate();
}

/** The clock by which the addon says when the devices finished. */
export function monotonicMs(): number {
  return Number(process.hrtime.bigint()) / 1e6;
}

/** SHA-256. Node's module for it is loaded on first use, which keeps start-up short. */
export function sha256(data: Uint8Array | string): Uint8Array {
  return process.getBuiltinModule('node:crypto').createHash('sha256').update(data).digest();
}

/** mathjs as one file, which loads in a tenth of the time of its modules. */
export function loadMathjs(): MathJsInstance {
  return createRequire(import.meta.url)('mathjs/lib/browser/math.js') as MathJsInstance;
}

export function toBase64({ buffer, byteOffset, byteLength }: ArrayBufferView): string {
  return Buffer.from(buffer, byteOffset, byteLength).toString('base64');
}

export function fromBase64(text: string): ArrayBuffer {
  return new Uint8Array(Buffer.from(text, 'base64')).buffer;
}
