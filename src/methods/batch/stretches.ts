// Divides a workload's points into stretches that have one program. Most have just one.

import type { CircuitData } from '../../circuit/circuit-data.js';
import { bindingAt } from '../../circuit/parameters/points.js';
import {
  bindStructure,
  structuralExpressions,
  structureKey,
} from '../../circuit/parameters/structure.js';
import { QsimError } from '../../errors.js';
import { Unsupported } from './encode/statements.js';
import type { Stretch } from './jobs.js';
import type { Program } from './programs.js';
import type { Workload } from './workload.js';

/** The programs of so many structures are kept while a sweep goes through its points. */
const MAX_STRUCTURES = 64;
/** So many points are looked at before their stretch is handed on. */
const MAX_POINTS = 4096;

export function* stretchesOf(
  workload: Workload,
  compile: (circuit: CircuitData) => Program,
): Generator<Stretch> {
  const { circuit, points } = workload.request;
  const programOf = (bound: CircuitData) => {
    try {
      return compile(bound);
    } catch (error) {
      if (error instanceof Unsupported || error instanceof QsimError) return undefined;
      throw error;
    }
  };
  const structural = structuralExpressions(circuit);
  if (structural.length === 0) {
    yield { workload, program: programOf(circuit), first: 0, count: points.count };
    return;
  }
  const keyAt = (point: number) => structureKey(structural, bindingAt(points, point));
  const programs = new Map<string, Program | undefined>();
  for (let first = 0, count; first < points.count; first += count) {
    const key = keyAt(first);
    for (
      count = 1;
      count < MAX_POINTS && first + count < points.count && keyAt(first + count) === key;
    )
      count++;
    if (programs.size === MAX_STRUCTURES) programs.clear();
    if (!programs.has(key))
      programs.set(key, programOf(bindStructure(circuit, bindingAt(points, first))));
    yield { workload, program: programs.get(key), first, count };
    if (!programs.get(key)) return;
  }
}
