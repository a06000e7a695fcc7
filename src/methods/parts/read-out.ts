// Splits off the outputs that go through a device's readout, where they need other circuits than the
// outputs that are read from the state.

import type { CircuitData } from '../../circuit/circuit-data.js';
import { samplesAllQubits } from '../../circuit/classical/execution.js';
import { replaceMeasurements } from '../../circuit/classical/mid-circuit.js';
import { NO_READOUT_ERRORS } from '../../circuit/noise/attach.js';
import { checkReadQubits } from '../../circuit/readings/read-readings.js';
import { NO_READINGS } from '../../circuit/readings/readings.js';
import { hasSnapshots, withoutSnapshots } from '../../circuit/readings/snapshots.js';
import { readsState, type Outputs, type RunRequest } from '../request.js';
import type { ResultTable } from '../result-table.js';
import { misreadDistribution } from '../shots/joint-readout.js';
import { estimation } from './estimate.js';
import { withInstructions, type Division } from './part.js';

export function splitReadOut(request: RunRequest): Division | undefined {
  if (request.undisturbed)
    return snapshotsApart({ ...request, undisturbed: undefined }, request.undisturbed);
  const { circuit, outputs, shots, measurementErrors, jointReadouts } = request;
  const hasErrors = measurementErrors.size > 0;
  const counts = shots && hasErrors ? countsPart(request) : undefined;
  const probabilities =
    outputs.probabilities && (hasErrors || jointReadouts.length > 0)
      ? probabilitiesPart(request)
      : undefined;
  const estimates = outputs.estimate ? estimation(request) : undefined;
  if (!counts && !probabilities && !estimates) return undefined;

  const left: Outputs = {
    ...outputs,
    estimate: undefined,
    probabilities: probabilities ? undefined : outputs.probabilities,
    observables: estimates && !outputs.gradient ? [] : outputs.observables,
  };
  const rest = {
    ...request,
    outputs: left,
    shots: counts && !request.eachHistory ? undefined : shots,
  };
  const divisions = [counts, probabilities, estimates].filter((division) => division !== undefined);
  const isAllSplit =
    !rest.shots &&
    !readsState(left) &&
    !hasSnapshots(circuit) &&
    divisions.some(({ requests }) => requests.length > 0);
  // It comes first, since an estimate replaces the exact value that comes with a gradient.
  if (!isAllSplit) divisions.unshift({ requests: [rest], merge: copyAll });
  return {
    requests: divisions.flatMap(({ requests }) => requests),
    merge(whole, parts) {
      let first = 0;
      for (const { requests, merge } of divisions)
        merge(whole, parts.slice(first, (first += requests.length)));
    },
  };
}

/** Snapshots see what measurements leave, and must not change what the run itself gives. */
function snapshotsApart(request: RunRequest, circuit: CircuitData): Division {
  return {
    requests: [
      { ...request, circuit },
      { ...request, outputs: NO_READINGS, memory: false },
    ],
    merge(whole, [own, { snapshots }]) {
      copyAll(whole, [own]);
      Object.assign(whole.snapshots, snapshots);
    },
  };
}

function copyAll(whole: ResultTable, [part]: readonly ResultTable[]): void {
  const arrays = [
    'expectation',
    'standardError',
    'gradient',
    'probabilities',
    'amplitudes',
    'states',
    'densityMatrix',
    'entropy',
  ] as const;
  for (const name of arrays) whole[name].set(part[name]);
  for (const name of ['mostLikely', 'counts', 'outputs', 'snapshots'] as const)
    Object.assign(whole[name], part[name]);
}

/** The circuit with the errors of its final measurements. */
function countsPart(request: RunRequest): Division {
  const { circuit, measurementErrors, stream = 0 } = request;
  const instructions = replaceMeasurements(circuit.instructions, 'final', (measurement) => [
    ...(measurementErrors.get(measurement.qubit) ?? []),
    measurement,
  ]);
  const unmeasured = samplesAllQubits(circuit) ? [...measurementErrors.values()].flat() : [];
  const own = withInstructions(request, withoutSnapshots(instructions).concat(unmeasured));
  return {
    requests: [
      {
        ...own,
        outputs: NO_READINGS,
        measurementErrors: NO_READOUT_ERRORS.measurementErrors,
        stream: stream + 1,
      },
    ],
    merge: copyAll,
  };
}

/** The distribution of the qubits that were named, and of those that are misread together with them. */
function probabilitiesPart(request: RunRequest): Division {
  const { circuit, outputs, readouts, measurementErrors } = request;
  const named = outputs.probabilities!;
  const joints = request.jointReadouts.filter(({ qubits }) =>
    qubits.some((qubit) => named.includes(qubit)),
  );
  const read = checkReadQubits(
    'probabilities',
    [...new Set(named.concat(...joints.map(({ qubits }) => qubits)))],
    circuit.qubits,
  );
  const gates = withoutSnapshots(replaceMeasurements(circuit.instructions, 'final', () => []));
  const own = withInstructions(
    request,
    gates.concat(read.flatMap((qubit) => measurementErrors.get(qubit) ?? [])),
  );
  return {
    requests: [
      {
        ...own,
        ...NO_READOUT_ERRORS,
        readouts,
        shots: undefined,
        outputs: { ...NO_READINGS, probabilities: read },
      },
    ],
    merge(whole, [part]) {
      for (let point = 0; point < request.points.count; point++) {
        const row = whole.rowOf(whole.probabilities, point);
        joints
          .reduce(
            (found, joint) =>
              misreadDistribution(
                found,
                joint,
                joint.qubits.map((qubit) => read.indexOf(qubit)),
              ),
            part.rowOf(part.probabilities, point),
          )
          .forEach((probability, outcome) => (row[outcome % row.length] += probability));
      }
    },
  };
}
