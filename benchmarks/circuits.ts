// The families of benchmark circuits, as OpenQASM 2.

const { PI } = Math;

function range(length: number): number[] {
  return Array.from({ length }, (_, index) => index);
}

/** A program being written, with the seeded random numbers that choose its gates. */
class Writer {
  readonly qubits: readonly number[];
  readonly lines: string[];
  private state: number;

  constructor(
    readonly width: number,
    seed: number,
  ) {
    this.qubits = range(width);
    this.lines = ['OPENQASM 2.0;', 'include "qelib1.inc";', `qreg q[${width}];`];
    this.state = 20260 + 7919 * seed;
  }

  /** The next number in (0, 1) of a Lehmer generator. */
  random(): number {
    this.state = (this.state * 48271) % 2147483647;
    return this.state / 2147483647;
  }

  below(limit: number): number {
    return Math.floor(limit * this.random());
  }

  angle(): number {
    return 2 * PI * this.random();
  }

  shuffledQubits(): number[] {
    const keys = this.qubits.map(() => this.random());
    return this.qubits.toSorted((a, b) => keys[a] - keys[b]);
  }

  randomPairs(): number[][] {
    const order = this.shuffledQubits();
    return range(this.width / 2).map((pair) => order.slice(2 * pair, 2 * pair + 2));
  }

  gate(name: string, qubits: readonly number[], ...angles: number[]): void {
    const call = angles.length > 0 ? `${name}(${angles.join()})` : name;
    this.lines.push(`${call} ${qubits.map((qubit) => `q[${qubit}]`).join()};`);
  }

  /** A Haar-random rotation on each of the qubits. */
  rotate(qubits: readonly number[]): void {
    for (const qubit of qubits) {
      this.gate('u3', [qubit], Math.acos(1 - 2 * this.random()), this.angle(), this.angle());
    }
  }
}

/** Four ripple-carry additions on a superposition. */
function adder(writer: Writer): void {
  writer.rotate(writer.qubits);
  const bits = (writer.width - 2) / 2;
  for (const addition of range(4)) {
    const [addend, total] = addition % 2 ? [1 + bits, 1] : [1, 1 + bits];
    const cells = range(bits).map((bit) => [bit ? addend + bit - 1 : 0, total + bit, addend + bit]);
    for (const [carry, target, source] of cells) {
      writer.gate('cx', [source, target]);
      writer.gate('cx', [source, carry]);
      writer.gate('ccx', [carry, target, source]);
    }
    writer.gate('cx', [addend + bits - 1, writer.width - 1]);
    for (const [carry, target, source] of cells.toReversed()) {
      writer.gate('ccx', [carry, target, source]);
      writer.gate('cx', [source, carry]);
      writer.gate('cx', [carry, target]);
    }
  }
}

/** A hardware-efficient ansatz of 12 layers. */
function hea(writer: Writer): void {
  for (const layer of range(13)) {
    for (const qubit of writer.qubits) {
      writer.gate('ry', [qubit], writer.angle());
      writer.gate('rz', [qubit], writer.angle());
    }
    if (layer === 12) break;
    for (const qubit of range(writer.width - 1)) writer.gate('cx', [qubit, qubit + 1]);
  }
}

/** Evolution as in chemistry: 120 Pauli strings of weight 2 to 8, as CX ladders. */
function pauli(writer: Writer): void {
  writer.rotate(writer.qubits);
  for (let term = 0; term < 120; term++) {
    const qubits = writer
      .shuffledQubits()
      .slice(0, 2 + writer.below(7))
      .sort((a, b) => a - b);
    const axes = qubits.map((_, position) =>
      position < 2 || position >= qubits.length - 2 ? 'xy'[writer.below(2)] : 'z',
    );
    const changeBasis = (sign: number) =>
      qubits.forEach((qubit, position) => {
        if (axes[position] === 'x') writer.gate('h', [qubit]);
        if (axes[position] === 'y') writer.gate('rx', [qubit], (sign * PI) / 2);
      });
    const ladder = qubits.slice(1).map((qubit, position) => [qubits[position], qubit]);
    changeBasis(1);
    for (const pair of ladder) writer.gate('cx', pair);
    writer.gate('rz', qubits.slice(-1), writer.angle());
    for (const pair of ladder.toReversed()) writer.gate('cx', pair);
    changeBasis(-1);
  }
}

/** MaxCut on a ring plus a random matching, in 8 layers. */
function qaoa(writer: Writer): void {
  const ring = writer.qubits.map((qubit) => [qubit, (qubit + 1) % writer.width]);
  const edges = [...ring, ...writer.randomPairs()];
  for (const qubit of writer.qubits) writer.gate('h', [qubit]);
  for (let layer = 0; layer < 8; layer++) {
    const [gamma, beta] = [writer.angle(), writer.angle()];
    for (const edge of edges) writer.gate('rzz', edge, gamma);
    for (const qubit of writer.qubits) writer.gate('rx', [qubit], beta);
  }
}

/** The quantum Fourier transform of a product state. */
function qft(writer: Writer): void {
  writer.rotate(writer.qubits);
  for (const target of writer.qubits.toReversed()) {
    writer.gate('h', [target]);
    for (const control of range(target).reverse()) {
      writer.gate('cp', [control, target], PI / 2 ** (target - control));
    }
  }
  for (const low of range(writer.width / 2)) writer.gate('swap', [low, writer.width - 1 - low]);
}

/** Quantum volume: as many layers as qubits, of general two-qubit gates on random pairs. */
function qv(writer: Writer): void {
  for (let layer = 0; layer < writer.width; layer++) {
    for (const pair of writer.randomPairs()) {
      writer.rotate(pair);
      for (let entangler = 0; entangler < 3; entangler++) {
        writer.gate('cx', pair);
        writer.rotate(pair);
      }
    }
  }
}

/** Random circuit sampling on a grid, in 20 cycles. */
function rcs(writer: Writer): void {
  const columns = Math.ceil(Math.sqrt(writer.width));
  const lastAxes = writer.qubits.map(() => 0);
  for (const cycle of range(20)) {
    for (const qubit of writer.qubits) {
      lastAxes[qubit] = (lastAxes[qubit] + 1 + writer.below(2)) % 3;
      const axis = (lastAxes[qubit] * PI) / 4;
      writer.gate('u3', [qubit], PI / 2, axis - PI / 2, PI / 2 - axis);
    }
    const pattern = [0, 1, 2, 3, 2, 3, 0, 1][cycle % 8];
    const vertical = pattern >= 2;
    for (const qubit of writer.qubits) {
      const [row, column] = [Math.floor(qubit / columns), qubit % columns];
      const partner = qubit + (vertical ? columns : 1);
      const onGrid = partner < writer.width && (vertical || column + 1 < columns);
      if (onGrid && (row + column) % 2 === pattern % 2) writer.gate('cz', [qubit, partner]);
    }
  }
}

/** Six Trotter steps of XX + YY + ZZ on a grid, each term as Qiskit decomposes it. */
function heisenberg(writer: Writer): void {
  const columns = Math.ceil(Math.sqrt(writer.width));
  const edges = writer.qubits
    .flatMap((qubit) => [
      ...((qubit + 1) % columns > 0 ? [[qubit, qubit + 1]] : []),
      [qubit, qubit + columns],
    ])
    .filter(([, partner]) => partner < writer.width);
  const angles = range(3).map(() => 0.1 + 0.2 * writer.random());
  for (const qubit of writer.qubits) if (writer.below(2)) writer.gate('x', [qubit]);
  for (const edge of range(6).flatMap(() => edges)) {
    angles.forEach((angle, axis) => {
      const changeBasis = (sign: number) => {
        for (const qubit of edge) {
          if (axis === 0) writer.gate('h', [qubit]);
          if (axis === 1) writer.gate('rx', [qubit], (sign * PI) / 2);
        }
      };
      changeBasis(1);
      writer.gate('cx', edge);
      writer.gate('rz', edge.slice(1), angle);
      writer.gate('cx', edge);
      changeBasis(-1);
    });
  }
}

/** Eight layers of an ansatz on a ring, routed to a line by swaps. */
function routed(writer: Writer): void {
  const line = [...writer.qubits];
  for (const layer of range(9)) {
    for (const place of writer.qubits) {
      writer.gate('ry', [place], writer.angle());
      writer.gate('rz', [place], writer.angle());
    }
    if (layer === 8) break;
    for (const qubit of writer.qubits) {
      const target = line.indexOf(qubit);
      let control = line.indexOf((qubit || writer.width) - 1);
      for (const step = Math.sign(target - control); control + step !== target; control += step) {
        writer.gate('swap', [control, control + step]);
        [line[control], line[control + step]] = [line[control + step], line[control]];
      }
      writer.gate('cx', [control, target]);
    }
  }
}

const SUITE = { adder, hea, pauli, qaoa, qft, qv, rcs };
const FAMILIES = { ...SUITE, heisenberg, routed };

export type FamilyName = keyof typeof FAMILIES;
/** The seven over which means are taken. */
export const FAMILY_NAMES = Object.keys(SUITE) as FamilyName[];
export const ALL_FAMILY_NAMES = Object.keys(FAMILIES) as FamilyName[];

/** The program of a family. `qubits` must be even and at least 8. */
export function benchmarkProgram(family: FamilyName, qubits: number, seed: number): string {
  const writer = new Writer(qubits, seed);
  FAMILIES[family](writer);
  return `${writer.lines.join('\n')}\n`;
}
