// Angles as fixed-point fractions of a full turn. They add exactly, so phases that should cancel do.

/** A multiple of 2^-52 in [0, 1). */
export type Turns = number;

/** The fraction of a turn nearest to any real number of turns. */
export function wrap(turns: number): Turns {
  // Adding 1 rounds to a multiple of 2^-52.
  const rounded = turns - Math.floor(turns) + 1 - 1;
  return rounded === 1 ? 0 : rounded;
}

/** The argument of a complex number, in turns from -1/2 to 1/2. */
export function argument(re: number, im: number): number {
  return Math.atan2(im, re) / (2 * Math.PI);
}

/** Exact at quarter turns. */
export function cosine(turns: Turns): number {
  if (turns === 0) return 1;
  return turns === 0.25 || turns === 0.75 ? 0 : Math.cos(radians(turns));
}

/** Exact at quarter turns. */
export function sine(turns: Turns): number {
  return turns === 0 || turns === 0.5 ? 0 : Math.sin(radians(turns));
}

function radians(turns: Turns): number {
  return 2 * Math.PI * (turns > 0.5 ? turns - 1 : turns);
}
