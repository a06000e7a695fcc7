// The entry point. The tests' addon has its own, which exports more.
#include "addon/addon.hpp"

namespace qsim::addon {

NODE_API_MODULE(qsim, initialize)

}  // namespace qsim::addon
