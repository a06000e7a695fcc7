#include "batch/recorder.hpp"

#include <algorithm>
#include <cstring>

namespace qsim::batch {
namespace {

/// Writes the records of the shots that share a history.
class Recorder {
 public:
  Recorder(const Program& program, const double* slots, uint32_t task, uint32_t point)
      : program_(program), keyWords_((program.keyBits + 31) / 32) {
    known_.assign(kHead + keyWords_ + 2 * (program.recorded.size - program.keyBits), 0);
    known_[0] = task;
    known_[1] = point;
    for (uint32_t place = 0; place < program.recorded.size; place++) {
      double value = slots[place];
      const double tag = (value - kUnfinished) / 256;
      if (place < program.keyBits + program.integers && tag >= 0 &&
          tag < 2.0 * program.finals.size) {
        value = static_cast<uint32_t>(tag) % 2;
        addOpen(place, static_cast<uint32_t>(tag) / 2);
      }
      if (place >= program.keyBits) {
        std::memcpy(&known_[kHead + keyWords_ + 2 * (place - program.keyBits)], &value,
                    sizeof value);
      } else if (value != 0) {
        flip(known_.data(), place);
      }
    }
  }

  bool hasReadouts() const { return bound_ > 0; }

  void add(uint32_t index, uint32_t shots, std::vector<uint32_t>& records) const {
    uint32_t* record = &*records.insert(records.end(), known_.begin(), known_.end());
    record[2] = shots;
    for (const Open& open : open_) {
      if (open.qubit != kNone && index >> open.qubit & 1) flip(record, open.place);
    }
  }

  /// `records` are those of `shots` single shots, which start at the group's shot `first`.
  void misread(uint32_t* records, uint32_t shots, uint64_t key, uint32_t first) const {
    const auto visit = [&](uint64_t at, double chance) {
      uint32_t* record = records + at / readouts_.size() * known_.size();
      const Readout& readout = readouts_[at % readouts_.size()];
      const Final& final = program_[program_.finals][readout.final];
      if (!(chance < (isOne(record, readout.place) ? final.oneToZero : final.zeroToOne))) return;
      if (!readout.hasCopies) return flip(record, readout.place);
      for (const Open& open : open_) {
        if (open.final == readout.final) flip(record, open.place);
      }
    };
    forEachReadoutCandidate(key, first / kReadoutLot, 1.0 * shots * readouts_.size(), bound_,
                            visit);
  }

  size_t size() const { return known_.size(); }

 private:
  static constexpr uint32_t kHead = 3;
  /// The high word of the double 1.
  static constexpr uint32_t kOne = 0x3ff00000;

  struct Open {
    uint32_t place, final, qubit;
  };

  struct Readout {
    uint32_t place, final;
    bool hasCopies;
  };

  void addOpen(uint32_t place, uint32_t index) {
    const Final& final = program_[program_.finals][index];
    open_.push_back({place, index, final.qubit});
    if (!final.hasReadout) return;
    bound_ = std::max({bound_, final.zeroToOne, final.oneToZero});
    const auto earlier = std::ranges::find(readouts_, index, &Readout::final);
    if (earlier == readouts_.end())
      readouts_.push_back({place, index, false});
    else
      earlier->hasCopies = true;
  }

  /// The word of a record that holds a place, and the bits that make it 1.
  std::pair<uint32_t, uint32_t> locate(uint32_t place) const {
    if (place < program_.keyBits) return {kHead + place / 32, 1u << place % 32};
    return {kHead + keyWords_ + 2 * (place - program_.keyBits) + 1, kOne};
  }

  void flip(uint32_t* record, uint32_t place) const {
    record[locate(place).first] ^= locate(place).second;
  }
  bool isOne(const uint32_t* record, uint32_t place) const {
    return record[locate(place).first] & locate(place).second;
  }

  const Program& program_;
  const uint32_t keyWords_;
  std::vector<uint32_t> known_;
  std::vector<Open> open_;
  std::vector<Readout> readouts_;
  double bound_ = 0;
};

}  // namespace

bool recordShots(const Program& program, Row& row, uint32_t task, uint32_t point,
                 std::vector<uint32_t>& records) {
  const double* slots = row.numbers() + program.observables.size + program.exactOutputs();
  const Recorder recorder(program, slots, task, point);
  const bool hasClocks = program.isSampled && row.shots > 1;
  if (!hasClocks && !recorder.hasReadouts())
    return recorder.add(row.index, row.shots, records), true;
  std::vector<double> indices;
  if (!hasClocks) {
    indices.assign(row.shots, row.index);
  } else {
    if (row.clocks > row.clockRoom) return false;
    const Clock* first = reinterpret_cast<const Clock*>(slots + program.recorded.size);
    indices =
        firstTicks({first, first + row.clocks}, row.clockKey(), Row::horizon(row.shots), row.shots);
    if (indices.empty()) return false;
  }
  if (recorder.hasReadouts()) {
    for (uint32_t first = 0; first < row.shots; first += kReadoutLot) {
      const uint32_t shots = std::min(kReadoutLot, row.shots - first);
      for (uint32_t at = 0; at < shots; at++) recorder.add(indices[first + at], 1, records);
      recorder.misread(&records[records.size() - shots * recorder.size()], shots, row.key,
                       row.lot * kSampleLot + first);
    }
  } else if (1u << program.qubits <= 8 * row.shots) {
    std::vector<uint32_t> shots(1u << program.qubits);
    for (double index : indices) shots[static_cast<uint32_t>(index)]++;
    for (uint32_t index = 0; index < shots.size(); index++) {
      if (shots[index] > 0) recorder.add(index, shots[index], records);
    }
  } else {
    for (double index : indices) recorder.add(index, 1, records);
  }
  return true;
}

}  // namespace qsim::batch
