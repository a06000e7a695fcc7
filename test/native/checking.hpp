// What the tests may ask of the checking device. test/support/checking-device.ts describes it.
#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <vector>

namespace qsim::checking {

/// The kinds of link, as `Machine::links` spells them.
enum LinkKind : char {
  kNoAccess = '.',
  kPcie = 'p',
  kNvLink = 'n',
  kCorruptsKernels = 'k',
  kCorruptsAll = 'x',
};

struct Machine {
  /// A row for each GPU, with its link to each peer.
  std::vector<std::string> links;
  /// A GPU with no memory cannot be selected.
  std::vector<size_t> bytes;
  size_t maxPeers;
  /// The GPUs that the build has no code for.
  std::set<int> withoutKernels;
  bool hasOldDriver;
};

struct Disturbance {
  enum class Effect { kNone, kFail, kDrop };

  Effect effect = Effect::kNone;
  /// The calls that count: those of this name, or all if it is empty.
  std::string call;
  /// The first and last of them to be affected, from 0.
  double first = 0;
  double last = 0;
};

struct Report {
  /// Since the last `disturb`.
  std::vector<std::string> calls;
  std::vector<std::string> violations;
  /// The allocations, streams and events that have not been released.
  size_t resources;
  /// The most that each GPU has held.
  std::vector<size_t> peakBytes;
  std::vector<bool> hasContext;
};

/// Replaces the machine. No state may be alive.
void install(const Machine& machine);
/// Also starts a new list of calls.
void disturb(const Disturbance& disturbance);
Report report();

}  // namespace qsim::checking
