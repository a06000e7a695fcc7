import type { StateVector } from '../../src/run/state-vector.js';

/** Gives a new state to `use`, and disposes of it whatever happens. */
export async function withState<Result>(
  creation: Promise<StateVector>,
  use: (state: StateVector) => Promise<Result>,
): Promise<Result> {
  const state = await creation;
  try {
    return await use(state);
  } finally {
    await state.dispose();
  }
}
