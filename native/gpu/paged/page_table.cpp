#include "gpu/paged/page_table.hpp"

#include <future>

namespace qsim {
namespace {

PinnedPages pin(const HostMemory& memory, int device) {
  gpuRuntime().setDevice(device);
  try {
    gpuRuntime().pin(memory.data(), memory.size());
  } catch (const Failure& failure) {
    throw Failure(Failure::Kind::kOutOfMemory,
                  std::string("the host's shards could not be pinned, which `hostMemory: 0` "
                              "would avoid: ") +
                      failure.what());
  }
  return {device, memory.data()};
}

}  // namespace

/// The driver pins huge pages that are there many times faster than it makes its own. One thread
/// pins each shard while the others touch the next.
PageTable::PageTable(const StateShape& shape, const Paging& paging, const Controls& controls)
    : shape_(shape), pageBits_(paging.pageBits) {
  ThreadPool pool(controls.threads, controls.stop);
  std::future<PinnedPages> pinning;
  for (size_t shard = 0; shard < paging.devices.size(); shard++) {
    const int device = paging.devices[shard];
    char* memory;
    if (paging.isInHost[shard]) {
      const HostMemory& own = hostShards_.emplace_back(shape.shardBytes());
      own.claimPages(pool);
      if (pinning.valid()) pins_.push_back(pinning.get());
      pinning = std::async(pin, std::cref(own), device);
      memory = own.data();
    } else {
      gpuRuntime().setDevice(device);
      deviceShards_.emplace_back(device, gpuRuntime().allocate(shape.shardBytes()));
      memory = static_cast<char*>(deviceShards_.back().get());
    }
    for (uint32_t page = 0; page < pagesInShard(); page++) {
      pages_.push_back({memory + page * (shape.shardBytes() / pagesInShard()),
                        paging.isInHost[shard] ? kHostDevice : device});
    }
  }
  if (pinning.valid()) pins_.push_back(pinning.get());
}

bool PageTable::movesWholePages(const Transfer& transfer, Address asleep) const {
  return (inPage() & ~(transfer.free | asleep)) == 0 &&
         (inPage() & (transfer.fixed | transfer.partnerFixed)) == 0;
}

void PageTable::trade(const Transfer& transfer) {
  forEachSubset(transfer.free & ~inPage(), [&](Address high) {
    std::swap(at(transfer.shard, high | transfer.fixed),
              at(transfer.partner, high | transfer.partnerFixed));
  });
}

}  // namespace qsim
