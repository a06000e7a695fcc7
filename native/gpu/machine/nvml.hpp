#pragma once

#include <optional>
#include <string>

namespace qsim {

/// What lies at the other end of a GPU's NVLinks.
enum class NvLinkEnd { kUnknown, kGpus, kSwitch };

/// Asks NVML, if the machine has it. Unknown also for a GPU with no active NVLink.
NvLinkEnd findNvLinkEnd(const std::string& uuid);

/// A GPU's free memory, which NVML can tell without a context.
std::optional<size_t> findFreeBytes(const std::string& uuid);

}  // namespace qsim
