#pragma once

#include "kernels/common.hpp"

namespace qsim {

/// Trades the amplitudes of two regions that differ only in their fixed bits, or their shards.
struct Transfer {
  /// The shard whose device does the work.
  uint32_t shard;
  uint32_t partner;
  Address free;
  Address fixed;
  Address partnerFixed;
};

}  // namespace qsim
