// The controls of the checking device: pretend GPUs that check how qsim uses the CUDA runtime.

import { createRequire } from 'node:module';
import { expect, vi } from 'vitest';
import { LIBRARY_CONTEXT } from '../../src/methods/context.js';
import { range } from './random.js';
import { CHECKING_ADDON } from './targets.js';

/** No peer access; PCIe; NVLink; peer access that corrupts; a link that also corrupts copies. */
export const LINK = { none: '.', pcie: 'p', nvLink: 'n', badForKernels: 'k', bad: 'x' } as const;

export interface PretendMachine {
  /** A row for each GPU, with a `LINK` to each peer. */
  readonly links: readonly string[];
  /** A GPU with no memory cannot be selected. */
  readonly bytes: readonly number[];
  readonly maxPeers: number;
  /** For each GPU, whether the build has no code for it. */
  readonly withoutKernels?: readonly boolean[];
  readonly hasOldDriver?: boolean;
}

export interface Disturbance {
  /** A dropped call does nothing and reports success. */
  readonly effect: 'fail' | 'drop';
  /** Only calls of this name count. By default all do. */
  readonly call?: string;
  /** The first and the last of those calls to be affected, from 0. */
  readonly first: number;
  readonly last: number;
}

interface CheckingDevice {
  install(machine: PretendMachine): void;
  /** Also starts a new list of calls. */
  disturb(disturbance?: Disturbance): void;
  report(): {
    calls: string[];
    violations: string[];
    /** The allocations, streams and events that have not been released. */
    resources: number;
    peakBytes: number[];
    hasContext: boolean[];
  };
}

export const checkingDevice = createRequire(import.meta.url)(CHECKING_ADDON) as CheckingDevice;

type LinkOf = (a: number, b: number) => string;

export const TOPOLOGIES = {
  'all linked': () => LINK.nvLink,
  'no peer access': () => LINK.none,
  'linked pairs': (a, b) => (a >> 1 === b >> 1 ? LINK.nvLink : LINK.none),
  'one-way access': (a, b) => (a < b ? LINK.pcie : LINK.none),
  'faulty links': (a, b) => [LINK.pcie, LINK.badForKernels, LINK.bad][(a + b) % 3],
} satisfies Record<string, LinkOf>;

export function pretendMachine(gpus: number, linkOf: LinkOf, bytes = 2 ** 31): PretendMachine {
  const row = (a: number) => range(gpus).map((b) => (a === b ? LINK.none : linkOf(a, b)));
  return {
    links: range(gpus).map((a) => row(a).join('')),
    bytes: range(gpus).map(() => bytes),
    maxPeers: 8,
  };
}

/** Makes `machine` the one that new states use. Gives the warnings that they emit. */
export function useMachine(machine: PretendMachine): string[] {
  const warnings: string[] = [];
  vi.spyOn(process, 'emitWarning').mockImplementation((text) => warnings.push(String(text)));
  vi.stubEnv('QSIM_ADDON', CHECKING_ADDON);
  checkingDevice.install(machine);
  LIBRARY_CONTEXT.surveys.forget();
  return warnings;
}

/** The environment in which another process finds `machine`. */
export function environmentFor(machine: PretendMachine): NodeJS.ProcessEnv {
  return { QSIM_ADDON: CHECKING_ADDON, QSIM_CHECKING_MACHINE: JSON.stringify(machine) };
}

export function expectNoViolationOrLeak(context?: string): void {
  const { violations, resources } = checkingDevice.report();
  expect({ violations, resources }, context).toEqual({ violations: [], resources: 0 });
}
