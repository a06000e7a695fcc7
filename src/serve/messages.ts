// The protocol's messages: a line of JSON, and after it as many raw bytes as its field `bytes` says.
// In the JSON, an array among those bytes stands as { "f64": [offset, length] }, or "u32" or "u8".

import { ArgumentError, LimitError } from '../errors.js';
import { isRecord } from '../options.js';
import { describeList, formatBytes } from '../wording.js';

export const MAX_LINE_BYTES = 2 ** 26;
export const MAX_PAYLOAD_BYTES = 2 ** 28;
const LINE_FEED = 10;
const ARRAY_TYPES = { f64: Float64Array, u32: Uint32Array, u8: Uint8Array };

export interface Message {
  readonly fields: Record<string, unknown>;
  readonly payload: Uint8Array;
  /** Why it cannot be answered. Its fields are then whatever could be read. */
  readonly error?: Error;
}

/** Takes lines and runs of bytes from a stream. What is past a limit is dropped, and gives `null`. */
class ByteReader {
  private rest: Uint8Array = new Uint8Array(0);

  constructor(private readonly chunks: AsyncIterator<Uint8Array>) {}

  /** Gives `undefined` at the end of the stream. */
  line(): Promise<Uint8Array | null | undefined> {
    return this.take(MAX_LINE_BYTES, () => this.rest.indexOf(LINE_FEED) + 1);
  }

  bytes(count: number): Promise<Uint8Array | null | undefined> {
    const limit = count > MAX_PAYLOAD_BYTES ? 0 : count;
    return this.take(limit, (taken) => (count - taken <= this.rest.length ? count - taken : 0));
  }

  /** `endOf` gives how many bytes of `rest` complete the piece, or 0 if it goes on. */
  private async take(limit: number, endOf: (taken: number) => number) {
    const parts: Uint8Array[] = [];
    let taken = 0;
    for (;;) {
      const end = endOf(taken);
      const part = end > 0 ? this.rest.subarray(0, end) : this.rest;
      this.rest = this.rest.subarray(part.length);
      if ((taken += part.length) <= limit) parts.push(part);
      if (end > 0) break;
      const next = await this.chunks.next();
      if (next.done && taken === 0) return undefined;
      if (next.done) break;
      this.rest = next.value;
    }
    if (taken > limit) return null;
    const whole = new Uint8Array(taken);
    parts.reduce((at, part) => (whole.set(part, at), at + part.length), 0);
    return whole;
  }
}

export async function* readMessages(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Message> {
  const reader = new ByteReader(chunks[Symbol.asyncIterator]());
  const decoder = new TextDecoder();
  const tooLarge = (what: string, limit: number) =>
    new LimitError(`a request's ${what} may have ${formatBytes(limit)}. Send its work in several.`);
  for (let line; (line = await reader.line()) !== undefined;) {
    let [fields, payload]: [Message['fields'], Uint8Array] = [{}, new Uint8Array(0)];
    try {
      if (line === null) throw tooLarge('line', MAX_LINE_BYTES);
      if (line.every((byte) => byte <= 32)) continue;
      const parsed = parseJson("a request's line", decoder.decode(line));
      if (!isRecord(parsed)) throw new ArgumentError('a request must be a JSON object.');
      fields = parsed;
      const { bytes = 0 } = fields;
      if (!isIndex(bytes)) throw new ArgumentError('bytes must be a whole number from 0 up.');
      const found = bytes > 0 ? await reader.bytes(bytes) : payload;
      if (found === null) throw tooLarge('bytes', MAX_PAYLOAD_BYTES);
      if (found?.length !== bytes)
        throw new ArgumentError(`the input ends before the ${bytes} bytes of a request.`);
      payload = found;
    } catch (error) {
      if (!(error instanceof ArgumentError || error instanceof LimitError)) throw error;
      yield { fields, payload, error };
      continue;
    }
    yield { fields, payload };
  }
}

export function parseJson(what: string, text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new ArgumentError(`${what} is no JSON: ${(error as Error).message}`);
  }
}

export function isIndex(value: unknown): value is number {
  return Number.isSafeInteger(value) && (value as number) >= 0;
}

/** The numbers that a request gives, as a JSON array or among its bytes. */
export function readNumbers(what: string, given: unknown, payload: Uint8Array): Float64Array {
  if (Array.isArray(given) && given.every((item) => typeof item === 'number'))
    return Float64Array.from(given);
  const place = isRecord(given) ? given.f64 : undefined;
  const [offset, length] = Array.isArray(place) ? (place as unknown[]) : [];
  if (isIndex(offset) && isIndex(length) && offset + 8 * length <= payload.length)
    return new Float64Array(new Uint8Array(payload.subarray(offset, offset + 8 * length)).buffer);
  throw new ArgumentError(
    `${what} must be numbers, or {"f64": [offset, length]} within the request's ${payload.length} bytes, not ${describeList(place ?? given)}.`,
  );
}

/** The pieces to write for a reply, whose typed arrays go among its bytes, each at a multiple of 8. */
export function writeMessage(fields: object): Uint8Array[] {
  const pieces: Uint8Array[] = [];
  let bytes = 0;
  const text = JSON.stringify(fields, (_, value: unknown) => {
    if (!ArrayBuffer.isView(value)) return value;
    const [name] = Object.entries(ARRAY_TYPES).find(([, type]) => value instanceof type)!;
    const [offset, { buffer, byteOffset, byteLength, length }] = [bytes, value as Uint8Array];
    const padding = (8 - (byteLength % 8)) % 8;
    // A view of bytes may not be as long as one of doubles.
    for (let at = 0; at < byteLength; at += 2 ** 30)
      pieces.push(new Uint8Array(buffer, byteOffset + at, Math.min(2 ** 30, byteLength - at)));
    if (padding > 0) pieces.push(new Uint8Array(padding));
    bytes += byteLength + padding;
    return { [name]: [offset, length] };
  });
  const line = bytes > 0 ? `{"bytes":${bytes},${text.slice(1)}\n` : `${text}\n`;
  return [new TextEncoder().encode(line), ...pieces];
}
