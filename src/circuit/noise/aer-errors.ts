// The quantum errors of Qiskit Aer's noise models: small circuits, each with a probability or a rate.

import { ArgumentError, LimitError } from '../../errors.js';
import { describeValue } from '../../wording.js';
import { BASE_GATES, matrixOn, shapeOf, type BaseGateName, type Gate } from '../gates.js';
import { identity, multiply, type Matrix } from '../matrix.js';
import { readMatrix } from '../user-matrix.js';
import type { Channel } from './channel.js';
import { Fields } from './fields.js';
import { lazyJumps } from './kraus.js';
import { mixtureOfCodes, unitaryMixture } from './mixtures.js';
import { MAX_KRAUS_QUBITS, MAX_PAULI_QUBITS, TOLERANCE, checkWidth } from './read-channel.js';
import {
  addPair,
  composeTransfers,
  identityTransfer,
  transferOfOperators,
  zeros,
  type TransferMatrix,
} from './transfer-matrix.js';

/** A channel, on some of a gate's qubits by their places among them. */
export interface PlacedChannel {
  readonly channel: Channel;
  readonly places: readonly number[];
}

/** What one instruction of an error does to some of its qubits. */
interface Effect {
  readonly operators: readonly Matrix[];
  readonly transfer: TransferMatrix;
  /** For a Pauli on one qubit. */
  readonly code?: number;
}

interface Step {
  readonly effect: Effect;
  readonly qubits: readonly number[];
}

/** Aer leaves out the terms that are no likelier than this, and does not make up for them. */
const LEAST_PROBABILITY = 1e-10;
/** The most Kraus operators that the circuits of one error may come to. */
const MAX_OPERATORS = 2 ** 16;

const effectOf = (operators: readonly Matrix[], code?: number): Effect => ({
  operators,
  transfer: transferOfOperators(operators),
  code,
});
const PAULI_NAMES = ['id', 'x', 'y', 'z'] as const;
const PAULIS = PAULI_NAMES.map((name, code) => effectOf([BASE_GATES[name].matrix([])], code));
const RESET = effectOf([
  Float64Array.of(1, 0, 0, 0, 0, 0, 0, 0),
  Float64Array.of(0, 0, 1, 0, 0, 0, 0, 0),
]);
const BASE_NAMES: Readonly<Record<string, BaseGateName>> = { u1: 'p', u2: 'u', u3: 'u' };

/** The channels of a `qerror` or a `plerror`, in their order, and the number of qubits that it needs. */
export function readQuantumError(error: Fields): { channels: PlacedChannel[]; width: number } {
  const isLindblad = error.get('rates') !== undefined;
  const name = isLindblad ? 'rates' : 'probabilities';
  const circuits = error.list('instructions', 'an array of circuits').map((circuit, term) => {
    if (!Array.isArray(circuit))
      throw error.mistake(`instructions[${term}]`, 'an array of instructions', circuit);
    return circuit.flatMap((step, at) =>
      readSteps(new Fields(step, `${error.path}.instructions[${term}][${at}]`)),
    );
  });
  const weights = error.list(name, 'an array of numbers').map((weight, at) => {
    if (typeof weight === 'number' && weight >= 0 && weight < Infinity) return weight;
    throw error.mistake(`${name}[${at}]`, 'a number from 0 up', weight);
  });
  if (weights.length !== circuits.length)
    throw error.mistake(name, `${circuits.length} numbers, one for each circuit`, weights.length);
  const width = circuits
    .flat()
    .reduce((most, { qubits }) => Math.max(most, ...qubits.map((qubit) => qubit + 1)), 1);
  const arePaulis = (circuit: readonly Step[]) =>
    circuit.every(({ effect }) => effect.code !== undefined);
  if (isLindblad) {
    const other = circuits.findIndex((circuit) => !arePaulis(circuit));
    if (other >= 0)
      throw new ArgumentError(
        `${error.path}.instructions[${other}] has a rate, and so must be a Pauli string.`,
      );
    return {
      width,
      channels: circuits.flatMap((circuit, at) => lindbladTerm(error, circuit, weights[at])),
    };
  }

  const total = weights.reduce((sum, weight) => sum + weight);
  if (Math.abs(total - 1) > TOLERANCE)
    throw new ArgumentError(`${error.path}.probabilities add up to ${total}; make that 1.`);
  const terms = circuits
    .map((steps, at) => ({ steps, probability: weights[at] / total }))
    .filter(({ probability }) => probability > LEAST_PROBABILITY);
  const isPauli = circuits.every(arePaulis);
  checkWidth(error, width, isPauli ? MAX_PAULI_QUBITS : MAX_KRAUS_QUBITS);
  const places = Array.from({ length: width }, (_, place) => place);
  const channel = isPauli
    ? mixtureOfCodes(
        width,
        terms.map(({ steps, probability }) => [codeOf(steps, places), probability]),
      )
    : channelOf(error, terms, places);
  return { width, channels: [{ channel, places }] };
}

/** exp(rate (P rho P - rho)), on the qubits where P is not the identity. */
function lindbladTerm(error: Fields, steps: readonly Step[], rate: number): PlacedChannel[] {
  const places = [...new Set(steps.flatMap(({ effect, qubits }) => (effect.code ? qubits : [])))];
  checkWidth(error, places.length, MAX_PAULI_QUBITS);
  if (places.length === 0 || rate === 0) return [];
  return [
    {
      channel: mixtureOfCodes(places.length, [[codeOf(steps, places), -Math.expm1(-2 * rate) / 2]]),
      places,
    },
  ];
}

/** Of a product of Paulis. */
function codeOf(steps: readonly Step[], places: readonly number[]): number {
  const digitOf = (place: number) =>
    steps.reduce(
      (digit, { effect, qubits }) => (qubits[0] === place ? digit ^ effect.code! : digit),
      0,
    );
  return places.reduceRight((code, place) => 4 * code + digitOf(place), 0);
}

interface Term {
  readonly steps: readonly Step[];
  readonly probability: number;
}

function channelOf(error: Fields, terms: Term[], places: readonly number[]): Channel {
  const size = 2 ** places.length;
  const operatorsOf = ({ steps }: Term) =>
    steps.reduce(
      (earlier, { effect, qubits: targets }) =>
        effect.operators.flatMap((matrix) => {
          const whole = matrixOn({ kind: 'kraus', targets, matrix }, places);
          return earlier.map((operator) => multiply(whole, operator));
        }),
      [identity(size)],
    );
  const count = terms.reduce(
    (sum, { steps }) =>
      sum + steps.reduce((product, { effect }) => product * effect.operators.length, 1),
    0,
  );
  if (count === terms.length) {
    terms.sort((a, b) => b.probability - a.probability);
    return unitaryMixture(
      places.length,
      terms.flatMap(operatorsOf),
      terms.map(({ probability }) => probability),
    );
  }
  if (count > MAX_OPERATORS) {
    throw new LimitError(
      `${error.path} comes to ${count} Kraus operators, and the limit is ${MAX_OPERATORS}. Give it as one Kraus channel.`,
    );
  }
  const operators = () =>
    terms.flatMap((term) =>
      operatorsOf(term).map((operator) =>
        operator.map((part) => part * Math.sqrt(term.probability)),
      ),
    );
  const areProducts =
    places.length === 2 &&
    terms.every(({ steps }) => steps.every(({ qubits }) => qubits.length === 1));
  return lazyJumps(
    places.length,
    () => (areProducts ? transferOfProducts(terms) : transferOfOperators(operators())),
    operators,
  );
}

/** A chip's errors on two qubits have up to 144 terms, each of which acts on the qubits separately. */
function transferOfProducts(terms: readonly Term[]): TransferMatrix {
  const [sum, idle] = [zeros(256), identityTransfer(1)];
  for (const { steps, probability } of terms) {
    const own = [idle, idle];
    for (const {
      effect,
      qubits: [qubit],
    } of steps) {
      if (effect.code !== 0)
        own[qubit] =
          own[qubit] === idle ? effect.transfer : composeTransfers(effect.transfer, own[qubit]);
    }
    addPair(sum, probability, own[0], own[1]);
  }
  return sum;
}

function readSteps(step: Fields): Step[] {
  step.allowOnly(['name', 'qubits', 'params', 'label']);
  const qubits = step.qubits('qubits', step.get('qubits'));
  const params = step.get('params') === undefined ? [] : step.list('params', 'an array', 0);
  const name = step.get('name');
  if (name === 'barrier') return [];
  if (name === 'pauli') {
    const [label] = params;
    if (typeof label !== 'string' || label.length !== qubits.length || !/^[IXYZ]*$/.test(label))
      throw step.mistake('params[0]', 'one of I, X, Y and Z for each qubit', label);
    return qubits.map((qubit, at) => ({
      effect: PAULIS['IXYZ'.indexOf(label.at(-1 - at)!)],
      qubits: [qubit],
    }));
  }
  const single = name === 'reset' ? RESET : PAULIS[PAULI_NAMES.indexOf(name as 'id')];
  if (single) return qubits.map((qubit) => ({ effect: single, qubits: [qubit] }));

  checkWidth(step, qubits.length, MAX_KRAUS_QUBITS);
  if (name !== 'kraus' && name !== 'unitary')
    return [{ effect: effectOf([gateMatrixOf(step, params, qubits)]), qubits }];
  if (params.length === 0) throw step.mistake('params', 'an array of matrices');
  const effect = effectOf(
    params.map((matrix, at) => readMatrix(`${step.path}.params[${at}]`, matrix, qubits.length)),
  );
  // The first row of a transfer matrix is the sum of K†K, in Pauli strings.
  const miss = Math.max(
    ...effect.transfer
      .slice(0, 4 ** qubits.length)
      .map((weight, code) => Math.abs(weight - (code === 0 ? 1 : 0))),
  );
  if (miss <= TOLERANCE) return [{ effect, qubits }];
  throw new ArgumentError(
    `${step.path} is not a channel: the sum of K†K is ${miss.toPrecision(2)} from the identity, and ` +
      `${TOLERANCE} is allowed. Check the entries, and give them in full precision.`,
  );
}

/** A standard gate, with a `c` before its name for each control. */
function gateMatrixOf(step: Fields, params: readonly unknown[], qubits: readonly number[]): Matrix {
  const given = step.get('name');
  const [, prefix = '', stem = ''] = /^(c*)(.*)$/s.exec(typeof given === 'string' ? given : '')!;
  const name = Object.hasOwn(BASE_NAMES, stem) ? BASE_NAMES[stem] : (stem as BaseGateName);
  if (!Object.hasOwn(BASE_GATES, name) || name === 'gphase') {
    throw new ArgumentError(
      `${step.path} is ${describeValue(given)}, which qsim cannot take as an error. ` +
        'Use standard gates, pauli, reset, unitary or kraus.',
    );
  }
  const angles = (stem === 'u2' ? [Math.PI / 2, ...params] : params) as number[];
  if (angles.length !== shapeOf(name).angles || !angles.every(Number.isFinite))
    throw step.mistake('params', `the angles of ${String(given)}`);
  const targets = qubits.slice(prefix.length);
  const controls = qubits.slice(0, prefix.length).map((qubit) => ({ qubit, value: 1 }) as const);
  if (shapeOf(name).targets !== targets.length)
    throw step.mistake('qubits', `the qubits of ${String(given)}`);
  return matrixOn({ kind: 'gate', name, params: angles, targets, controls } satisfies Gate, qubits);
}
