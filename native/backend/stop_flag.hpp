#pragma once

#include <atomic>
#include <memory>

#include "failure.hpp"

namespace qsim {

/// Tells long work to end early. Copies share one flag, which any thread may raise, for good.
class StopFlag {
 public:
  void raise() const { isRaised_->store(true, std::memory_order_relaxed); }
  bool isRaised() const { return isRaised_->load(std::memory_order_relaxed); }

  void throwIfRaised() const {
    if (isRaised()) throw Failure(Failure::Kind::kAbandoned, "the state was abandoned");
  }

 private:
  std::shared_ptr<std::atomic<bool>> isRaised_ = std::make_shared<std::atomic<bool>>(false);
};

}  // namespace qsim
