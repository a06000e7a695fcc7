#pragma once

#include "kernels/tile_program.hpp"
#include "kernels/x86/constants.hpp"
#include "kernels/x86/task_order.hpp"

namespace qsim::x86 {

/// Where a round reads its cells or writes them. In the shard, real and imaginary parts alternate.
struct CellPlaces {
  std::array<Place, kCells> places;
  bool isShard;
};

/// Writes down what a round does to one group.
Graph traceRound(const TileProgram& program, const Round& round, Precision precision,
                 VectorUnit unit, const CellPlaces& from, const CellPlaces& to,
                 Constants& constants);

}  // namespace qsim::x86
