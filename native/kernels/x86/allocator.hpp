#pragma once

#include <functional>

#include "kernels/x86/graph.hpp"

namespace qsim::x86 {

/// Gives the operand for a place, after any instructions that work out its address.
using PlaceResolver = std::function<Operand(const Place&)>;

/// Writes the instructions for a graph's stores and all that they need. Gives the bytes of the
/// stack, from rsp up, that it uses for values that find no register.
int emitGraph(const Graph& graph, Assembler& out, const PlaceResolver& resolve);

}  // namespace qsim::x86
