// What a noise model needs to know of the names of gates: which mean one gate, and which gates
// are the same with their qubits in another order.

import { BASE_GATES } from '../gates.js';

/** One row for each gate: Qiskit's names for it, then after a bar those of other tools. */
const SPELLINGS = `
  id | i, h | hadamard, sdg | si sdag, tdg | ti tdag, sx | v, sxdg | vi, u0, u2, u u3 | U,
  p u1 | phase phaseshift, rz | Rz, r | prx U1q, gpi, gpi2, unitary, cx | CX cnot, cy, cz, ch, cs,
  csdg, csx | cv, cp cu1 | cphase cphaseshift, crx, cry, crz, cu cu3, rxx | xx, ryy | yy,
  rzz | zz RZZ, xy, ms, ZZ, pswap, Rxxyyzz, cphaseshift00, cphaseshift01, cphaseshift10,
  ccx | ccnot toffoli, ccz, cswap | fredkin, rccx, rcccx rc3x, c3x, c4x, mcx, c3sx c3sqrtx, mcsx,
  mcp mcphase mcu1, initialize, diagonal, reset, delay | sleep`;

/** A base gate that has no row above has one name. */
const ROWS = [...Object.keys(BASE_GATES), ...SPELLINGS.split(',')].map((row) => {
  const [qiskit, others = []] = row.split('|').map((names) => names.trim().split(' '));
  return { qiskit, all: [...qiskit, ...others] };
});
const ROW_OF = new Map(ROWS.flatMap((row) => row.all.map((name) => [name, row] as const)));

/** Gates with a name for one number of controls, and another for any. */
const BY_WIDTH = [
  { any: 'mcx', qubits: 4, own: 'c3x' },
  { any: 'mcx', qubits: 5, own: 'c4x' },
  { any: 'mcsx', qubits: 4, own: 'c3sx' },
];

const SYMMETRIC = new Set(
  'cz cs csdg cp xy ZZ pswap Rxxyyzz cphaseshift00 ccz mcz mcp mcs mcsdg ct ctdg mct mctdg'
    .split(' ')
    .concat(Object.entries(BASE_GATES).flatMap(([name, facts]) => (facts.isSymmetric ? name : []))),
);

/** Every gate that qsim has a name for, apart from those made by adding controls. */
export const STANDARD_NAMES: readonly string[] = [...ROW_OF.keys()];

export function isStandardName(name: string): boolean {
  const base = name.replace(/^m?c(?!m?c)/, '');
  return ROW_OF.has(name) || ROW_OF.get(base)?.qiskit[0] === base;
}

export function isQiskitName(name: string): boolean {
  return ROW_OF.get(name)?.qiskit.includes(name) ?? false;
}

/** A gate as it was called. */
export interface Named {
  readonly name: string;
  readonly qubits: readonly number[];
  readonly isDefined?: boolean;
}

/** The names of the gate that was called, its own first. */
export function spellingsOf({ name, qubits, isDefined }: Named): string[] {
  // Qiskit defines a gate again for each set of angles, with a number after its name.
  const stem = isDefined ? name.replace(/_\d+$/, '') : name;
  const row = ROW_OF.get(stem);
  // A program's own `v` or `xx` may be anything, but Qiskit's exports define standard gates.
  if (isDefined && !row?.qiskit.includes(stem))
    return /_\d{9,}$/.test(name) ? [name, stem] : [name];
  const names = row?.all ?? [name];
  const wider = BY_WIDTH.filter(
    (each) => each.qubits === qubits.length && [each.any, each.own].includes(names[0]),
  ).flatMap(({ any, own }) => [any, ...ROW_OF.get(own)!.all]);
  return [...new Set([name, ...names, ...wider])];
}

/** What Qiskit calls the gate, once it has read the call. */
export function qiskitNameOf(call: Named): string {
  const spellings = spellingsOf(call);
  return spellings.find(isQiskitName) ?? spellings.at(-1)!;
}

/** A text that is the same for all the orders of `qubits` on which a gate does the same. */
export function unorderedKey(spellings: readonly string[], qubits: readonly number[]): string {
  const has = (test: (name: string) => boolean) => spellings.some(test);
  const sorted = (from: number, to?: number) => qubits.slice(from, to).sort((a, b) => a - b);
  if (has((name) => SYMMETRIC.has(name))) return sorted(0).join();
  if (has((name) => name === 'cswap' || name === 'mcswap'))
    return [sorted(0, -2), sorted(-2)].join();
  const hasControlsFirst = has((name) => /^(ccx|mc([xyhru]|sx|sxdg|r[xyz]))$/.test(name));
  return hasControlsFirst ? [sorted(0, -1), qubits.at(-1)].join() : qubits.join();
}
