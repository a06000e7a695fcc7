#pragma once

#include <new>
#include <optional>
#include <stdexcept>
#include <string>

namespace qsim {

/// The one exception that native code throws. The addon turns it into a JavaScript error.
class Failure : public std::runtime_error {
 public:
  enum class Kind {
    kBadCommand,
    kOutOfMemory,
    kDevice,
    kOtherRank,
    kDisagreement,
    kAbandoned,
    kAbsent
  };

  Failure(Kind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

  Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

/// Runs `work`, and gives what it throws, as a Failure.
template <class Work>
std::optional<Failure> failureOf(Work work) {
  try {
    work();
    return std::nullopt;
  } catch (const Failure& failure) {
    return failure;
  } catch (const std::bad_alloc&) {
    return Failure(Failure::Kind::kOutOfMemory, "the host ran out of memory");
  } catch (const std::exception& error) {
    return Failure(Failure::Kind::kDevice, error.what());
  }
}

/// Guards native code against a command that would take it out of bounds.
inline void require(bool condition, const char* expectation) {
  if (!condition) {
    throw Failure(Failure::Kind::kBadCommand, std::string("bad native command: ") + expectation);
  }
}

}  // namespace qsim
