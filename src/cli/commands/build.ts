import { buildAddon, checkCanBuild } from '../../build/build-addon.js';
import { buildMpi } from '../../build/build-mpi.js';
import { BUILD_LOG } from '../../platform/products.js';
import { plainCommand } from '../command.js';
import { switchFlag } from '../flags.js';
import { notify } from '../notify.js';

const MANUAL = {
  name: 'build',
  about: 'Builds the native addon, with CUDA if nvcc is found and with MPI if mpicxx is.',
  flags: { 'mpi-only': switchFlag("Build only MPI's part, beside the addon that is there") },
  examples: [
    ['qsim build', 'Make a missing addon, or take up CUDA or MPI after installing it'],
    ['qsim build --mpi-only', 'Let a prebuilt addon join MPI ranks'],
    ['QSIM_BUILD_CUDA=off QSIM_BUILD_MPI=off qsim build', 'Build with neither'],
  ],
} as const;

export const buildCommand = plainCommand(MANUAL, (values, signal) => {
  if (values['mpi-only']) return Promise.resolve(buildMpi());
  checkCanBuild();
  notify([`building may take a few minutes; the log is ${BUILD_LOG}`]);
  const onOutput = process.stderr.isTTY ? (text: string) => process.stderr.write(text) : undefined;
  return buildAddon({ mayLeaveOut: true, looksAgain: true, signal, onOutput });
});
