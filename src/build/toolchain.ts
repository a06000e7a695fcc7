// Says which of the programs that the native build needs are missing or too old.

import { spawnSync } from 'node:child_process';

const OLDEST_CMAKE = { major: 3, minor: 19 };
/** Some compilers accept -std=c++20 but have only a part of it. */
const CPP20_SAMPLE = `#include <bit>
#include <span>
static_assert(std::bit_cast<unsigned>(0.0f) == 0 && std::span<int>().empty());
`;

type Lack = readonly [problem: string, needed: string];

export function findLacks(): Lack[] {
  const make: Lack = ['neither make nor ninja was found', 'make'];
  const hasMake = outputOf('ninja --version') ?? outputOf('make --version');
  return [checkCompiler(), checkCmake(), hasMake ? undefined : make].filter(
    (lack) => lack !== undefined,
  );
}

function checkCompiler(): Lack | undefined {
  const { CXX } = process.env;
  const needed = 'a C++20 compiler, such as g++ 11 or later';
  const name = (CXX ? [CXX] : ['c++', 'g++', 'clang++']).find((each) =>
    outputOf(`${each} --version`),
  );
  if (!name)
    return [CXX ? `CXX names '${CXX}', which does not run` : 'no C++ compiler was found', needed];
  const isRecent =
    outputOf(`${name} -std=c++20 -fsyntax-only -x c++ -`, CPP20_SAMPLE) !== undefined;
  return isRecent ? undefined : [`the compiler, ${name}, is too old for C++20`, needed];
}

function checkCmake(): Lack | undefined {
  const needed = `CMake ${OLDEST_CMAKE.major}.${OLDEST_CMAKE.minor} or later`;
  const version = outputOf('cmake --version')?.match(/(\d+)\.(\d+)\S*/);
  if (!version) return ['CMake was not found', needed];
  const lead = Number(version[1]) - OLDEST_CMAKE.major || Number(version[2]) - OLDEST_CMAKE.minor;
  return lead < 0 ? [`CMake ${version[0]} is too old`, needed] : undefined;
}

/** What a command prints, unless it fails. The shell splits it, since CXX may have several words. */
function outputOf(command: string, input = ''): string | undefined {
  const { status, stdout } = spawnSync(command, { shell: true, input, encoding: 'utf8' });
  return status === 0 ? stdout : undefined;
}
