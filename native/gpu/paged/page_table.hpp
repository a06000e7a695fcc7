// The memory of a state that is larger than its GPUs. Its shards are cut into pages by their
// highest address bits, and each page lies on a GPU or in pinned host memory. An exchange of those
// bits moves nothing: it only gives the pages other places in the table.
#pragma once

#include <deque>

#include "backend/backend.hpp"
#include "cpu/host_memory.hpp"
#include "gpu/gpu_resources.hpp"
#include "gpu/machine/gpu_links.hpp"
#include "kernels/subsets.hpp"

namespace qsim {

/// Where the shards of such a state start out.
struct Paging {
  /// For each of the process's own shards: the GPU that works on it, and whether the host holds it.
  std::vector<int> devices;
  std::vector<bool> isInHost;
  /// A page has 2^this amplitudes.
  int pageBits;
};

struct Window;

struct Page {
  char* memory;
  /// A GPU, or `kHostDevice`.
  int device;
  /// The copy that last wrote it: from which window, on which of its visits, and in which strip.
  const Window* window = nullptr;
  uint64_t visit = 0;
  uint32_t strip = 0;
};

class PageTable {
 public:
  PageTable(const StateShape& shape, const Paging& paging, const Controls& controls);

  /// The address bits within a page.
  Address inPage() const { return addressBit(pageBits_) - 1; }
  uint32_t pagesInShard() const { return 1u << (shape_.localBits - pageBits_); }
  uint32_t numberOf(Address address) const { return address >> pageBits_; }

  Page& at(uint32_t shard, Address address) {
    return pages_[size_t{shard - shape_.firstOwn} * pagesInShard() + numberOf(address)];
  }

  /// Visits each page that a region reaches, with the address at which the page starts.
  template <class Visit>
  void forEach(uint32_t shard, const Region& region, Visit visit) {
    forEachSubset(region.free & ~inPage(), [&](Address high) {
      const Address start = high | (region.fixed & ~inPage());
      visit(at(shard, start), start);
    });
  }

  /// Whether a transfer takes all that its pages hold.
  bool movesWholePages(const Transfer& transfer, Address asleep) const;
  /// Carries out such a transfer.
  void trade(const Transfer& transfer);

 private:
  const StateShape shape_;
  const int pageBits_;
  std::deque<HostMemory> hostShards_;
  std::vector<PinnedPages> pins_;
  std::vector<DeviceMemory> deviceShards_;
  std::vector<Page> pages_;
};

}  // namespace qsim
