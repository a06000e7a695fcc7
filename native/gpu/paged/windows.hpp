// How a GPU works on paged shards. It has two windows of a shard's size. While its kernels run in
// one, the other's pages go back to where they came from, and the next shard's follow them in,
// strip by strip, so that the link carries both ways at once.
#pragma once

#include "gpu/gpu_lane.hpp"
#include "gpu/paged/page_table.hpp"

namespace qsim {

struct Window {
  DeviceMemory memory;
  /// After the copies of each strip of pages out of it, and after the kernels of its last visit.
  std::vector<OwnedEvent> stored;
  OwnedEvent computed;
  /// How often its pages have been stored.
  uint64_t visits = 0;
};

/// One GPU's windows, and its lanes for kernels and for each direction of the link.
class Windows {
 public:
  Windows(int device, const StateShape& shape, PageTable& pages, const Links& links,
          const SpanLog& log);
  Windows(const Windows&) = delete;

  GpuLane& lane() { return kernels_; }

  /// Starts to fill the window that was not the last, with the pages that hold a region. The lane's
  /// later work follows that. It returns once the window's last shard has left, which keeps the
  /// host no more than two shards ahead.
  Window& load(uint32_t shard, const Region& region);
  /// Starts to copy back the pages that hold a region, once the lane's work so far is done.
  void store(Window& window, uint32_t shard, const Region& region);
  /// Ends a visit that changed nothing.
  void release(Window& window);
  void synchronize() const;
  /// The same for a destructor.
  void settle() const;

 private:
  /// Visits each page with its first address, and its bytes up to the region's end.
  template <class Visit>
  void forEachPage(uint32_t shard, const Region& region, Visit visit);
  char* placeIn(const Window& window, Address start) const;
  void copy(char* to, int toDevice, const char* from, int fromDevice, size_t bytes,
            const GpuLane& lane);
  uint32_t stripOf(Address start) const;

  GpuRuntime& runtime_ = gpuRuntime();
  const StateShape shape_;
  PageTable& pages_;
  const Links& links_;
  const SpanLog& log_;
  GpuLane kernels_, in_, out_;
  Window windows_[2];
  int turn_ = 0;
};

}  // namespace qsim
