import type { NoiseModel } from '../circuit/noise/model.js';
import { ArgumentError } from '../errors.js';
import { readProgram } from './read-program.js';

/** The JSON of `--noise FILE`. The run checks that it is a model. */
export async function readNoise(path: string, signal: AbortSignal): Promise<NoiseModel> {
  const { file, text } = await readProgram(path, signal);
  try {
    return JSON.parse(text) as NoiseModel;
  } catch (error) {
    const { message } = error as Error;
    throw new ArgumentError(`the noise model in ${file} is not JSON: ${message}.`, {
      cause: error,
    });
  }
}
