export { Circuit, type GateOptions, type MatrixLike } from './circuit/circuit.js';
export type { Angle } from './circuit/angle.js';
export type { Control, Gate } from './circuit/gate.js';
export type { Instruction, Measurement, Register } from './circuit/instruction.js';
export type { NoiseModel } from './circuit/noise/model.js';
export type { ObservableLike } from './circuit/observable.js';
export type { ParameterValues } from './circuit/parameters.js';
export {
  devices,
  type DeviceInfo,
  type DevicesOptions,
  type DevicesReport,
} from './devices/devices.js';
export { mpiWorld } from './devices/launcher.js';
export type { PlacementOptions } from './devices/options.js';
export type { Precision, ShardInfo } from './devices/placement-types.js';
export {
  ArgumentError,
  DeviceError,
  DisposedError,
  LimitError,
  OutOfMemoryError,
  QsimError,
} from './errors.js';
export { ProgramError } from './qasm/error.js';
export { parseQasm, type ParseOptions } from './qasm/parse.js';
export { toQasm } from './qasm/write/to-qasm.js';
export { run, sweep, type RunOptions, type RunResult } from './simulate/run.js';
export {
  StateVector,
  type ApplyOptions,
  type SeedOptions,
  type StateOptions,
} from './statevec/state-vector.js';
