// The reader's limits. They keep its time, memory and stack bounded on any input.

/** How deeply brackets, operators, blocks and calls may nest, all counted together. */
export const MAX_NESTING = 500;

/** How long a chain of files, each including the next, may be. */
export const MAX_INCLUDE_DEPTH = 32;

/** The most files that may be included in all. */
export const MAX_INCLUDES = 1_000;

/** The most tokens that are held at once: those of all definitions, and of one other statement. */
export const MAX_HELD_TOKENS = 5_000_000;

/**
 * The most instructions once everything is expanded. Whatever else is kept, such as a variable, a
 * matrix or a term of a run-time expression, counts as the instructions that take as much memory.
 */
export const MAX_INSTRUCTIONS = 4_000_000;

/** The most turns, over all the loops that are unrolled. */
export const MAX_LOOP_TURNS = 2_000_000;

/**
 * The most steps that expanding may take: one for each statement, operand and term. It stops
 * programs that take for ever without adding instructions, such as a tower of empty gates.
 */
export const MAX_EXPANSION_STEPS = 50_000_000;

/** The most qubits, apart from controls, of a gate that is raised to a fractional power. */
export const MAX_ROOT_QUBITS = 7;

/** The most warnings that one program gets. */
export const MAX_WARNINGS = 20;
