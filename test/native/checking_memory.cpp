#include "checking_memory.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <string>

namespace qsim::checking {
namespace {

constexpr int kHost = -1;

bool contains(const Region& outer, const Region& inner) {
  return (inner.free & ~outer.free) == 0 && outer.overlaps(inner);
}

char* mapPages(void* at, size_t bytes, int flags, int file) {
  void* memory = mmap(at, bytes, PROT_READ | PROT_WRITE, flags, file, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  return static_cast<char*>(memory);
}

}  // namespace

void Release::operator()(char* memory) const {
  if (bytes > 0) munmap(memory, bytes);
  if (file >= 0) close(file);
}

void join(VectorClock& clock, const VectorClock& other) {
  for (const auto& [stream, time] : other) clock[stream] = std::max(clock[stream], time);
}

bool Memory::Access::precedes(const VectorClock& clock) const {
  const auto known = clock.find(stream);
  return known != clock.end() && known->second >= time;
}

void* Memory::allocate(int device, size_t bytes) {
  char* memory = mapPages(nullptr, bytes, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1);
  allocations_[memory] = {{memory, Release{-1, bytes}}, bytes, device, {}};
  return std::memset(memory, 0xff, bytes);
}

void Memory::pin(void* memory, size_t bytes) {
  char* first = static_cast<char*>(std::memset(memory, 0xff, bytes));
  allocations_[first] = {{first, Release{}}, bytes, kHost, {}};
}

bool Memory::isPinned(const void* memory) const {
  auto found = allocations_.upper_bound(static_cast<const char*>(memory));
  if (found == allocations_.begin()) return false;
  --found;
  return found->second.device == kHost && memory < found->first + found->second.bytes;
}

Exported Memory::share(void* memory) {
  Allocation& allocation = find(memory);
  expect(allocation.memory.get() == memory, "a pointer into an allocation was exported");
  const int file = allocation.memory.get_deleter().file = memfd_create("pretend-gpu", MFD_CLOEXEC);
  if (write(file, memory, allocation.bytes) != static_cast<ssize_t>(allocation.bytes))
    throw std::bad_alloc();
  mapPages(memory, allocation.bytes, MAP_SHARED | MAP_FIXED, file);
  return {getpid(), file, allocation.device, allocation.bytes};
}

void* Memory::map(int device, const Exported& exported) {
  expect(exported.process != getpid(), "a process mapped its own memory");
  const std::string path =
      "/proc/" + std::to_string(exported.process) + "/fd/" + std::to_string(exported.file);
  const int file = open(path.c_str(), O_RDWR | O_CLOEXEC);
  expect(file >= 0, "memory was mapped after its owner freed it");
  char* memory = mapPages(nullptr, exported.bytes, MAP_SHARED, file);
  allocations_[memory] = {{memory, Release{file, exported.bytes}}, exported.bytes, device, {}};
  return memory;
}

void Memory::free(void* memory) {
  const Allocation& allocation = find(memory);
  expect(allocation.memory.get() == memory, "a pointer into an allocation was freed");
  const bool isIdle = std::ranges::all_of(allocation.accesses, [&](const Access& access) {
    return access.device == allocation.device || access.precedes(finished_);
  });
  allocations_.erase(static_cast<char*>(memory));
  expect(isIdle, "memory was freed while a peer may be using it");
}

void Memory::finish(const StreamState& stream) {
  join(finished_, stream.clock);
  // The clock would grow with each stream ever made. It is needed only for the accesses it covers.
  if (finished_.size() < 64 + allocations_.size()) return;
  for (auto& [memory, allocation] : allocations_) forgetFinished(allocation);
  finished_.clear();
}

void Memory::forgetFinished(Allocation& allocation) const {
  std::erase_if(allocation.accesses,
                [&](const Access& access) { return access.precedes(finished_); });
}

size_t Memory::bytesOn(int device) const {
  size_t bytes = 0;
  for (const auto& [memory, allocation] : allocations_) {
    if (allocation.device == device) bytes += allocation.bytes;
  }
  return bytes;
}

void Memory::touch(const StreamState& stream, const void* first, Region bytes, Use use) {
  Allocation& allocation = find(first);
  bytes.fixed += static_cast<const char*>(first) - allocation.memory.get();
  expect((bytes.fixed & bytes.free) == 0, "a region is not aligned");
  record(allocation, stream, bytes, use);
}

/// A range is a few aligned blocks, each of which is a region.
void Memory::touch(const StreamState& stream, const void* first, size_t bytes, Use use) {
  if (bytes == 0) return;
  Allocation& allocation = find(first);
  Address at = static_cast<const char*>(first) - allocation.memory.get();
  for (const Address end = at + bytes; at < end;) {
    const Address length = addressBit(std::countr_zero(at | std::bit_floor(end - at)));
    record(allocation, stream, {length - 1, at}, use);
    at += length;
  }
}

Memory::Allocation& Memory::find(const void* memory) {
  const char* address = static_cast<const char*>(memory);
  auto found = allocations_.upper_bound(address);
  expect(found != allocations_.begin(), "a pointer is not to device memory");
  --found;
  expect(address < found->first + found->second.bytes, "a pointer is not to device memory");
  return found->second;
}

void Memory::record(Allocation& allocation, const StreamState& stream, Region bytes, Use use) {
  expect((bytes.fixed | bytes.free) < allocation.bytes, "an access runs past its allocation");
  std::vector<Access>& accesses = allocation.accesses;
  forgetFinished(allocation);
  for (const Access& earlier : accesses) {
    const bool conflicts =
        (use == Use::kWrite || earlier.use == Use::kWrite) && earlier.bytes.overlaps(bytes);
    if (!conflicts) continue;
    expect(earlier.precedes(stream.clock), "no event orders two accesses to the same memory");
    expect(earlier.stream != stream.number || earlier.time < stream.clock.at(stream.number),
           "one launch or copy writes memory that it also uses in another role");
  }
  // Whatever conflicts with an access that this one replaces also conflicts with this one.
  std::erase_if(accesses, [&](const Access& earlier) {
    return earlier.stream == stream.number && contains(bytes, earlier.bytes) &&
           (use == Use::kWrite || earlier.use == Use::kRead);
  });
  accesses.push_back({bytes, use, stream.device, stream.number, stream.clock.at(stream.number)});
}

}  // namespace qsim::checking
