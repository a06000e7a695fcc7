import { factsOf, type Control, type Gate, type GateName } from '../../circuit/gates.js';
import { decomposeUnitary } from './decompose.js';
import { CONTROLLED_GATES, type Names } from './names.js';

/** A gate whose angles are already text. */
export type WrittenCall = Pick<Gate, 'name' | 'targets' | 'controls'> & {
  readonly params: readonly string[];
};

/** Writes gates as statements, and keeps the definitions that those need. */
export class GateWriter {
  readonly definitions: string[] = [];
  private readonly defined = new Map<string, string>();

  constructor(
    private readonly names: Names,
    private readonly register: string,
  ) {}

  qubit(qubit: number): string {
    return `${this.register}[${qubit}]`;
  }

  gate(gate: Gate): string[] {
    const parts = gate.matrix ? decomposeUnitary(gate, gate.matrix) : [gate];
    return parts.flatMap((part) => this.call({ ...part, params: part.params.map(realLiteral) }));
  }

  call(call: WrittenCall): string[] {
    const { name, params, targets, controls } = call;
    if (name === 'gphase' && controls.length > 0) return this.controlledPhase(call);
    const controlled = 'c'.repeat(controls.length) + name;
    const isStandard =
      CONTROLLED_GATES.has(controlled) && controls.every(({ value }) => value === 1);
    const head = isStandard ? controlled : controls.map(modifier).join('') + this.nameOf(name);
    const angles = params.length > 0 ? `(${params.join(', ')})` : '';
    const qubits = [...controls.map(({ qubit }) => qubit), ...targets].map((at) => this.qubit(at));
    return [`${`${head}${angles} ${qubits.join(', ')}`.trimEnd()};`];
  }

  /** A phase gate on one of the controls, which more readers take than a controlled gphase. */
  private controlledPhase({ params, controls }: WrittenCall): string[] {
    const chosen = controls.find(({ value }) => value === 1) ?? controls[0];
    const others = controls.filter((control) => control !== chosen);
    const phase = this.call({ name: 'p', params, targets: [chosen.qubit], controls: others });
    const flip = `x ${this.qubit(chosen.qubit)};`;
    return chosen.value === 1 ? phase : [flip, ...phase, flip];
  }

  private nameOf(gate: GateName): string {
    const { definition } = factsOf(gate);
    if (definition === undefined) return gate;
    let name = this.defined.get(gate);
    if (name === undefined) {
      name = this.names.claim(gate);
      this.defined.set(gate, name);
      this.definitions.push(`gate ${name}${definition.startsWith('(') ? '' : ' '}${definition}`);
    }
    return name;
  }
}

function modifier({ value }: Control): string {
  return value === 1 ? 'ctrl @ ' : 'negctrl @ ';
}

/** Text that reads back as exactly this real, and never as an integer. */
export function realLiteral(value: number): string {
  if (!Number.isFinite(value)) return `(${realLiteral(Math.sign(value) || 0)} / 0.0)`;
  const text = String(value);
  return /[.e]/.test(text) ? text : `${text}.0`;
}
