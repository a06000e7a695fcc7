import { plural } from '../circuit/wording.js';
import type { BodyCall, Cost, Definition } from './definition.js';
import { compileFormula, countTerms } from './formula.js';
import { INCLUDES, PRIMITIVES } from './library.js';
import { MAX_DEFINITION_DEPTH } from './limits.js';
import { findRepeat } from './repeats.js';
import type { Source } from './source.js';
import type { GateCall, GateDeclaration, Include, Name, Operand } from './syntax.js';

/**
 * The gates that a program may call. Its own definitions hide included ones. A body's names are
 * resolved when it is declared, so no gate can call itself, and a mistake is found even if the gate
 * is never used.
 */
export class GateTable {
  readonly #source: Source;
  readonly #builtIn = new Map(PRIMITIVES);
  readonly #own = new Map<string, { definition: Definition; offset: number }>();

  constructor(source: Source) {
    this.#source = source;
  }

  include({ path, offset }: Include): void {
    const library = INCLUDES.get(path);
    if (library === undefined) {
      throw this.#source.error(
        offset,
        `including "${path}" is not supported; only ${[...INCLUDES.keys()].join(', ')} is built ` +
          "in, so copy the file's definitions into the program",
      );
    }
    for (const [name, definition] of library) this.#builtIn.set(name, definition);
  }

  declare(declaration: GateDeclaration): void {
    const { text, offset } = declaration.name;
    const earlier = this.#own.get(text);
    if (earlier !== undefined || PRIMITIVES.has(text)) {
      const where = earlier ? `on line ${this.#source.locate(earlier.offset).line}` : 'by OpenQASM';
      throw this.#source.error(
        offset,
        `gate ${text} is already defined ${where}; use another name`,
      );
    }
    this.#own.set(text, { definition: this.#define(declaration), offset });
  }

  /** The gate that a call names, once the call is known to have the right number of arguments. */
  resolve({ name, angles, operands }: GateCall): Definition {
    const definition = this.#find(name.text);
    if (definition === undefined) {
      throw this.#source.error(
        name.offset,
        `gate ${name.text} is not defined; ${this.#remedyForUnknown(name.text)}`,
      );
    }
    this.#checkCount(name, 'angle', definition.angles, angles.length);
    this.#checkCount(name, 'qubit', definition.qubits, operands.length);
    return definition;
  }

  #find(name: string): Definition | undefined {
    return this.#own.get(name)?.definition ?? this.#builtIn.get(name);
  }

  #checkCount(gate: Name, noun: string, wanted: number, given: number): void {
    if (given === wanted) return;
    throw this.#source.error(
      gate.offset,
      `${gate.text} takes ${plural(wanted, noun)} and is given ${given}`,
    );
  }

  #remedyForUnknown(name: string): string {
    const lowerCase = name.toLowerCase();
    if (this.#find(lowerCase)) return `did you mean ${lowerCase}?`;
    for (const [path, library] of INCLUDES) {
      if (library.has(name)) return `add 'include "${path}";' before it`;
    }
    return 'define it before it is used';
  }

  #define({ name, parameters, qubits, body }: GateDeclaration): Definition {
    const names = [...parameters, ...qubits];
    const repeat = findRepeat(names.map(({ text }) => text));
    if (repeat !== undefined) {
      const { offset, text } = names[repeat];
      throw this.#source.error(offset, `${text} names two arguments of ${name.text}; rename one`);
    }

    const cost = { instructions: 0, steps: 0, depth: 1 };
    const signature = { name: name.text, angles: parameters.length, qubits: qubits.length, cost };
    if (body === undefined) return { kind: 'opaque', ...signature };

    const anglePositions = positionsOf(parameters);
    const qubitPositions = positionsOf(qubits);
    const calls: BodyCall[] = [];
    for (const statement of body) {
      const positions = statement.operands.map((operand) =>
        this.#positionOf(operand, qubitPositions, name),
      );
      if (statement.kind === 'barrier') continue;
      const callee = this.resolve(statement);
      this.#checkDistinct(statement, positions);
      const angles = statement.angles.map((angle) =>
        compileFormula(angle, anglePositions, this.#source),
      );
      calls.push({ callee, angles, qubits: positions });
      const added = costOfCall(statement, callee);
      cost.instructions += added.instructions;
      cost.steps += added.steps;
      cost.depth = Math.max(cost.depth, added.depth + 1);
    }
    if (cost.depth > MAX_DEFINITION_DEPTH) {
      throw this.#source.limitError(
        name.offset,
        `gate definitions are nested too deeply in ${name.text}; ` +
          `the limit is ${plural(MAX_DEFINITION_DEPTH, 'level')}`,
      );
    }
    return { kind: 'defined', ...signature, body: calls };
  }

  #positionOf(
    { name, index }: Operand,
    positions: ReadonlyMap<string, number>,
    gate: Name,
  ): number {
    const position = positions.get(name.text);
    if (position === undefined) {
      throw this.#source.error(
        name.offset,
        `${name.text} is not a qubit of gate ${gate.text}; a gate may use only the qubits it is given`,
      );
    }
    if (index !== undefined) {
      throw this.#source.error(index.offset, `${name.text} is a single qubit; remove the index`);
    }
    return position;
  }

  #checkDistinct(call: GateCall, positions: readonly number[]): void {
    const repeat = findRepeat(positions);
    if (repeat === undefined) return;
    const { offset, text } = call.operands[repeat].name;
    throw this.#source.error(
      offset,
      `${text} is given to ${call.name.text} twice; its qubits must differ`,
    );
  }
}

/** The cost of a call, its arguments included. */
export function costOfCall(call: GateCall, callee: Definition): Cost {
  const { instructions, steps, depth } = callee.cost;
  const terms = call.angles.reduce((sum, angle) => sum + countTerms(angle), 0);
  return { instructions, steps: steps + 1 + call.operands.length + terms, depth };
}

function positionsOf(names: readonly Name[]): Map<string, number> {
  return new Map(names.map(({ text }, position) => [text, position]));
}
