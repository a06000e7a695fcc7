// Finds the programs that the native build needs, and says which are missing or too old.

import { spawnSync } from 'node:child_process';

const OLDEST_CMAKE = { major: 3, minor: 19 };
const COMPILERS = ['c++', 'g++', 'clang++'];
/** Some compilers accept -std=c++20 but have only a part of it. */
const CPP20_SAMPLE = `#include <bit>
#include <span>
static_assert(std::bit_cast<unsigned>(0.0f) == 0 && std::span<int>().empty());
`;

export interface Toolchain {
  /** As in the variable CXX. */
  readonly compiler: string;
  readonly generator: 'Ninja' | 'Unix Makefiles';
}

/** A program that the build needs and cannot use. */
export interface Lack {
  readonly problem: string;
  readonly needed: string;
}

/** The toolchain, or everything that it lacks. */
export function findToolchain(): Toolchain | Lack[] {
  const compiler = findCompiler();
  const generator = findGenerator();
  const lacks = [compiler, checkCmake(), generator].filter((found) => typeof found === 'object');
  if (lacks.length > 0 || typeof compiler === 'object' || typeof generator === 'object') {
    return lacks;
  }
  return { compiler, generator };
}

function findCompiler(): string | Lack {
  const { CXX } = process.env;
  const needed = 'a C++20 compiler, such as g++ 11 or later';
  const present = (CXX ? [CXX] : COMPILERS).filter((name) => versionOf(name) !== undefined);
  if (present.length === 0) {
    const problem = CXX ? `CXX names '${CXX}', which does not run` : 'no C++ compiler was found';
    return { problem, needed };
  }
  const isRecent = (name: string) =>
    outputOf(`${name} -std=c++20 -fsyntax-only -x c++ -`, CPP20_SAMPLE) !== undefined;
  const problem = `the compiler, ${present[0]}, is too old for C++20`;
  return present.find(isRecent) ?? { problem, needed };
}

function checkCmake(): Lack | undefined {
  const needed = `CMake ${OLDEST_CMAKE.major}.${OLDEST_CMAKE.minor} or later`;
  const version = versionOf('cmake')?.match(/(\d+)\.(\d+)\S*/);
  if (!version) return { problem: 'CMake was not found', needed };
  const lead = Number(version[1]) - OLDEST_CMAKE.major || Number(version[2]) - OLDEST_CMAKE.minor;
  return lead < 0 ? { problem: `CMake ${version[0]} is too old`, needed } : undefined;
}

function findGenerator(): Toolchain['generator'] | Lack {
  if (versionOf('ninja') !== undefined) return 'Ninja';
  if (versionOf('make') !== undefined) return 'Unix Makefiles';
  return { problem: 'neither make nor ninja was found', needed: 'make' };
}

function versionOf(program: string): string | undefined {
  return outputOf(`${program} --version`);
}

/** What a command prints, unless it fails. The shell splits it, since CXX may have several words. */
function outputOf(command: string, input = ''): string | undefined {
  const { status, stdout } = spawnSync(command, { shell: true, input, encoding: 'utf8' });
  return status === 0 ? stdout : undefined;
}
