#include "gpu/paged/windows.hpp"

#include <algorithm>
#include <bit>

namespace qsim {
namespace {

constexpr uint32_t kMaxStrips = 32;

/// Holds a lane until the copy that last wrote a page is done. Those of a window's earlier visits
/// are, since `load` has waited for them.
void waitForPage(const GpuLane& lane, const Page& page) {
  if (page.window && page.window->visits == page.visit)
    lane.waitFor(page.window->stored[page.strip]);
}

}  // namespace

Windows::Windows(int device, const StateShape& shape, PageTable& pages, const Links& links,
                 const SpanLog& log)
    : shape_(shape),
      pages_(pages),
      links_(links),
      log_(log),
      kernels_(device),
      in_(device, true),
      out_(device, true) {
  for (Window& window : windows_) {
    window.memory = kernels_.allocate(shape.shardBytes());
    window.computed = kernels_.markOnce();
    while (window.stored.size() < std::min(kMaxStrips, pages.pagesInShard()))
      window.stored.push_back(out_.markOnce());
  }
}

Window& Windows::load(uint32_t shard, const Region& region) {
  Window& window = windows_[turn_ ^= 1];
  in_.waitFor(window.computed);
  in_.time(log_, SpanLog::kTransfer, [&] {
    forEachPage(shard, region, [&](Page& page, Address start, size_t bytes) {
      in_.waitFor(window.stored[stripOf(start)]);
      waitForPage(in_, page);
      copy(placeIn(window, start), in_.device(), page.memory, page.device, bytes, in_);
    });
  });
  in_.mark();
  kernels_.waitFor(in_);
  runtime_.synchronize(window.stored.back().get());
  return window;
}

void Windows::store(Window& window, uint32_t shard, const Region& region) {
  release(window);
  out_.waitFor(window.computed);
  window.visits++;
  uint32_t ended = 0;
  const auto endStripsBefore = [&](uint32_t strip) {
    for (; ended < strip; ended++) runtime_.record(window.stored[ended].get(), out_.select());
  };
  out_.time(log_, SpanLog::kTransfer, [&] {
    forEachPage(shard, region, [&](Page& page, Address start, size_t bytes) {
      endStripsBefore(stripOf(start));
      waitForPage(out_, page);
      copy(page.memory, page.device, placeIn(window, start), out_.device(), bytes, out_);
      page = {page.memory, page.device, &window, window.visits, stripOf(start)};
    });
  });
  endStripsBefore(window.stored.size());
}

void Windows::release(Window& window) {
  runtime_.record(window.computed.get(), kernels_.select());
}

void Windows::synchronize() const {
  for (const GpuLane* lane : {&in_, &kernels_, &out_}) lane->synchronize();
}

void Windows::settle() const {
  for (const GpuLane* lane : {&in_, &kernels_, &out_}) ignoreFailure([&] { lane->synchronize(); });
}

template <class Visit>
void Windows::forEachPage(uint32_t shard, const Region& region, Visit visit) {
  const Address last = (region.free | region.fixed) & pages_.inPage();
  const size_t bytes = std::bit_ceil(last + 1) * amplitudeBytes(shape_.precision);
  pages_.forEach(shard, region, [&](Page& page, Address start) { visit(page, start, bytes); });
}

void Windows::copy(char* to, int toDevice, const char* from, int fromDevice, size_t bytes,
                   const GpuLane& lane) {
  if (fromDevice == kHostDevice) return runtime_.upload(to, from, bytes, lane.select());
  if (toDevice == kHostDevice) return runtime_.download(to, from, bytes, lane.select());
  if (toDevice == fromDevice || links_.at(std::minmax(toDevice, fromDevice)).route != Route::kHost)
    return runtime_.copyPeer(to, toDevice, from, fromDevice, bytes, lane.select());
  // The link corrupts copies, so they go by the host, which waits for each.
  constexpr size_t kChunkBytes = 16 << 20;
  lane.synchronize();
  const GpuLane source(fromDevice), target(toDevice);
  std::vector<char> chunk(std::min(bytes, kChunkBytes));
  try {
    for (size_t at = 0; at < bytes; at += chunk.size()) {
      source.fetch(chunk.data(), from + at, chunk.size());
      runtime_.upload(to + at, chunk.data(), chunk.size(), target.select());
      target.synchronize();
    }
  } catch (const Failure&) {
    for (const GpuLane* own : {&source, &target}) ignoreFailure([&] { own->synchronize(); });
    throw;
  }
}

char* Windows::placeIn(const Window& window, Address start) const {
  return static_cast<char*>(window.memory.get()) + start * amplitudeBytes(shape_.precision);
}

uint32_t Windows::stripOf(Address start) const {
  return pages_.numberOf(start) / std::max(pages_.pagesInShard() / kMaxStrips, 1u);
}

}  // namespace qsim
