#pragma once

#include "gpu/gpu_slots.hpp"
#include "gpu/paged/paged_shards.hpp"
#include "kernels/cpu/region_kernels.hpp"

namespace qsim {

/// The port of paged shards that have one GPU. The host's pages are packed where they are.
class PagedPort final : public GpuSlots {
 public:
  PagedPort(PagedShards& shards, const StateShape& shape)
      : GpuSlots(shards.deviceOf(shape.firstOwn), shape.precision), shards_(shards) {}

  bool worksBesidePasses() const override { return false; }
  void reserve(int chunkBits, bool) override { GpuSlots::reserve(chunkBits, false); }

  std::unique_ptr<Mark> mark() override {
    shards_.synchronize();
    return nullptr;
  }

  void pack(int slot, uint32_t shard, const Region& region) override {
    copy(slot, shard, region, false);
  }

  void unpack(int slot, uint32_t shard, const Region& region) override {
    copy(slot, shard, region, true);
  }

 private:
  void copy(int slot, uint32_t shard, const Region& region, bool unpacks) {
    PageTable& pages = shards_.pages();
    const Region inPage{region.free & pages.inPage(), region.fixed & pages.inPage()};
    const Buffers own = buffers(slot);
    char* packed = static_cast<char*>(unpacks ? own.incoming : const_cast<void*>(own.outgoing));
    size_t offset = 0;
    pages.forEach(shard, region, [&](const Page& page, Address) {
      if (page.device != kHostDevice) {
        (this->*(unpacks ? &PagedPort::unpackAt : &PagedPort::packAt))(slot, offset,
                                                                       {page.memory, inPage});
      } else if (precision_ == Precision::kSingle) {
        copyOnHost<float>(page, inPage, packed + offset, unpacks);
      } else {
        copyOnHost<double>(page, inPage, packed + offset, unpacks);
      }
      offset += inPage.size() * amplitudeBytes(precision_);
    });
  }

  template <class Real>
  static void copyOnHost(const Page& page, const Region& region, char* packed, bool unpacks) {
    cpu::packRegion(reinterpret_cast<Complex<Real>*>(page.memory) + region.fixed, region.free,
                    reinterpret_cast<Complex<Real>*>(packed), unpacks);
  }

  PagedShards& shards_;
};

}  // namespace qsim
