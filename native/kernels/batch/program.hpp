// A batch program: a whole circuit, with its classical logic, its noise and its outputs, in the
// form that one core or one GPU block runs from start to result. native/batch compiles it.
//
// CX and SWAP are not in it. They only change which linear function of an address each qubit is,
// so a gate pairs the addresses x and x XOR `flips`, and the parity of x AND `signs` is its qubit.
#pragma once

#include "kernels/common.hpp"

namespace qsim::batch {

constexpr int kMaxQubits = 24;
constexpr int kMaxTargets = 8;
constexpr uint32_t kMaxPassOperations = 128;
constexpr uint32_t kMaxPassAngles = 512;
constexpr uint32_t kMaxKrausOperators = 256;
constexpr uint32_t kMaxTurns = 20'000;
constexpr uint32_t kNone = ~0u;

/// An operand names a slot of the member's own, or with this bit one of the program's numbers.
constexpr uint32_t kConstant = 1u << 31;

/// A slot whose measurement is not finished holds this, plus 256 (2 k + value) for `finals[k]`.
constexpr double kUnfinished = 0x1p60;

/// src/methods/batch/expressions.ts lists those up to `kJump` in the same order.
// clang-format off
enum class Code : uint32_t {
  kCopy, kAdd, kSubtract, kMultiply, kDivide, kRemainder, kPower, kNegate, kFloat32, kWithinTurn,
  kSin, kCos, kTan, kArcsin, kArccos, kArctan, kArctan2, kExp, kLog, kSqrt, kFloor, kCeiling,
  kNearest, kTruncate, kIntegerPower, kEqual, kUnequal, kLess, kAtMost, kGreater, kAtLeast, kNot,
  kBitAnd, kBitOr, kBitXor, kBitNot, kShiftLeft, kShiftRight, kPopcount, kRotateLeft, kUnsigned,
  kSigned, kPosition, kLowBit, kAnd, kOr, kChoose, kGather, kScatter,
  kJump, kJumpUnless, kTurn, kFail, kMisread, kChannel, kMeasure, kRun, kClifford, kEnd,
};
// clang-format on

struct Instruction {
  Code code;
  /// The slot that takes the result.
  uint32_t to;
  uint32_t a, b, c;
};

/// A Pauli string up to its sign: (P v)[x] is ±v[x XOR flips], by the parity of x AND `signs`, and
/// times -i if `flips` AND `signs` is odd.
struct Pauli {
  uint32_t flips;
  uint32_t signs;
};

/// A measurement, a reset or a channel.
struct Event {
  /// It takes the outcome, and the next slot the factor that restores the state's length.
  uint32_t slot;
  /// Of a measurement, on addresses; in a Clifford program, on qubits.
  uint32_t signs;
  uint32_t isReset;
  /// Of a channel: the chance of an outcome other than 0, or for jumps a bound on it.
  double chance;
  uint64_t outcomes;
  /// In `numbers`: the sum of the probabilities from outcome 1 up to each. None if they are equal.
  uint32_t bounds;
  /// In `numbers`: each outcome's Pauli string in base 4. None if that is the outcome itself.
  uint32_t codes;
  /// Jumps depend on the state: these `paulis` and, in `numbers`, each K†K as a weight for each.
  uint32_t firstPauli, paulis, effects;
  uint32_t segment, time;
  /// In a Clifford program: where its qubits are listed in `words`.
  uint32_t qubits;
};

/// A rotation is exp(-i angle axis / 2). `kSignedX` is a `Pauli` that is not times -i.
enum class FactorKind : uint32_t { kI, kX, kY, kZ, kSignedX, kPhase, kFixed, kChosen, kPauli };

struct Factor {
  FactorKind kind;
  /// Its place in its segment, in the order of the circuit.
  uint32_t time;
  /// A rotation's number among its pass's angles, a matrix's place in `numbers`, or which digit of
  /// a Pauli string it is.
  uint32_t source;
  /// The slot of the event that chooses it.
  uint32_t slot;
};

/// What a rotation takes the sine and cosine of.
struct Angle {
  uint32_t operand;
  double scale;
  double offset;
};

/// The parity of some bits of an amplitude's place in its tile, and of its tile's first address.
struct TileParity {
  uint32_t inner;
  uint32_t outer;
};

/// A control must have `value`. A target is flipped by `flips`.
struct Wire {
  TileParity signs;
  uint32_t flips;
  uint32_t value;
};

/// A product of 2x2 factors; one larger matrix, if it has `targets`; or a Pauli string to measure,
/// whose number is then `firstFactor`.
struct Operation {
  uint32_t flips;
  TileParity signs;
  uint32_t firstFactor, factors;
  /// In `wires`: the controls, and then the targets.
  uint32_t firstWire, controls, targets;
};

/// A map of 24 bits that is linear over GF(2), as three tables in `words`.
struct LinearMap {
  uint32_t tables[3];

  QSIM_INLINE uint32_t operator()(const uint32_t* words, uint32_t x) const {
    return words[tables[0] + (x & 255)] ^ words[tables[1] + (x >> 8 & 255)] ^
           words[tables[2] + (x >> 16)];
  }
};

struct Pass {
  uint32_t firstOperation, operations;
  uint32_t firstAngle, angles;
  /// The times of its factors lie in this range.
  uint32_t from, to;
  /// If the state is larger than a tile: the bits that number the tiles, and the rest of an
  /// address.
  uint32_t outer;
  LinearMap place;
};

/// Gates that run without a measurement or a jump in the code between them.
struct Segment {
  uint32_t firstPass, passes;
};

struct Term {
  uint32_t string;
  double weight;
};

/// A measurement whose outcome, or only its readout error, is drawn at the end of a shot.
struct Final {
  /// None if the outcome is known.
  uint32_t qubit;
  uint32_t hasReadout;
  double zeroToOne, oneToZero;
};

/// It starts a block of memory that may be moved, in which its arrays lie.
struct Program {
  template <class Item>
  struct Array {
    uint32_t offset, size;
  };

  template <class Item>
  QSIM_INLINE const Item* operator[](const Array<Item>& array) const {
    return reinterpret_cast<const Item*>(reinterpret_cast<const char*>(this) + array.offset);
  }

  uint32_t qubits;
  /// The address bits, which are more than the qubits if those do not fill a vector.
  uint32_t bits, tileBits;
  uint32_t isClifford, hasDense;
  /// The slots are the inputs, then those that start as 0, then the others.
  uint32_t inputs, cleared, slots;
  Array<Instruction> code;
  Array<double> numbers;
  Array<uint32_t> words;
  Array<Event> events;
  Array<Pauli> paulis;
  Array<Factor> factors;
  Array<Angle> angles;
  Array<Wire> wires;
  Array<Operation> operations;
  Array<Pass> passes;
  /// The last has the observables' strings.
  Array<Segment> segments;

  /// At the end: the address of each index, and the index at each address.
  LinearMap addressOf, indexAt;
  uint32_t strings;
  Array<Term> terms;
  /// Where each observable's terms end.
  Array<uint32_t> observables;
  /// The slots to differentiate by, and how often: for each observable, or once for their sum.
  Array<uint32_t> differentiated;
  uint32_t gradients, isWeighted;
  /// The number of outcomes, or 0, and the addresses in the order of their outcomes.
  uint32_t probabilities;
  LinearMap byOutcome;
  /// How many to give: those at `indices`, or if there are none, all.
  uint32_t amplitudes;
  Array<uint32_t> indices;
  /// Whether a chance of branching is a fault.
  uint32_t needsOneState;
  /// The slots of a shot's record, if it has one: `keyBits` bits, `integers`, and then reals.
  Array<uint32_t> recorded;
  uint32_t hasCounts, keyBits, integers;
  Array<Final> finals;
  /// Whether any of them has a qubit, so that the state must be sampled.
  uint32_t isSampled;

  QSIM_INLINE bool isTiled() const { return bits > tileBits; }
  QSIM_INLINE uint32_t states() const { return gradients > 0 ? 2 : 1; }
  /// The numbers that a point has only one set of.
  QSIM_INLINE uint64_t exactOutputs() const {
    return uint64_t{gradients} * differentiated.size + probabilities + 2 * amplitudes;
  }
};

}  // namespace qsim::batch
