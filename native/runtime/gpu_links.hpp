#pragma once

#include <mutex>
#include <vector>

#include "runtime/link.hpp"

namespace qsim {

/// What is known of the links between GPUs. Peer access belongs to the process, and so does this.
class LinkTable {
 public:
  /// The link of each pair of these GPUs. One that is new has its peer access enabled and is
  /// tested, since an IOMMU can corrupt what crosses it without any error.
  Links connect(const std::vector<int>& devices);
  void forget();

 private:
  std::mutex mutex_;
  Links known_;
};

LinkTable& linkTable();

}  // namespace qsim
