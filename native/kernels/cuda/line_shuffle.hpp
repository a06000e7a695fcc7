// The addresses of the line kernel. It is plain C++, so that the tests' pretend GPUs share it.
//
// A block holds 128 lines: the same few rows from each of the launch's regions. A unit is the 16
// bytes that a thread loads at once, and a word the 8 bytes of the smallest amplitude.
#pragma once

#include <algorithm>
#include <bit>

#include "kernels/cuda/launches.hpp"

namespace qsim::cuda {

class LineShuffle {
 public:
  struct alignas(16) Unit {
    uint64_t words[2];
  };

  static constexpr int kLineUnits = kLineBytes / sizeof(Unit);
  static constexpr int kBlockLines = 128;
  static constexpr int kBlockUnits = kBlockLines * kLineUnits;

  explicit LineShuffle(const LineLaunch& launch)
      : rowBits_(std::countr_zero(kBlockLines / std::bit_ceil(launch.regions.size()))) {
    const uint32_t bytes = amplitudeBytes(launch.precision);
    const uint32_t lineAmplitudes = kLineBytes / bytes;
    const uint32_t amplitudeWords = bytes / sizeof(uint64_t);
    const uint64_t rows = Region{launch.free / lineAmplitudes}.size();
    blocks_ = ((rows - 1) >> rowBits_) + 1;
    spread_ = Spreader(launch.free / lineAmplitudes);
    for (uint32_t region = 0; region < launch.regions.size(); region++) {
      const auto [memory, fixed] = launch.regions[region];
      for (uint32_t row = 0; row < std::min<uint64_t>(rows, 1 << rowBits_); row++) {
        lines_[region << rowBits_ | row] =
            static_cast<Unit*>(memory) + (fixed / lineAmplitudes + spread_(row)) * kLineUnits;
      }
      for (uint32_t word = 0; word < kLineWords; word++) {
        const uint32_t source = launch.sources[region * lineAmplitudes + word / amplitudeWords];
        sources_[region][word / 2].words[word % 2] =
            (source / lineAmplitudes << rowBits_) * kLineWords +
            source % lineAmplitudes * amplitudeWords + word % amplitudeWords;
      }
    }
  }

  uint64_t blocks() const { return blocks_; }

  /// How many units a block's lines lie beyond those of the first block.
  QSIM_INLINE Address offsetOf(uint64_t block) const {
    return spread_(block << rowBits_) * kLineUnits;
  }

  /// Where one of a block's units lies in memory, or null if the block has fewer.
  QSIM_INLINE Unit* locate(Address blockOffset, uint32_t unit) const {
    Unit* line = lines_[unit / kLineUnits];
    return line ? line + blockOffset + unit % kLineUnits : nullptr;
  }

  /// What a unit is to hold, given what all the block's units held.
  QSIM_INLINE Unit gather(const Unit* held, uint32_t unit) const {
    const Sources sources = sources_[regionOf(unit)][unit % kLineUnits];
    const uint64_t* words = reinterpret_cast<const uint64_t*>(held) + rowOf(unit) * kLineWords;
    return {{words[sources.words[0]], words[sources.words[1]]}};
  }

 private:
  static constexpr uint32_t kLineWords = 2 * kLineUnits;

  /// The places in the block from which a unit of the first row takes its words.
  struct alignas(4) Sources {
    uint16_t words[2];
  };

  QSIM_INLINE uint32_t regionOf(uint32_t unit) const { return unit / kLineUnits >> rowBits_; }
  QSIM_INLINE uint32_t rowOf(uint32_t unit) const {
    return unit / kLineUnits & ((1u << rowBits_) - 1);
  }

  uint32_t rowBits_;
  uint64_t blocks_;
  Spreader spread_;
  /// Those of the first block.
  Unit* lines_[kBlockLines] = {};
  Sources sources_[kMaxLineRegions][kLineUnits] = {};
};

}  // namespace qsim::cuda
