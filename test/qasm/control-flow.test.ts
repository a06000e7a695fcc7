// Random programs are run twice: through the reader and an Execution, and by the closures that are
// generated with their text. The reader unrolls what it can, and the closures know nothing of that.

import { expect, it } from 'vitest';
import { oneShot, type Oracle } from '../circuit/one-shot.js';
import { scaled, seedFor, takeQuickShare } from '../conformance/settings.js';
import { range, seededRandom } from '../support/random.js';
import { read3 } from './programs.js';

const QUBITS = 3;

/** Variables are `uint[3]`, and every name is used once, so one map serves all scopes. */
interface Machine {
  readonly variables: Map<string, number>;
  readonly bits: number[];
  readonly counts: number[];
  readonly trace: string[];
  readonly oracle: Oracle;
}
interface Code<Result> {
  readonly text: string;
  readonly run: (machine: Machine) => Result;
}
type Signal = 'break' | 'continue' | { value: number } | undefined;
interface Place {
  readonly names: readonly string[];
  readonly depth: number;
  readonly inLoop: boolean;
  readonly inSubroutine: boolean;
}

class Ended extends Error {}

const get = ({ variables }: Machine, name: string) => variables.get(name) ?? NaN;
const set = ({ variables }: Machine, name: string, value: number) =>
  void variables.set(name, value & 7);
const outcome = ({ oracle, counts }: Machine, qubit: number) => oracle(qubit, counts[qubit]);

class Generator {
  private readonly random: () => number;
  private readonly subroutines: { name: string; argument: string; body: Code<Signal> }[] = [];
  private names = 0;

  constructor(seed: number) {
    this.random = seededRandom(seed);
  }

  program(): Code<Signal> {
    const definitions = range(2).map(() => {
      const [name, argument] = [this.name(), this.name()];
      const body = this.block({ names: [argument], depth: 2, inLoop: false, inSubroutine: true });
      this.subroutines.push({ name, argument, body });
      return `def ${name}(uint[3] ${argument}) -> uint[3] { ${body.text} return ${argument}; }`;
    });
    const { text, run } = this.block({ names: [], depth: 3, inLoop: false, inSubroutine: false });
    return { text: `qubit[${QUBITS}] q; bit[3] c = 0;\n${definitions.join('\n')}\n${text}`, run };
  }

  private below(count: number): number {
    return Math.floor(this.random() * count);
  }

  private name(): string {
    return `v${this.names++}`;
  }

  private expression(place: Place, depth = 2): Code<number> {
    const kind = this.below(depth > 0 ? 9 : 4);
    if (kind < 2 && place.names.length > 0) {
      const name = place.names[this.below(place.names.length)];
      return { text: `int(${name})`, run: (machine) => get(machine, name) };
    }
    const small = this.below(3);
    if (kind === 2) return { text: `c[${small}]`, run: ({ bits }) => bits[small] };
    if (kind < 4) return { text: `${small}`, run: () => small };
    const [left, right] = [this.expression(place, depth - 1), this.expression(place, depth - 1)];
    const callee = this.subroutines.at(this.below(3));
    if (kind === 4 && callee) {
      return {
        text: `int(${callee.name}(${left.text}))`,
        run(machine) {
          set(machine, callee.argument, left.run(machine));
          const signal = callee.body.run(machine);
          return typeof signal === 'object' ? signal.value : get(machine, callee.argument);
        },
      };
    }
    const operators: [string, (a: number, b: () => number) => number | boolean][] = [
      ['+', (a, b) => a + b()],
      ['*', (a, b) => a * b()],
      ['<', (a, b) => a < b()],
      ['==', (a, b) => a === b()],
      ['&&', (a, b) => a !== 0 && b() !== 0],
      ['||', (a, b) => a !== 0 || b() !== 0],
    ];
    const [symbol, apply] = operators[this.below(operators.length)];
    return {
      text: `(${left.text} ${symbol} ${right.text})`,
      run: (machine) => Number(apply(left.run(machine), () => right.run(machine))),
    };
  }

  /** It declares a variable, and ends by showing one, so that a stale value is seen. */
  private block(outer: Place): Code<Signal> {
    const [name, initial] = [this.name(), this.expression(outer, 0)];
    const place = { ...outer, names: [...outer.names, name] };
    const statements: Code<Signal>[] = [
      {
        text: `uint[3] ${name} = ${initial.text};`,
        run: (machine) => set(machine, name, initial.run(machine)),
      },
      ...range(1 + this.below(5)).map(() => this.statement(place)),
      this.gate(place),
    ];
    return {
      text: statements.map(({ text }) => text).join(' '),
      run(machine) {
        for (const { run } of statements) {
          const signal = run(machine);
          if (signal) return signal;
        }
      },
    };
  }

  private gate(place: Place): Code<Signal> {
    const [index, angle] = [this.expression(place, 1), this.expression(place, 1)];
    return {
      text: `rx(${angle.text}) q[${index.text} % ${QUBITS}];`,
      run(machine) {
        const qubit = index.run(machine) % QUBITS;
        machine.trace.push(`${angle.run(machine)} on ${qubit}`);
        machine.counts[qubit]++;
        return undefined;
      },
    };
  }

  private statement(place: Place): Code<Signal> {
    const name = place.names[this.below(place.names.length)];
    const value = this.expression(place);
    const small = this.below(3);
    const inner = { ...place, depth: place.depth - 1 };
    switch (this.below(place.depth > 0 ? 10 : 6)) {
      case 0:
        return this.gate(place);
      case 1:
      case 2:
        return {
          text: `${name} = ${value.text};`,
          run: (machine) => set(machine, name, value.run(machine)),
        };
      case 3:
      case 4:
        if (place.inSubroutine || this.below(3) === 0) {
          return {
            text: `${name} = measure q[${small}];`,
            run: (machine) => set(machine, name, outcome(machine, small)),
          };
        }
        return {
          text: `c[${value.text} % 3] = measure q[${small}];`,
          run: (machine) => void (machine.bits[value.run(machine) % 3] = outcome(machine, small)),
        };
      case 5: {
        const jump = this.jump(place);
        if (this.below(6) === 0) return jump;
        return {
          text: `if (${value.text}) ${jump.text}`,
          run: (machine) => (value.run(machine) ? jump.run(machine) : undefined),
        };
      }
      case 6:
      case 7: {
        const [body, otherwise] = [this.block(inner), this.block(inner)];
        return {
          text: `if (${value.text}) { ${body.text} } else { ${otherwise.text} }`,
          run: (machine) => (value.run(machine) ? body : otherwise).run(machine),
        };
      }
      default:
        return this.loop(inner, value);
    }
  }

  private jump(place: Place): Code<Signal> {
    if (place.inLoop && this.below(4) > 0) {
      const word = this.below(2) ? 'break' : 'continue';
      return { text: `${word};`, run: () => word };
    }
    const value = this.expression(place, 1);
    if (place.inSubroutine && this.below(20) > 0) {
      return {
        text: `return ${value.text};`,
        run: (machine) => ({ value: value.run(machine) & 7 }),
      };
    }
    if (this.below(3) > 0) return this.gate(place);
    return {
      text: 'end;',
      run() {
        throw new Ended();
      },
    };
  }

  private loop(place: Place, value: Code<number>): Code<Signal> {
    const name = this.name();
    const isFor = this.below(2) === 0;
    const body = this.block({
      ...place,
      inLoop: true,
      names: isFor ? [...place.names, name] : place.names,
    });
    const last = this.below(2) ? value : { text: '2', run: () => 2 };
    return {
      text: isFor
        ? `for uint[3] ${name} in [0:${last.text} % 3] { ${body.text} }`
        : `int ${name} = 0; while (${name} < 3 && ${last.text}) { ${name} += 1; ${body.text} }`,
      run(machine) {
        const turns = isFor ? (last.run(machine) % 3) + 1 : 3;
        for (let turn = 0; turn < turns && (isFor || last.run(machine)); turn++) {
          set(machine, name, turn);
          const signal = body.run(machine);
          if (signal === 'break') break;
          if (typeof signal === 'object') return signal;
        }
      },
    };
  }
}

takeQuickShare();

it('gives every shot the gates and bits of a plain interpreter', () => {
  for (const index of range(scaled(200))) {
    const seed = seedFor(`control flow ${index}`);
    const program = new Generator(seed).program();
    const circuit = read3(program.text);
    for (const shot of range(4)) {
      const oracle: Oracle = (qubit, gates) =>
        seededRandom(seed + 7919 * (QUBITS * (4 * gates + shot) + qubit))() < 0.5 ? 0 : 1;
      const machine: Machine = {
        variables: new Map(),
        bits: [0, 0, 0],
        counts: [0, 0, 0],
        trace: [],
        oracle,
      };
      try {
        program.run(machine);
      } catch (error) {
        if (!(error instanceof Ended)) throw error;
      }
      const { gates, key } = oneShot(circuit, oracle);
      const trace = gates.map(({ params, targets }) => `${params[0]} on ${targets[0]}`);
      expect({ trace, key }, program.text).toEqual({
        trace: machine.trace,
        key: machine.bits.toReversed().join(''),
      });
    }
  }
});
