import type { Circuit } from '../../src/circuit/circuit.js';

/** One line an instruction: `rx(0.5) 2 if 0,!1` for a gate, with `!` on an open control; `2 -> 0`. */
export function listing(circuit: Pick<Circuit, 'instructions'>): string[] {
  return circuit.instructions.map((instruction) => {
    if (instruction.kind === 'measure') return `${instruction.qubit} -> ${instruction.bit}`;
    if (instruction.kind === 'reset') return `reset ${instruction.qubit}`;
    if (instruction.kind !== 'gate') return instruction.kind;
    const { name, params, targets, controls } = instruction;
    const conditions = controls.map(({ qubit, value }) => `${value ? '' : '!'}${qubit}`);
    return [
      params.length > 0 ? `${name}(${params.join()})` : name,
      targets.join(),
      conditions.length > 0 ? `if ${conditions.join()}` : '',
    ]
      .filter((part) => part !== '')
      .join(' ');
  });
}
