#pragma once

#include <chrono>
#include <deque>
#include <memory>
#include <mutex>
#include <vector>

namespace qsim {

/// Milliseconds on the clock of Node's `process.hrtime`.
inline double monotonicMs() {
  using std::chrono::steady_clock;
  return std::chrono::duration<double, std::milli>(steady_clock::now().time_since_epoch()).count();
}

/// When a state's devices ran passes, and when its links carried amplitudes. Nothing waits for the
/// sake of it. Copies share one log, which any thread may add to.
class SpanLog {
 public:
  enum Activity { kPass, kTransfer };

  struct Span {
    double activity, startMs, endMs;
  };

  explicit SpanLog(bool isOn = false) : shared_(isOn ? std::make_shared<Shared>() : nullptr) {}

  /// A span for the caller to fill in, or null if the log is off.
  Span* open(Activity activity) const {
    if (!shared_) return nullptr;
    std::lock_guard lock(shared_->mutex);
    return &shared_->spans.emplace_back(Span{static_cast<double>(activity), 0, 0});
  }

  /// Times work that is done at the end of its scope.
  class Scope {
   public:
    Scope(const SpanLog& log, Activity activity) : span_(log.open(activity)) {
      if (span_) span_->startMs = monotonicMs();
    }

    Scope(const Scope&) = delete;

    ~Scope() {
      if (span_) span_->endMs = monotonicMs();
    }

   private:
    Span* const span_;
  };

  /// Empties the log. All the work must have ended.
  std::vector<Span> take() const {
    if (!shared_) return {};
    std::lock_guard lock(shared_->mutex);
    const std::vector<Span> spans(shared_->spans.begin(), shared_->spans.end());
    shared_->spans.clear();
    return spans;
  }

 private:
  struct Shared {
    std::mutex mutex;
    std::deque<Span> spans;
  };

  std::shared_ptr<Shared> shared_;
};

}  // namespace qsim
