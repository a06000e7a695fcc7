#include "batch/parts.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "failure.hpp"

namespace qsim::batch {

LinearMap Parts::tabulate(std::span<const uint32_t> columns) {
  LinearMap map;
  for (uint32_t& table : map.tables) {
    table = words.size();
    words.push_back(0);
    const size_t count = std::min<size_t>(columns.size(), 8);
    for (uint32_t x = 1; x < 1u << count; x++) {
      words.push_back(words[table + (x & (x - 1))] ^ columns[std::countr_zero(x)]);
    }
    columns = columns.subspan(count);
  }
  return map;
}

Compiled Parts::pack() const {
  Program program = header;
  const auto eachArray = [&](auto visit) {
    visit(program.code, code), visit(program.numbers, numbers), visit(program.words, words);
    visit(program.events, events), visit(program.paulis, paulis), visit(program.factors, factors);
    visit(program.angles, angles), visit(program.wires, wires), visit(program.passes, passes);
    visit(program.operations, operations), visit(program.segments, segments);
    visit(program.terms, terms), visit(program.observables, observables);
    visit(program.differentiated, differentiated), visit(program.indices, indices);
    visit(program.recorded, recorded), visit(program.finals, finals);
  };
  const auto rounded = [](size_t bytes) { return (bytes + 15) / 16 * 16; };
  size_t bytes = rounded(sizeof program);
  eachArray([&](auto& array, const auto& items) {
    array = {static_cast<uint32_t>(bytes), static_cast<uint32_t>(items.size())};
    bytes += rounded(std::span(items).size_bytes());
  });
  require(bytes < kConstant, "a shorter batch program");
  std::vector<uint64_t> memory(bytes / sizeof(uint64_t));
  char* start = reinterpret_cast<char*>(memory.data());
  std::memcpy(start, &program, sizeof program);
  eachArray([&](const auto& array, const auto& items) {
    if (!items.empty())
      std::memcpy(start + array.offset, items.data(), std::span(items).size_bytes());
  });
  return Compiled(std::move(memory));
}

}  // namespace qsim::batch
