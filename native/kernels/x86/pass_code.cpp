#include "kernels/x86/pass_code.hpp"

#include <sys/mman.h>

#include <cstddef>

#include "kernels/cpu/lane_tests.hpp"
#include "kernels/x86/allocator.hpp"
#include "kernels/x86/tracer.hpp"

namespace qsim::x86 {
namespace {

using cpu::kCacheLineBytes;
using cpu::RoundWalk;

/// It bounds the stack that a round's spills take.
constexpr size_t kMostOps = 512;
/// What an instruction's own offset can reach.
constexpr uint64_t kNearBytes = 1 << 30;

// The argument, and what the loop keeps in registers. rax is for passing values.
constexpr Gpr kWalk = kRdi, kConstants = kRsi, kBuffer = kRdx, kGroup = kRcx, kSlot = kR8,
              kTests = kR9, kPlace = kRbx;
constexpr Gpr kForPointers[] = {kR10, kR11, kR12, kR13, kR14, kR15};
constexpr Gpr kCalleeSaved[] = {kRbx, kR12, kR13, kR14, kR15};

#define QSIM_WALK(member) inMemory(kWalk, offsetof(RoundWalk, member))

/// Writes the function that runs one round on every group of a tile.
class RoundWriter {
 public:
  RoundWriter(const TileProgram& program, Precision precision, const cpu::VectorPass& pass,
              int index, Constants& constants, Assembler& out)
      : program_(program),
        precision_(precision),
        pass_(pass),
        round_(program.rounds[index]),
        walked_(pass.rounds[index]),
        isFirst_(index == 0),
        isLast_(index == pass.roundCount - 1),
        constants_(constants),
        out_(out) {}

  void write() {
    const Graph graph =
        traceRound(program_, round_, precision_, out_.unit,
                   isFirst_ ? inShard(pass_.load, Pointer::kFrom) : inBuffer(),
                   isLast_ ? inShard(pass_.store, Pointer::kTo) : inBuffer(), constants_);

    out_.enter();
    out_.push(kRbp);
    out_.integer(kMove, kRbp, inRegister(kRsp));
    for (Gpr reg : kCalleeSaved) out_.push(reg);
    const size_t frameSize = out_.immediate(kAddImmediate, kRsp, 0);
    out_.immediate(kAndImmediate, kRsp, -kCacheLineBytes);
    out_.integer(kMove, kConstants, QSIM_WALK(constants));
    out_.integer(kMove, kBuffer, QSIM_WALK(buffer));
    out_.integer(kMove, kSlot, QSIM_WALK(slot));
    out_.integer(kMove, kTests, QSIM_WALK(tests));
    out_.integer(kMove, kPlace, QSIM_WALK(outer));
    out_.integer(kXor, kGroup, inRegister(kGroup));

    const size_t loop = out_.position();
    prefetch();
    out_.patch(frameSize, -emitGraph(graph, out_, [&](const Place& at) { return resolve(at); }));
    advance();
    out_.immediate(kCompareImmediate, kGroup, 1 << pass_.groupBits);
    out_.jumpIfUnequal(loop);

    out_.integer(kLoadAddress, kRsp, inMemory(kRbp, -8 * std::ssize(kCalleeSaved)));
    for (size_t at = std::size(kCalleeSaved); at-- > 0;) out_.pop(kCalleeSaved[at]);
    out_.pop(kRbp);
    out_.leave();
  }

 private:
  /// The bits of a register's slot that no group's has can be added instead of flipped.
  CellPlaces inBuffer() const {
    uint32_t varying = 0;
    for (int bit = 0; bit < kMaxTileBits; bit++) {
      varying |=
          walked_.slotSteps[bit] | (walked_.outerSlotTests[bit] ? 2 * out_.unit.bytes << bit : 0);
    }
    CellPlaces cells{{}, false};
    for (int cell = 0; cell < kCells; cell++) {
      const uint32_t slot = walked_.registerSlots[cell];
      cells.places[cell] = {{Pointer::kSlot, slot & varying},
                            static_cast<int32_t>(slot & ~varying)};
    }
    return cells;
  }

  CellPlaces inShard(const cpu::VectorAddresses& addresses, Pointer::Kind kind) {
    CellPlaces cells{{}, true};
    const auto bytes = [&](int cell) {
      return addresses.registers[cell] * amplitudeBytes(precision_);
    };
    for (int cell = 0; cell < kCells; cell++) {
      int near = 0;
      while (bytes(near) / kNearBytes != bytes(cell) / kNearBytes) near++;
      const uint32_t far = near < cell ? cells.places[near].pointer.first
                                       : constants_.addWords({bytes(cell) & -kNearBytes});
      cells.places[cell] = {{kind, far}, static_cast<int32_t>(bytes(cell) % kNearBytes)};
    }
    return cells;
  }

  void prefetch() {
    if (walked_.prefetches == 0) return;
    const Gpr next = kForPointers[0];
    out_.integer(kMove, next, QSIM_WALK(next.start));
    out_.integer(kMove, kRax, QSIM_WALK(next.cell));
    for (uint32_t count = 0; count < walked_.prefetches; count++) {
      for (int byte = 0; byte < 2 * out_.unit.bytes; byte += kCacheLineBytes)
        out_.prefetchToL2(inMemory(next, byte, kRax));
      out_.integer(kSubtract, kRax, QSIM_WALK(next.cells));
      out_.integer(kAnd, kRax, QSIM_WALK(next.cells));
    }
    out_.integer(kStore, kRax, QSIM_WALK(next.cell));
  }

  void advance() {
    out_.immediate(kAddImmediate, kGroup, 1);
    out_.lowestBit(kRax, kGroup);
    const auto flip = [&](Gpr reg, const auto& steps, uint64_t unit) {
      uint64_t words[kMaxTileBits];
      for (int bit = 0; bit < kMaxTileBits; bit++) words[bit] = steps[bit] * unit;
      out_.integer(kXor, reg, inMemory(kConstants, constants_.add<uint64_t>(words), kRax, 3));
    };
    const auto flipAddress = [&](Operand address, const cpu::VectorAddresses& addresses,
                                 Address unread) {
      Address steps[kMaxTileBits];
      for (int bit = 0; bit < kMaxTileBits; bit++) steps[bit] = addresses.steps[bit] & ~unread;
      out_.integer(kMove, kForPointers[0], address);
      flip(kForPointers[0], steps, amplitudeBytes(precision_));
      out_.integer(kStore, kForPointers[0], address);
    };
    flip(kSlot, walked_.slotSteps, 1);
    if (uses(Pointer::kEntry)) flip(kTests, walked_.testSteps, 1);
    // A group whose amplitudes sleep masks out all that it reads, so it reads what is cached.
    if (isFirst_) flipAddress(QSIM_WALK(from), pass_.load, pass_.absent);
    if (isLast_) flipAddress(QSIM_WALK(to), pass_.store, 0);
    if (uses(Pointer::kCondition)) {
      out_.integer(kAdd, kPlace,
                   inMemory(kConstants, constants_.addWords({addressBit(kMaxAddressBits)})));
    }
  }

  bool uses(Pointer::Kind kind) const { return usedKinds_ >> kind & 1; }

  Operand resolve(const Place& place) {
    const Pointer& pointer = place.pointer;
    if (pointer.kind == Pointer::kConstants) return inMemory(kConstants, place.offset);
    if (pointer.kind != Pointer::kSlot) return inMemory(registerFor(pointer), place.offset);
    return inMemory(kBuffer, place.offset, pointer.first == 0 ? kSlot : registerFor(pointer));
  }

  /// The pointer that has gone unused for longest gives up its register.
  Gpr registerFor(const Pointer& pointer) {
    auto found = std::ranges::find(held_, pointer, &HeldPointer::pointer);
    if (found == held_.end()) {
      found = std::ranges::min_element(held_, {}, &HeldPointer::lastUse);
      found->pointer = pointer;
      compute(kForPointers[found - held_.begin()], pointer);
    }
    found->lastUse = out_.position();
    return kForPointers[found - held_.begin()];
  }

  void compute(Gpr reg, const Pointer& pointer) {
    usedKinds_ |= 1 << pointer.kind;
    const auto& [kind, first, second] = pointer;
    if (kind == Pointer::kSlot) {
      out_.integer(kMove, reg, inRegister(kSlot));
      out_.immediate(kXorImmediate, reg, first);
    } else if (kind == Pointer::kEntry) {
      out_.integer(kMove, reg, inRegister(kTests));
      out_.immediate(kAndImmediate, reg, first);
      out_.shift(reg, second);
      out_.integer(kAdd, reg, inRegister(kConstants));
    } else if (kind == Pointer::kCondition) {
      out_.integer(kMove, kRax, inRegister(kPlace));
      out_.integer(kAnd, kRax, inMemory(kConstants, first));
      out_.integer(kCompare, kRax, inMemory(kConstants, first + sizeof(uint64_t)));
      out_.integer(kLoadAddress, reg, inMemory(kConstants, second));
      out_.integer(kMoveIfEqual, reg, inRegister(kConstants));
    } else {
      out_.integer(kMove, reg, kind == Pointer::kFrom ? QSIM_WALK(from) : QSIM_WALK(to));
      out_.integer(kAdd, reg, QSIM_WALK(tile));
      out_.integer(kAdd, reg, inMemory(kConstants, first));
    }
  }

  struct HeldPointer {
    Pointer pointer;
    size_t lastUse = 0;
  };

  const TileProgram& program_;
  const Precision precision_;
  const cpu::VectorPass& pass_;
  const Round& round_;
  const cpu::VectorRound& walked_;
  const bool isFirst_;
  const bool isLast_;
  Constants& constants_;
  Assembler& out_;
  std::array<HeldPointer, std::size(kForPointers)> held_{};
  uint32_t usedKinds_ = 0;
};

/// The interpreter can skip a matrix whose controls are seldom met.
bool gainsByCompiling(const TileProgram& program, int index, Precision precision, VectorUnit unit) {
  const int laneBits = std::countr_zero(2 * unit.bytes / amplitudeBytes(precision));
  const auto isRare = [&](const Op& op) {
    return cpu::isConditional(op) && op.kind != OpKind::kFlip &&
           countBits(cpu::groupPlace(op.condition.outerMask, op.condition.threadMask, laneBits)) >
               1;
  };
  const std::vector<Op>& ops = program.rounds[index].ops;
  return ops.size() <= kMostOps && std::ranges::none_of(ops, isRare);
}

}  // namespace

PassCode::PassCode(const TileProgram& program, Precision precision, VectorUnit unit,
                   const cpu::VectorPass& pass, std::span<cpu::VectorRound> rounds)
    : constants_(unit) {
  Assembler out(unit);
  std::vector<std::pair<int, size_t>> starts;
  for (int index = 0; index < pass.roundCount; index++) {
    if (!gainsByCompiling(program, index, precision, unit)) continue;
    starts.emplace_back(index, out.position());
    RoundWriter(program, precision, pass, index, constants_, out).write();
  }
  if (starts.empty() || !map(out.bytes())) return;
  for (const auto& [index, start] : starts) {
    rounds[index].code = reinterpret_cast<cpu::RoundCode>(mapping_ + start);
  }
}

/// The pages are never writable and executable at once.
bool PassCode::map(const std::vector<uint8_t>& code) {
  void* pages =
      mmap(nullptr, code.size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) return false;
  mapping_ = static_cast<uint8_t*>(pages);
  mappedBytes_ = code.size();
  std::ranges::copy(code, mapping_);
  return mprotect(pages, code.size(), PROT_READ | PROT_EXEC) == 0;
}

PassCode::~PassCode() {
  if (mapping_) munmap(mapping_, mappedBytes_);
}

}  // namespace qsim::x86
