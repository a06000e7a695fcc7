// How the angles of a circuit's gates change with its parameters.

import type { CircuitData } from '../../circuit/circuit-data.js';
import { Execution, type Action, type Tracer } from '../../circuit/classical/execution.js';
import type { Expression } from '../../circuit/classical/expression.js';
import type { Operator, Scalar } from '../../circuit/classical/operators.js';
import type { Gate } from '../../circuit/gates.js';
import { gatesOfOutcome } from '../../circuit/noise/channel.js';
import type { Binding } from '../../circuit/parameters/binding.js';
import { bindStructure } from '../../circuit/parameters/structure.js';
import { ArgumentError } from '../../errors.js';
import { NeedsDensityMatrix } from '../request.js';

/** The derivative by each parameter on which a value depends. */
export type Slopes = ReadonlyMap<string, number>;

/** The gates that a circuit applies for some values of its parameters. */
export interface Trace {
  /** The real parameters to differentiate by. */
  readonly names: readonly string[];
  readonly gates: readonly Gate[];
  /** For each gate whose angles were computed, the slopes of each angle. */
  readonly slopes: ReadonlyMap<Action, readonly Slopes[]>;
}

const FLAT: Slopes = new Map();

/** The partial derivatives by each operand. Any other operator is constant between its steps. */
const PARTIALS: Partial<Record<Operator, (x: number, y: number) => number[]>> = {
  '+': () => [1, 1],
  '-': () => [1, -1],
  '*': (x, y) => [y, x],
  '/': (x, y) => [1 / y, -x / y ** 2],
  '%': (x, y) => [1, -Math.trunc(x / y)],
  '**': (x, y) => [y === 0 ? 0 : y * x ** (y - 1), x === 0 && y > 0 ? 0 : x ** y * Math.log(x)],
  negate: () => [-1],
  real: () => [1],
  float32: () => [1],
  withinTurn: () => [1],
  sin: (x) => [Math.cos(x)],
  cos: (x) => [-Math.sin(x)],
  tan: (x) => [1 / Math.cos(x) ** 2],
  arcsin: (x) => [1 / Math.sqrt(1 - x * x)],
  arccos: (x) => [-1 / Math.sqrt(1 - x * x)],
  arctan: (x) => [1 / (1 + x * x)],
  arctan2: (y, x) => [x / (x * x + y * y), -y / (x * x + y * y)],
  exp: (x) => [Math.exp(x)],
  log: (x) => [1 / x],
  sqrt: (x) => [0.5 / Math.sqrt(x)],
};

/** Follows a circuit that needs no outcome before its end. */
export function trace(circuit: CircuitData, values: Binding, names: readonly string[]): Trace {
  const tracer = new SlopeTracer(values, new Set(names));
  const execution = new Execution(bindStructure(circuit, values, 'traced'), tracer);
  const gates: Gate[] = [];
  const moved = new Set<number>();
  for (;;) {
    const { gates: next, end } = execution.advance();
    if (next.some((action) => action.kind === 'channel' && tracer.gates.get(action)?.[0].size))
      throw new NeedsDensityMatrix(
        'the length of a noisy delay has no derivative on a state vector.',
      );
    for (const gate of next.flatMap(certainGates)) {
      gates.push(gate);
      for (const target of gate.targets) moved.add(target);
    }
    if (end.kind === 'end') return { names, gates, slopes: tracer.gates };
    if (!('qubit' in end)) continue;
    if (moved.has(end.qubit)) {
      throw new NeedsDensityMatrix(
        'a gradient needs gates that can be undone, but the circuit has a ' +
          `${end.kind === 'reset' ? 'reset' : 'mid-circuit measurement'} of qubit ${end.qubit}.`,
      );
    }
    execution.resolve(0);
  }
}

/** The run itself refuses a channel that has a choice. One that has none is a gate, or nothing. */
function certainGates(action: Action): Gate | Gate[] {
  if (action.kind === 'gate') return action;
  const { channel, qubits } = action;
  return channel.kind === 'mixture' && channel.chance === 0
    ? gatesOfOutcome(channel, 0, qubits)
    : [];
}

export class SlopeTracer implements Tracer {
  constructor(
    readonly values: ReadonlyMap<string, Scalar>,
    private readonly names: ReadonlySet<string>,
    /** The slopes of each angle or length of the actions that it, or a clone of it, has seen computed. */
    readonly gates = new Map<Action, readonly Slopes[]>(),
    private readonly variables = new Map<number, Slopes>(),
  ) {}

  clone(): SlopeTracer {
    return new SlopeTracer(this.values, this.names, this.gates, new Map(this.variables));
  }

  assigning(variable: number, value: Expression, evaluate: (part: Expression) => Scalar): void {
    this.variables.set(variable, this.slopesOf(value, evaluate));
  }

  computed(
    action: Action,
    angles: readonly Expression[],
    evaluate: (part: Expression) => Scalar,
  ): void {
    const slopes = angles.map((angle) => this.slopesOf(angle, evaluate));
    for (const [name, slope] of slopes.flatMap((each) => [...each])) {
      if (Number.isFinite(slope)) continue;
      throw new ArgumentError(
        `${action.kind === 'gate' ? `an angle of ${action.name}` : "a delay's length"} has no derivative by ${name} at ${this.values.get(name)}; ` +
          'move the parameter off the edge of the domain of sqrt, arcsin or the like',
      );
    }
    this.gates.set(action, slopes);
  }

  private slopesOf(expression: Expression, evaluate: (part: Expression) => Scalar): Slopes {
    if (expression.kind === 'parameter') {
      return this.names.has(expression.name) ? new Map([[expression.name, 1]]) : FLAT;
    }
    if (expression.kind === 'variable') return this.variables.get(expression.index) ?? FLAT;
    if (expression.kind !== 'operation') return FLAT;
    const { operator, operands } = expression;
    if (operator === 'select') {
      return this.slopesOf(operands[Number(evaluate(operands[0])) + 1], evaluate);
    }
    if (operator === '&&' || operator === '||') return FLAT;
    const inner = operands.map((operand) => this.slopesOf(operand, evaluate));
    if (inner.every(({ size }) => size === 0)) return FLAT;
    if (operator === 'truncate' || operator === 'nearest') {
      throw new ArgumentError(
        `there is no derivative by ${[...inner[0].keys()].join(', ')}, which the program rounds ` +
          'to an integer or to an angle[n]; use the types float and angle, without a width',
      );
    }
    const [x, y] = operands.map((operand) => Number(evaluate(operand)));
    const slopes = new Map<string, number>();
    PARTIALS[operator]?.(x, y).forEach((partial, at) => {
      for (const [name, slope] of inner[at]) {
        slopes.set(name, (slopes.get(name) ?? 0) + partial * slope);
      }
    });
    return slopes;
  }
}
