// Builds the addons that a release carries, for any Linux with glibc 2.28 or later.

import { join } from 'node:path';
import { PACKAGE_ROOT } from '../npm.js';
import { MODULES, buildWith, call, environmentWith } from './tools.js';

/**
 * Turing to Blackwell. A GPU runs the code of an earlier one with the same major number. Later GPUs
 * have the driver compile the PTX.
 */
const GPUS = '75-real;80-real;86-real;90-real;100-real;120';

/** @typedef {{ cpu: string, processor: string, packages: readonly string[], hasCuda: boolean }} Platform */

/** @type {readonly Platform[]} */
export const PLATFORMS = [
  {
    cpu: 'x64',
    processor: 'x86_64',
    packages: ['gxx_linux-64=13', 'sysroot_linux-64=2.28', 'cuda-nvcc=12.9'],
    hasCuda: true,
  },
  {
    cpu: 'arm64',
    processor: 'aarch64',
    packages: ['gxx_linux-aarch64', 'sysroot_linux-aarch64=2.28'],
    hasCuda: false,
  },
];

/**
 * Gives the addon's path.
 * @param {Platform} platform
 */
export function buildPortableAddon({ cpu, processor, packages, hasCuda }) {
  const tools = environmentWith(cpu, [...packages, 'patchelf']);
  const tool = (/** @type {string} */ name) =>
    join(tools, `bin/${processor}-conda-linux-gnu-${name}`);
  const folder = buildWith(tools, {
    ...(hasCuda
      ? {
          CMAKE_CUDA_COMPILER: join(tools, 'bin/nvcc'),
          CMAKE_CUDA_HOST_COMPILER: tool('g++'),
          CMAKE_CUDA_ARCHITECTURES: process.env.CUDAARCHS || GPUS,
        }
      : { QSIM_CUDA: 'OFF', CMAKE_SYSTEM_NAME: 'Linux', CMAKE_SYSTEM_PROCESSOR: processor }),
    CMAKE_CXX_COMPILER: tool('g++'),
    CMAKE_CXX_FLAGS: `-ffile-prefix-map=${PACKAGE_ROOT}=`,
    // A system of that age has too old a C++ library, and Node's must not be mixed with this one.
    CMAKE_SHARED_LINKER_FLAGS: '-static-libstdc++ -Wl,--exclude-libs,ALL,-Bsymbolic',
    CMAKE_JS_INC: `${MODULES}/node-api-headers/include;${MODULES}/node-addon-api`,
  });
  const addon = join(folder, 'portable.node');
  call([tool('strip'), '--strip-unneeded', '-o', addon, join(folder, 'qsim.node')]);
  // conda-forge's compilers name their own folder as a place to find libraries. Only replacing it wipes the text.
  for (const words of [['--set-rpath', ''], ['--remove-rpath']])
    call([join(tools, 'bin/patchelf'), ...words, addon]);
  return addon;
}
