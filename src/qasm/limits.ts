// The reader's limits. They keep its time, memory and stack bounded on any input.

/** How deeply brackets, signs and powers may nest in an expression. */
export const MAX_EXPRESSION_DEPTH = 200;

/** How long a chain of gate definitions, each calling the next, may be. */
export const MAX_DEFINITION_DEPTH = 1_000;

/** The most gates and measurements once definitions and broadcasts are expanded. */
export const MAX_INSTRUCTIONS = 4_000_000;

/**
 * The most steps that expanding may take: one for each call, operand and term of an angle. It stops
 * programs that take for ever without adding instructions, such as a tower of empty gates.
 */
export const MAX_EXPANSION_STEPS = 200_000_000;
