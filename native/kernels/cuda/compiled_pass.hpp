#pragma once

#include <vector>

#include "kernels/cuda/device_pass.hpp"

namespace qsim::cuda {

/// A tile program in the form that the tile kernel runs.
struct CompiledPass {
  /// One for each launch.
  std::vector<PassParameters> launches;
  Precision precision;
  bool isReal;
  uint32_t threads;
  /// The tables, to be copied to each device.
  std::vector<char> program;
  /// The address bits that number the tiles, and those within a tile.
  Address outer;
  Address tile;
};

CompiledPass compilePass(const TileProgram& program, Precision precision);

}  // namespace qsim::cuda
