// The CPU's vector kernels. This file is built once for each instruction set.
#include "kernels/cpu/outer_product_kernel.hpp"
#include "kernels/cpu/pauli_kernel.hpp"
#include "kernels/cpu/real_tile_kernel.hpp"
#include "kernels/cpu/tile_kernel.hpp"

namespace qsim::cpu {

extern const BatchKernels QSIM_BATCH_KERNELS;

/// Machine code is written only for the wide vectors of AVX2 and AVX-512.
constexpr uint64_t kMachineCodeBytes = kVectorBytes >= 32 ? 4 << 20 : UINT64_MAX;

const InstructionSet QSIM_INSTRUCTION_SET = {QSIM_INSTRUCTION_SET_NAME,
                                             kVectorBytes,
                                             kRegisterBits,
                                             Tiles<float, FloatVector>::runTile,
                                             Tiles<double, DoubleVector>::runTile,
                                             RealTiles<float, FloatVector>::runTile,
                                             RealTiles<double, DoubleVector>::runTile,
                                             addOuterProducts,
                                             Paulis<float, FloatVector>::runTile,
                                             Paulis<double, DoubleVector>::runTile,
                                             &QSIM_BATCH_KERNELS,
                                             kMachineCodeBytes};

}  // namespace qsim::cpu
