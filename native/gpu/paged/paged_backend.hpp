#pragma once

#include "gpu/paged/page_table.hpp"

namespace qsim {

/// A back end whose GPUs work on more shards than they hold.
std::unique_ptr<Backend> createPagedBackend(const StateShape& shape, const Paging& paging,
                                            const Controls& controls);

}  // namespace qsim
