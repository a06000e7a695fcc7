// Writes the records of one launch (device_pass.hpp). A record ends with the code of the next op,
// and an op with the lookup of the next entry, so each is completed by a later one.
#pragma once

#include <cstddef>
#include <cstring>

#include "kernels/cuda/device_pass.hpp"

namespace qsim::cuda {

class RecordList {
 public:
  RecordList() = default;

  explicit RecordList(PassParameters& launch) : records_(launch.records) { pushOpenLookup(); }

  bool hasRoomFor(size_t bytes) const { return used_ + bytes <= sizeof(PassParameters::records); }

  template <class T>
  void push(const T& record) {
    static_assert(offsetof(T, nextCode) + sizeof record.nextCode == sizeof record);
    std::memcpy(records_ + used_, &record, sizeof record);
    used_ += sizeof record;
  }

  /// Of the op whose records come next.
  void setCode(uint32_t code) {
    const uint16_t nextCode = code;
    std::memcpy(records_ + used_ - sizeof nextCode, &nextCode, sizeof nextCode);
  }

  template <class Numbers>
  void pushUniform(uint32_t code, const Numbers& numbers) {
    setCode(code);
    push(Record<Numbers>{numbers, {}, 0});
  }

  void pushBare(uint32_t code) {
    setCode(code);
    push(BareRecord{});
  }

  /// Ends an op that uses an entry. Until the next such op fills it in, it looks up entry 0.
  void pushOpenLookup() {
    openLookup_ = used_;
    push(LookupRecord{});
  }

  void fillOpenLookup(const LookupRecord& lookup) {
    std::memcpy(records_ + openLookup_, &lookup, offsetof(LookupRecord, nextCode));
  }

 private:
  char* records_ = nullptr;
  size_t used_ = 0;
  size_t openLookup_ = 0;
};

}  // namespace qsim::cuda
