// A checked noise model: which channels follow a gate, and how a qubit is misread.

import { ArgumentError } from '../../errors.js';
import { copyList } from '../../options.js';
import { constant, operation } from '../classical/expression.js';
import type {
  ChannelInstruction,
  ComputedChannel,
  Delay,
  JointReadout,
  Readout,
} from '../instruction.js';
import { errorAt } from '../site.js';
import { Fields } from './fields.js';
import { isStandardName, spellingsOf, unorderedKey, type Named } from './gate-names.js';
import type { TransferMatrix } from './transfer-matrix.js';
import { generatorOf, isByLength, readChannel, spread, type ChannelFor } from './read-channel.js';

interface GateRule {
  readonly path: string;
  readonly after: ReadonlySet<string>;
  /** Its lists of qubits. It fits any if there are none. */
  readonly places: readonly (readonly number[])[] | undefined;
  readonly channelFor: ChannelFor;
  /** Only a rule that takes a delay's length has one. */
  readonly generator: TransferMatrix | undefined;
}

/** A rule that fits a call. */
interface Fit {
  readonly rule: GateRule;
  /** The call's qubits, in the rule's order. */
  readonly qubits: readonly number[];
  /** 0 if the rule spells the name as the call does, and more the further it is from that. */
  readonly distance: number;
}

interface ReadoutRule extends Readout {
  readonly qubits: ReadonlySet<number> | undefined;
}

/** What a model says of a circuit's instructions, whichever way it was written. */
export interface Rules {
  /** Every name of a gate that some rule has. */
  readonly names: readonly string[];
  readonly jointReadouts: readonly JointReadout[];
  /** Whether a name is that of a gate. */
  isGate(name: string): boolean;
  /** Whether some rule is for this gate, on whichever qubits, or else its body takes no noise. */
  isFor(call: Named): boolean;
  /** The channels that follow a gate. */
  after(call: Named): ChannelInstruction[];
  /** The channels on one of a delay's qubits. */
  during(delay: Delay, qubit: number): (ChannelInstruction | ComputedChannel)[];
  beforeMeasuring(qubit: number): ChannelInstruction[];
  /** All the errors of reading a qubit by itself, one after another, as one. */
  readoutOf(qubit: number): Readout | undefined;
}

/** The rules of qsim's own format. */
export class NoiseRules implements Rules {
  readonly names: readonly string[];
  readonly jointReadouts = [];
  private readonly gates: readonly GateRule[];
  private readonly readout: readonly ReadoutRule[];
  private readonly dt: number | undefined;
  /** The rules that name a gate, and those that fit it on some qubits. */
  private readonly naming = new Map<string, Omit<Fit, 'qubits'>[]>();
  private readonly fitting = new Map<string, readonly Fit[]>();

  /** Checks a `NoiseModel`, which may come from untyped code or from a file. */
  constructor(
    model: unknown,
    /** The gates that the circuit's program defines. */
    private readonly definedNames: ReadonlySet<string>,
  ) {
    const fields = new Fields(model, 'noise');
    fields.allowOnly(['version', 'gates', 'readout', 'dt']);
    fields.number('version', '1', (version) => version === 1);
    if (fields.get('dt') !== undefined) {
      this.dt = fields.number('dt', 'a time in seconds above 0', (dt) => dt > 0 && dt < Infinity);
    }
    const rulesOf = (name: string) =>
      (fields.get(name) === undefined ? [] : fields.list(name, 'an array of rules', 0)).map(
        (rule, at) => new Fields(rule, `noise.${name}[${at}]`),
      );
    this.gates = rulesOf('gates').map(readGateRule);
    this.readout = rulesOf('readout').map(readReadoutRule);
    this.names = [...new Set(this.gates.flatMap(({ after }) => [...after]))];
  }

  isFor(call: Named): boolean {
    return this.rulesNaming(call).length > 0;
  }

  /** A channel on a single qubit acts on each of the gate's. */
  after(call: Named): ChannelInstruction[] {
    return this.fits(call).flatMap(({ rule, qubits }) => {
      if (rule.generator) throw new ArgumentError(`${rule.path} needs a time for ${call.name}.`);
      return spread(rule.channelFor(qubits.length), qubits, rule.path, call.name);
    });
  }

  beforeMeasuring(): ChannelInstruction[] {
    return [];
  }

  during(delay: Delay, qubit: number): (ChannelInstruction | ComputedChannel)[] {
    return this.fits({ name: 'delay', qubits: [qubit] }).map(({ rule, qubits }) => {
      if (!rule.generator) return spread(rule.channelFor(1), qubits, rule.path, 'delay')[0];
      const refuse = (problem: string) =>
        delay.site ? errorAt(delay.site, problem) : new ArgumentError(problem);
      const channelFor = (seconds: number) => {
        if (seconds >= 0 && seconds < Infinity) return rule.channelFor(1, seconds);
        if (seconds === Infinity && this.dt === undefined) {
          throw refuse('this delay is in dt; give the noise model a field dt, with its seconds');
        }
        const length = Number.isNaN(seconds)
          ? 'that has no unit, or that only a device knows'
          : `of ${seconds} s`;
        throw refuse(`a delay has a length ${length}, and ${rule.path} needs a time from 0 up`);
      };
      const inDt =
        this.dt === undefined
          ? operation('select', [operation('!', [delay.dt]), constant(Infinity), constant(0)])
          : operation('*', [delay.dt, constant(this.dt)]);
      const seconds = operation('+', [delay.seconds, inDt]);
      return seconds.kind === 'constant'
        ? { kind: 'channel', qubits, channel: channelFor(Number(seconds.value)) }
        : { kind: 'computed-channel', qubits, seconds, channelFor, generator: rule.generator };
    });
  }

  /** A name that is no gate's may be a gate's in another letter case. */
  isGate(name: string): boolean {
    return isStandardName(name) || this.definedNames.has(name);
  }

  private rulesNaming(call: Named): Omit<Fit, 'qubits'>[] {
    const key = `${call.name} ${call.qubits.length} ${call.isDefined}`;
    let found = this.naming.get(key);
    if (found) return found;
    const spellings = spellingsOf(call);
    const distanceOf = (name: string) => {
      if (this.isGate(name))
        return spellings.includes(name) ? 2 * spellings.indexOf(name) : Infinity;
      const at = spellings.findIndex((each) => each.toLowerCase() === name.toLowerCase());
      return at < 0 ? Infinity : 2 * at + (spellings[at] === name ? 0 : 1);
    };
    found = this.gates
      .map((rule) => ({ rule, distance: least([...rule.after].map(distanceOf)) }))
      .filter(({ distance }) => distance < Infinity);
    this.naming.set(key, found);
    return found;
  }

  /** Rules for another order of the qubits, or another spelling, yield to those for the call's own. */
  private fits(call: Named): readonly Fit[] {
    const naming = this.rulesNaming(call);
    if (naming.length === 0 || call.qubits.length === 0) return [];
    const order = call.qubits.join();
    const key = `${call.name} ${order} ${call.isDefined}`;
    const known = this.fitting.get(key);
    if (known) return known;
    const spellings = spellingsOf(call);
    const unordered = unorderedKey(spellings, call.qubits);
    const isOwn = (place: readonly number[]) => place.join() === order;
    const isAlike = naming.some(({ rule }) => rule.places?.some(isOwn))
      ? isOwn
      : (place: readonly number[]) => unorderedKey(spellings, place) === unordered;
    const fits = naming.flatMap((fit) => {
      const qubits = fit.rule.places ? fit.rule.places.find(isAlike) : call.qubits;
      return qubits ? { ...fit, qubits } : [];
    });
    const nearest = least(fits.map(({ distance }) => distance));
    const chosen = fits.filter(({ distance }) => distance === nearest);
    this.fitting.set(key, chosen);
    return chosen;
  }

  readoutOf(qubit: number): Readout | undefined {
    let [zeroToOne, oneToZero] = [0, 0];
    for (const rule of this.readout) {
      if (rule.qubits?.has(qubit) === false) continue;
      zeroToOne = zeroToOne * (1 - rule.oneToZero) + (1 - zeroToOne) * rule.zeroToOne;
      oneToZero = oneToZero * (1 - rule.zeroToOne) + (1 - oneToZero) * rule.oneToZero;
    }
    return zeroToOne + oneToZero > 0 ? { zeroToOne, oneToZero } : undefined;
  }
}

function least(values: readonly number[]): number {
  return values.reduce((a, b) => Math.min(a, b), Infinity);
}

function readGateRule(rule: Fields): GateRule {
  const channelFor = readChannel(rule, ['after', 'qubits']);
  const after = rule.list('after', 'an array of gate names, such as ["cx"]').map((name, at) => {
    if (typeof name === 'string' && name !== 'measure') return name;
    const wanted = name === 'measure' ? 'a gate (noise.readout has measurements)' : "a gate's name";
    throw rule.mistake(`after[${at}]`, wanted, name);
  });
  // A delay takes its noise qubit by qubit, so a longer list could never fit.
  const isForDelay = after.every((name) => /^(delay|sleep)$/i.test(name));
  const places = readQubits(rule, isForDelay ? '[[0], [1]]' : '[[0, 1], [1, 2]]', (item) =>
    Array.isArray(item) &&
    (isForDelay ? item.length === 1 : item.length > 0) &&
    copyList(item).every(isQubit)
      ? copyList<number>(item)
      : undefined,
  );
  if (isByLength(rule) && !isForDelay) {
    throw rule.mistake('time', 'a time from 0 up in a rule that is not for delay alone');
  }
  return {
    path: rule.path,
    after: new Set(after),
    places,
    channelFor,
    generator: isByLength(rule) ? generatorOf(rule) : undefined,
  };
}

function readReadoutRule(rule: Fields): ReadoutRule {
  rule.allowOnly(['zeroToOne', 'oneToZero', 'qubits']);
  const qubits = readQubits(rule, '[0, 1]', (item) => {
    const qubit: unknown = Array.isArray(item) && item.length === 1 ? item[0] : item;
    return isQubit(qubit) ? qubit : undefined;
  });
  const [zeroToOne, oneToZero] = [rule.probability('zeroToOne'), rule.probability('oneToZero')];
  return { zeroToOne, oneToZero, qubits: qubits && new Set(qubits) };
}

/** `read` gives nothing for an item that is not as in the `example`. */
function readQubits<Item>(
  rule: Fields,
  example: string,
  read: (item: unknown) => Item | undefined,
): Item[] | undefined {
  if (rule.get('qubits') === undefined) return undefined;
  return rule.list('qubits', `an array such as ${example}`).map((given, at) => {
    const item = read(given);
    if (item !== undefined) return item;
    throw rule.mistake(`qubits[${at}]`, `like an item of ${example}`, given);
  });
}

function isQubit(value: unknown): value is number {
  return Number.isSafeInteger(value) && (value as number) >= 0;
}
