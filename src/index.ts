/// <reference lib="esnext.disposable" preserve="true" />

export type { Angle } from './circuit/angle.js';
export type { GateOptions } from './circuit/arguments.js';
export { Circuit } from './circuit/circuit.js';
export type { Control, Gate } from './circuit/gates.js';
export type { Instruction, Measurement, Register } from './circuit/instruction.js';
export type { AerNoiseModel, NoiseChannel, NoiseModel } from './circuit/noise/model.js';
export type { ObservableLike } from './circuit/readings/observable.js';
export type { ParameterValues } from './circuit/parameters/binding.js';
export type { ReadingOptions } from './circuit/readings/read-readings.js';
export { ProgramError } from './circuit/site.js';
export type { MatrixLike } from './circuit/user-matrix.js';
export type { VectorLike } from './circuit/vector-gates.js';
export {
  devices,
  type DeviceInfo,
  type DevicesOptions,
  type DevicesReport,
} from './devices/devices.js';
export { mpiWorld } from './platform/index.js';
export type { PlacementOptions } from './placement/options.js';
export type { ShardInfo } from './placement/types.js';
export type { Precision } from './placement/precision.js';
export { draw, type DrawOptions } from './draw/draw.js';
export {
  ArgumentError,
  DeviceError,
  DisposedError,
  LimitError,
  OutOfMemoryError,
  QsimError,
} from './errors.js';
export { parseQasm, type ParseOptions } from './qasm/parse.js';
export { toQasm } from './qasm/write/to-qasm.js';
export type { RunResult, SnapshotResult } from './methods/results.js';
export type { PointTable } from './run/read-points.js';
export type { RunOptions, TableOptions } from './run/read-request.js';
export { run, runAll, sweep } from './run/run.js';
export { sweepTable, type TableResult } from './run/sweep-table.js';
export {
  StateVector,
  type ApplyOptions,
  type SeedOptions,
  type Shot,
  type StateOptions,
} from './run/state-vector.js';
export type { Progress } from './control/monitor.js';
