// Encodes the few x86-64 instructions that a compiled round is made of.
#pragma once

#include <cstdint>
#include <cstring>
#include <vector>

namespace qsim::x86 {

/// AVX2 or AVX-512.
struct VectorUnit {
  int bytes;

  constexpr bool isWide() const { return bytes == 64; }
  constexpr int registers() const { return isWide() ? 32 : 16; }
};

enum Gpr : int8_t {
  kNoGpr = -1,
  kRax,
  kRcx,
  kRdx,
  kRbx,
  kRsp,
  kRbp,
  kRsi,
  kRdi,
  kR8,
  kR9,
  kR10,
  kR11,
  kR12,
  kR13,
  kR14,
  kR15,
};

/// A register of either kind, or the memory at base + offset + index * 2^scale.
struct Operand {
  int8_t base;
  bool isMemory = false;
  int32_t offset = 0;
  Gpr index = kNoGpr;
  uint8_t scale = 0;
};

constexpr Operand inRegister(int number) {
  return {static_cast<int8_t>(number)};
}

constexpr Operand inMemory(Gpr base, int64_t offset, Gpr index = kNoGpr, uint8_t scale = 0) {
  return {base, true, static_cast<int32_t>(offset), index, scale};
}

/// The fields of a VEX or EVEX instruction on whole vectors, named as in Intel's manual.
struct VexOpcode {
  /// 1 for 0F, 2 for 0F38 and 3 for 0F3A.
  uint8_t map;
  bool has66;
  bool w;
  uint8_t byte;
  /// Negative if there is none.
  int16_t immediate = -1;
};

/// Opcodes on 64 bits with the form `register, operand`. Those past 0xff start with 0F.
enum IntegerOpcode : uint16_t {
  kAdd = 0x03,
  kAnd = 0x23,
  kSubtract = 0x2b,
  kXor = 0x33,
  kCompare = 0x3b,
  kStore = 0x89,
  kMove = 0x8b,
  kLoadAddress = 0x8d,
  kMoveIfEqual = 0xf44,
};

/// What takes the register's place in an instruction of the form `register, immediate`.
enum ImmediateOpcode : uint8_t {
  kAddImmediate = 0,
  kAndImmediate = 4,
  kXorImmediate = 6,
  kCompareImmediate = 7,
};

class Assembler {
 public:
  const VectorUnit unit;

  explicit Assembler(VectorUnit given) : unit(given) {}

  const std::vector<uint8_t>& bytes() const { return bytes_; }
  size_t position() const { return bytes_.size(); }

  /// `source` is 0 for an instruction that has no such field.
  void vector(VexOpcode opcode, int reg, int source, Operand operand) {
    const int extensions = extensionsOf(reg, operand);
    const int tail = (~source & 15) << 3 | 4 | opcode.has66;
    if (unit.isWide()) {
      // EVEX wants W on all that takes doubles, and has a fifth bit for each vector register.
      const bool w = opcode.w || (opcode.map == 1 && opcode.has66);
      put(0x62, (~extensions & 7) << 5 | (~reg & 16) | opcode.map, w << 7 | tail,
          0x40 | (~source & 16) >> 1);
    } else if (opcode.map == 1 && !opcode.w && (extensions & 3) == 0) {
      put(0xc5, (~extensions & 4) << 5 | tail);
    } else {
      put(0xc4, (~extensions & 7) << 5 | opcode.map, opcode.w << 7 | tail);
    }
    put(opcode.byte);
    operands(reg, operand, unit.isWide() ? unit.bytes : 1);
    if (opcode.immediate >= 0) put(opcode.immediate);
  }

  void integer(IntegerOpcode opcode, Gpr reg, Operand operand) { wide(opcode, reg, operand); }

  /// Gives the position of the immediate, which `patch` can change.
  size_t immediate(ImmediateOpcode opcode, Gpr reg, int32_t value) {
    wide(0x81, opcode, inRegister(reg));
    word(value);
    return position() - sizeof value;
  }

  void patch(size_t at, int32_t value) { std::memcpy(&bytes_[at], &value, sizeof value); }

  /// To the left, or to the right if `bits` is negative.
  void shift(Gpr reg, int bits) {
    if (bits == 0) return;
    wide(0xc1, bits > 0 ? 4 : 5, inRegister(reg));
    put(bits > 0 ? bits : -bits);
  }

  /// `tzcnt`.
  void lowestBit(Gpr reg, Gpr source) {
    put(0xf3);
    wide(0xfbc, reg, inRegister(source));
  }

  void prefetchToL2(Operand memory) { wide(0xf18, 2, memory); }
  void push(Gpr reg) { put(0x40 | reg >> 3, 0x50 | (reg & 7)); }
  void pop(Gpr reg) { put(0x40 | reg >> 3, 0x58 | (reg & 7)); }

  void jumpIfUnequal(size_t target) {
    put(0x0f, 0x85);
    word(static_cast<int32_t>(target - position() - sizeof(int32_t)));
  }

  /// Where a processor checks calls through pointers, they must land on an `endbr64`.
  void enter() { put(0xf3, 0x0f, 0x1e, 0xfa); }
  /// `vzeroupper` and `ret`.
  void leave() { put(0xc5, 0xf8, 0x77, 0xc3); }

 private:
  template <class... Byte>
  void put(Byte... values) {
    (bytes_.push_back(static_cast<uint8_t>(values)), ...);
  }

  void word(int32_t value) { put(value, value >> 8, value >> 16, value >> 24); }

  /// The fourth bits of the register numbers: R, X and B. Without memory, X is B's fifth.
  static int extensionsOf(int reg, Operand operand) {
    const bool x = operand.isMemory ? operand.index >= 8 : operand.base >= 16;
    return (reg & 8) >> 1 | x << 1 | (operand.base & 8) >> 3;
  }

  void wide(uint16_t opcode, int reg, Operand operand) {
    put(0x48 | extensionsOf(reg, operand));
    if (opcode > 0xff) put(0x0f);
    put(opcode);
    operands(reg, operand);
  }

  /// The ModR/M byte and what follows it. An offset of one byte counts `stride` bytes.
  void operands(int reg, Operand operand, int stride = 1) {
    const int fields = (reg & 7) << 3;
    const int base = operand.base & 7;
    if (!operand.isMemory) return put(0xc0 | fields | base);
    const bool isNear = operand.offset == static_cast<int8_t>(operand.offset / stride) * stride;
    const int mode = isNear ? 0x40 : 0x80;
    if (operand.index == kNoGpr && base != kRsp) {
      put(mode | fields | base);
    } else {
      const int index = operand.index == kNoGpr ? kRsp : operand.index & 7;
      put(mode | fields | kRsp, operand.scale << 6 | index << 3 | base);
    }
    isNear ? put(operand.offset / stride) : word(operand.offset);
  }

  std::vector<uint8_t> bytes_;
};

}  // namespace qsim::x86
