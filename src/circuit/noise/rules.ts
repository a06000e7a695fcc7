// A checked noise model: which channels follow a gate, and how a qubit is misread.

import { ArgumentError } from '../../errors.js';
import { copyList } from '../../options.js';
import { plural } from '../../wording.js';
import type { Readout } from '../instruction.js';
import { noiseGate, type NoiseGate } from './channel.js';
import { Fields } from './fields.js';
import { readChannel, type ChannelFor } from './read-channel.js';

interface GateRule {
  readonly path: string;
  readonly after: ReadonlySet<string>;
  /** Each list of qubits, joined by commas. */
  readonly places: ReadonlySet<string> | undefined;
  readonly channelFor: ChannelFor;
}

interface ReadoutRule extends Readout {
  readonly qubits: ReadonlySet<number> | undefined;
}

export class NoiseRules {
  readonly #byName = new Map<string, GateRule[]>();
  readonly #readout: readonly ReadoutRule[];
  /** The noise after a gate, by its name and qubits. */
  readonly #known = new Map<string, readonly NoiseGate[]>();

  /** Checks a `NoiseModel`, which may come from untyped code or from a file. */
  constructor(model: unknown) {
    const fields = new Fields(model, 'noise');
    fields.allowOnly(['version', 'gates', 'readout']);
    fields.number('version', '1', (version) => version === 1);
    const rulesOf = (name: string) =>
      (fields.get(name) === undefined ? [] : fields.list(name, 'an array of rules', 0)).map(
        (rule, at) => new Fields(rule, `noise.${name}[${at}]`),
      );
    for (const rule of rulesOf('gates').map(readGateRule)) {
      for (const name of rule.after) {
        if (!this.#byName.has(name)) this.#byName.set(name, []);
        this.#byName.get(name)!.push(rule);
      }
    }
    this.#readout = rulesOf('readout').map(readReadoutRule);
  }

  get hasGateRules(): boolean {
    return this.#byName.size > 0;
  }

  names(gate: string): boolean {
    return this.#byName.has(gate);
  }

  /** The channels that follow a gate. One on a single qubit acts on each of the gate's. */
  after(gate: string, qubits: readonly number[]): readonly NoiseGate[] {
    const rules = this.#byName.get(gate);
    if (rules === undefined || qubits.length === 0) return [];
    const place = qubits.join();
    let noise = this.#known.get(`${gate} ${place}`);
    if (noise !== undefined) return noise;
    noise = rules.flatMap(({ path, places, channelFor }) => {
      if (places?.has(place) === false) return [];
      const channel = channelFor(qubits.length);
      if (channel.qubits === qubits.length) return noiseGate(channel, qubits);
      if (channel.qubits === 1) return qubits.map((qubit) => noiseGate(channel, [qubit]));
      throw new ArgumentError(
        `${path} is a channel on ${channel.qubits} qubits, but ${gate} acts on ` +
          `${plural(qubits.length, 'qubit')}. Give ${gate} a rule of its own.`,
      );
    });
    this.#known.set(`${gate} ${place}`, noise);
    return noise;
  }

  /** All the errors of reading a qubit, one after another, as one. */
  readoutOf(qubit: number): Readout | undefined {
    let [zeroToOne, oneToZero] = [0, 0];
    for (const rule of this.#readout) {
      if (rule.qubits?.has(qubit) === false) continue;
      zeroToOne = zeroToOne * (1 - rule.oneToZero) + (1 - zeroToOne) * rule.zeroToOne;
      oneToZero = oneToZero * (1 - rule.zeroToOne) + (1 - oneToZero) * rule.oneToZero;
    }
    return zeroToOne + oneToZero > 0 ? { zeroToOne, oneToZero } : undefined;
  }
}

function readGateRule(rule: Fields): GateRule {
  const channelFor = readChannel(rule, ['after', 'qubits']);
  const after = rule.list('after', 'an array of gate names, such as ["cx"]').map((name, at) => {
    if (typeof name === 'string' && name !== 'measure') return name;
    const wanted = name === 'measure' ? 'a gate (noise.readout has measurements)' : "a gate's name";
    throw rule.mistake(`after[${at}]`, wanted, name);
  });
  const places = readQubits(rule, '[[0, 1], [1, 2]]', (item) =>
    Array.isArray(item) && item.length > 0 && copyList(item).every(isQubit)
      ? item.join()
      : undefined,
  );
  return { path: rule.path, after: new Set(after), places, channelFor };
}

function readReadoutRule(rule: Fields): ReadoutRule {
  rule.allowOnly(['zeroToOne', 'oneToZero', 'qubits']);
  const qubits = readQubits(rule, '[0, 1]', (item) => {
    const qubit: unknown = Array.isArray(item) && item.length === 1 ? item[0] : item;
    return isQubit(qubit) ? qubit : undefined;
  });
  const [zeroToOne, oneToZero] = [rule.probability('zeroToOne'), rule.probability('oneToZero')];
  return { zeroToOne, oneToZero, qubits };
}

/** `read` gives nothing for an item that is not as in the `example`. */
function readQubits<Item>(
  rule: Fields,
  example: string,
  read: (item: unknown) => Item | undefined,
): Set<Item> | undefined {
  if (rule.get('qubits') === undefined) return undefined;
  const items = rule.list('qubits', `an array such as ${example}`).map((given, at) => {
    const item = read(given);
    if (item !== undefined) return item;
    throw rule.mistake(`qubits[${at}]`, `like an item of ${example}`, given);
  });
  return new Set(items);
}

function isQubit(value: unknown): value is number {
  return Number.isSafeInteger(value) && (value as number) >= 0;
}
