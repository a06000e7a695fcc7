/// <reference lib="esnext.disposable" preserve="true" />

export type { Angle } from './circuit/angle.js';
export type { GateOptions } from './circuit/arguments.js';
export { Circuit } from './circuit/circuit.js';
export type { Control, Gate } from './circuit/gate.js';
export type { Instruction, Measurement, Register } from './circuit/instruction.js';
export type { NoiseChannel, NoiseModel } from './circuit/noise/model.js';
export type { ObservableLike } from './circuit/observable.js';
export type { ParameterValues } from './circuit/parameters.js';
export { ProgramError } from './circuit/site.js';
export type { MatrixLike } from './circuit/user-matrix.js';
export {
  devices,
  type DeviceInfo,
  type DevicesOptions,
  type DevicesReport,
} from './devices/devices.js';
export { mpiWorld } from './devices/launcher.js';
export type { PlacementOptions } from './devices/options.js';
export type { ShardInfo } from './devices/placement-types.js';
export type { Precision } from './devices/precision.js';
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
export { run, sweep, type RunOptions, type RunResult } from './simulate/run.js';
export {
  StateVector,
  type ApplyOptions,
  type SeedOptions,
  type Shot,
  type StateOptions,
} from './statevec/state-vector.js';
export type { Progress } from './statevec/watch.js';
