// Runs a round's ops on terms instead of numbers. Nothing branches: where a condition fails, the
// numbers that an op looks up are those of the identity.
#include "kernels/x86/tracer.hpp"

#include "kernels/cpu/lane_tests.hpp"
#include "kernels/steps.hpp"

namespace qsim::x86 {
namespace {

using Cell = Complex<Term>;

constexpr VexOpcode kAndBits{1, false, false, 0x54};
constexpr VexOpcode kXorBits{1, false, false, 0x57};

/// Two shuffles of the same two vectors, which between them keep every lane.
struct Shuffles {
  VexOpcode low, high;
};

constexpr Shuffles kHalves{{3, true, false, 0x06, 0x20}, {3, true, false, 0x06, 0x31}};
constexpr Shuffles kUnpackDoubles{{1, true, false, 0x14}, {1, true, false, 0x15}};
constexpr Shuffles kUnpackFloats{{1, false, false, 0x14}, {1, false, false, 0x15}};
constexpr Shuffles kEvenAndOddFloats{{1, false, false, 0xc6, 0x88}, {1, false, false, 0xc6, 0xdd}};
constexpr Shuffles kRepeatEvenAndOddFloats{{1, false, false, 0xc6, 0xa0},
                                           {1, false, false, 0xc6, 0xf5}};
constexpr VexOpcode kBlendOddFloats{3, true, false, 0x0c, 0xaa};
/// AVX-512's `vpternlogd`, as a choice of each bit.
constexpr VexOpcode kSelectBits{3, true, false, 0x25, 0xca};

template <class Real, int kVectorBytes>
class Tracer {
 public:
  Tracer(const TileProgram& program, const Round& round, Constants& constants)
      : program_(program),
        round_(round),
        constants_(constants),
        tests_(round, kLaneBits),
        numbers_(round.ops.size()) {}

  Graph trace(const CellPlaces& from, const CellPlaces& to) {
    if (from.isShard) present_ = laneMask(wherePresent());
    uint32_t loaded = 0;
    for (const Task& task :
         orderTasks(listTasks(from.isShard || to.isShard), kIsWide ? kCells : 6)) {
      Cell cells[4];
      int count = 0;
      for (int cell = 0; cell < kCells; cell++) {
        if (!(task.cells >> cell & 1)) continue;
        cells[count++] = loaded >> cell & 1 ? cells_[cell] : load(from, cell);
      }
      loaded |= task.cells;
      perform(task, cells);
      count = 0;
      for (int cell = 0; cell < kCells; cell++) {
        if (!(task.cells >> cell & 1)) continue;
        cells_[cell] = {cells[count].re.simplified(), cells[count].im.simplified()};
        count++;
        if (task.finished >> cell & 1) store(to, cell);
      }
    }
    return std::move(graph_);
  }

 private:
  static constexpr bool kIsDouble = sizeof(Real) == 8;
  static constexpr bool kIsWide = VectorUnit{kVectorBytes}.isWide();
  static constexpr uint32_t kLanes = kVectorBytes / sizeof(Real);
  static constexpr int kLaneBits = std::countr_zero(kLanes);
  /// A task that only takes a cell from where it is read to where it is written.
  static constexpr int kMove = INT32_MAX;

  using Pair = std::array<int, 2>;

  /// Trades come before the ops, and have negative numbers.
  std::vector<Task> listTasks(bool movesAll) const {
    std::vector<Task> tasks;
    const auto add = [&](int op, uint32_t targets, uint32_t registers) {
      for (uint32_t first = 0; first < kCells; first++) {
        if ((first & targets) || !(registers >> first & 1)) continue;
        uint32_t cells = 0;
        for (uint32_t cell = 0; cell < kCells; cell++)
          cells |= ((cell & ~targets) == first) << cell;
        tasks.push_back({op, cells});
      }
    };
    int index = -static_cast<int>(round_.trades.size());
    for (const Trade& trade : round_.trades) add(index++, 1 << trade.registerBit, ~0u);
    for (const Op& op : round_.ops) add(index++, targetsOf(op), registersOf(op));
    if (movesAll) add(kMove, 0, ~0u);
    return tasks;
  }

  static uint32_t targetsOf(const Op& op) {
    if (op.kind == OpKind::kPhase || op.kind == OpKind::kScale) return 0;
    const bool isPair = op.kind == OpKind::kPairMatrix || op.kind == OpKind::kPairSteps ||
                        op.kind == OpKind::kParitySteps;
    return 1u << op.first | isPair << op.second;
  }

  static uint32_t registersOf(const Op& op) {
    if (cpu::isConditional(op)) return op.condition.registers;
    if (op.kind != OpKind::kPhase || op.first == 0) return ~0u;
    uint32_t odd = 0;
    for (int cell = 0; cell < kCells; cell++) odd |= parity(cell & op.first) << cell;
    return odd;
  }

  void perform(const Task& task, Cell* a) {
    if (task.op == kMove) return;
    if (task.op < 0) return trade(round_.trades.end()[task.op].laneBit, a);
    const Op& op = round_.ops[task.op];
    std::vector<Term>& numbers = numbers_[task.op];
    if (numbers.empty()) numbers = numbersOf(op);
    const int partner = task.firstCell() >> op.second & 1;
    switch (op.kind) {
      case OpKind::kRotate: {
        const Cell factor = read<Cell>(numbers, 2 * partner);
        return rotate<1, 0, 0>(a, factor, factor, numbers[4]);
      }
      case OpKind::kStep:
        return applyStep(a[0], a[1], read<Step<Term>>(numbers, 3 * partner));
      case OpKind::kPhase:
      case OpKind::kScale:
        return phase<0, 0>(a, read<Cell>(numbers));
      case OpKind::kFlip:
        return numbers[0].isZero() ? std::swap(a[0], a[1]) : swapLanes(a, numbers[0].node());
      case OpKind::kMatrix:
        return multiply<2>(a, {0, 1}, read<std::array<Cell, 4>>(numbers).data(), MergeAll());
      case OpKind::kPairMatrix:
        return multiply<4>(a, {0, 1, 2, 3}, read<std::array<Cell, 16>>(numbers).data(), MergeAll());
      case OpKind::kPairSteps: {
        const auto pair = read<PairSteps<Term>>(numbers);
        return applyPairSteps<2, 0, 1>(a, pair);
      }
      case OpKind::kParitySteps: {
        const auto pair = read<ParitySteps<Term>>(numbers);
        return applyParitySteps<2, 0, 1>(a, pair);
      }
      case OpKind::kSuperoperator:
        require(false, "a pass that is not real");
    }
  }

  /// A struct of terms, from its members in order.
  template <class Terms>
  static Terms read(const std::vector<Term>& numbers, size_t start = 0) {
    static_assert(std::is_trivially_copyable_v<Terms> && sizeof(Terms) % sizeof(Term) == 0);
    Terms terms;
    std::memcpy(static_cast<void*>(&terms), &numbers[start], sizeof terms);
    return terms;
  }

  std::vector<Term> numbersOf(const Op& op) {
    switch (op.kind) {
      case OpKind::kFlip:
        return {laneMask(op.condition)};
      case OpKind::kScale:
        return matrixUnder(op, 1);
      case OpKind::kMatrix:
        return matrixUnder(op, 2);
      case OpKind::kPairMatrix:
        return matrixUnder(op, 4);
      case OpKind::kPairSteps:
        return stepsOf<PairSteps>(op);
      case OpKind::kParitySteps:
        return stepsOf<ParitySteps>(op);
      default:
        return lookUp(op);
    }
  }

  template <template <class> class Steps>
  std::vector<Term> stepsOf(const Op& op) {
    Real values[sizeof(Steps<Term>) / sizeof(Term)];
    const auto steps = roundedSteps<Steps, Real>(program_, op);
    std::memcpy(values, &steps, sizeof values);
    std::vector<Term> numbers;
    for (Real value : values) numbers.push_back(uniform(value));
    return numbers;
  }

  /// Two steps, or else the product of the lookups' two factors, and a tangent.
  std::vector<Term> lookUp(const Op& op) {
    std::vector<Term> numbers;
    for (uint32_t i = 0; i < op.lookupCount; i++) {
      const Lookup& lookup = program_.lookups[op.firstLookup + i];
      const cpu::LaneTable<Real> table(program_, op, lookup, tests_);
      const int shift = std::countr_zero<uint32_t>(kVectorBytes) - static_cast<int>(lookup.shift);
      const Pointer entry{Pointer::kEntry, table.field << lookup.shift, shift};
      for (int part = 0; part < (op.kind == OpKind::kStep ? 6 : 4); part++) {
        numbers.push_back(column(entry, table.field + 1, [&](uint32_t index, uint32_t lane) {
          return table.at(index, lane)[part];
        }));
      }
      if (i == 0) continue;
      for (int part : {0, 2}) {
        const Cell product = times(read<Cell>(numbers, part), read<Cell>(numbers, 4 + part));
        numbers[part] = product.re.simplified();
        numbers[part + 1] = product.im.simplified();
      }
      numbers.resize(4);
    }
    if (op.kind == OpKind::kRotate)
      numbers.push_back(uniform(rounded<Real>(op, program_.numbers[op.numbers])));
    return numbers;
  }

  std::vector<Term> matrixUnder(const Op& op, int size) {
    const Pointer pointer = pointerFor(op.condition);
    std::vector<Term> numbers;
    for (int part = 0; part < 2 * size * size; part++) {
      const Real value = rounded<Real>(op, program_.numbers[op.numbers + part]);
      numbers.push_back(under(op.condition, pointer, value, part % (2 * size + 2) == 0));
    }
    return numbers;
  }

  /// The threads whose amplitudes have no sleeping qubit at 1.
  Condition wherePresent() const {
    Condition condition{};
    for (int bit = 0; bit < program_.tileBits - program_.registerBits; bit++) {
      if (program_.load[bit] & program_.absent) condition.threadMask |= 1u << bit;
    }
    return condition;
  }

  /// The lanes in which a condition holds, or zero if it is always all of them.
  Term laneMask(const Condition& condition) {
    const Pointer pointer = pointerFor(condition);
    if (pointer.kind == Pointer::kConstants && (condition.threadMask & (kLanes - 1)) == 0)
      return {};
    Real allBits;
    std::memset(&allBits, 0xff, sizeof allBits);
    return {graph_, nodeOf(under(condition, pointer, allBits, 0))};
  }

  Pointer pointerFor(const Condition& condition) {
    const uint64_t mask = cpu::groupPlace(condition.outerMask, condition.threadMask, kLaneBits);
    const uint64_t value = cpu::groupPlace(condition.outerValue, condition.threadValue, kLaneBits);
    if (mask == 0) return {};
    return {Pointer::kCondition, static_cast<uint32_t>(constants_.addWords({mask, value})),
            kVectorBytes};
  }

  Term under(const Condition& condition, Pointer pointer, Real value, Real otherwise) {
    return column(
        pointer, pointer.kind == Pointer::kCondition ? 2 : 1, [&](uint32_t fails, uint32_t lane) {
          return !fails && cpu::holdsInLane(condition, lane, kLaneBits) ? value : otherwise;
        });
  }

  Term uniform(Real value) {
    return column({}, 1, [&](uint32_t, uint32_t) { return value; });
  }

  /// The vector that `pointer` chooses among `entries` of them.
  template <class ValueAt>
  Term column(Pointer pointer, uint32_t entries, ValueAt valueAt) {
    Real all[kLanes << kMaxLookupBits];
    for (uint32_t at = 0; at < entries * kLanes; at++) all[at] = valueAt(at / kLanes, at % kLanes);
    std::span<Real> values(all, entries * kLanes);
    if (std::equal(values.begin() + kLanes, values.end(), all)) {
      values = values.first(kLanes);
      pointer = {};
    }
    const auto isAll = [&](Real value) {
      return std::ranges::all_of(values, [&](Real other) { return other == value; });
    };
    if (isAll(0)) return {};
    if (!isAll(1) && !isAll(-1)) return {graph_, constant(pointer, values)};
    const bool isNegative = all[0] < 0;
    std::ranges::fill(values, 1);
    const Term one = Term::one(graph_, constant(pointer, values));
    return isNegative ? -one : one;
  }

  /// Equal constants come close together, as a step's do for either value of its partner.
  int constant(Pointer pointer, std::span<const Real> values) {
    constexpr size_t kRecent = 8;
    for (size_t at = known_.size() - std::min(known_.size(), kRecent); at < known_.size(); at++) {
      const Place& place = graph_.nodes[known_[at]].place;
      if (place.pointer == pointer && constants_.has(place.offset, values)) return known_[at];
    }
    const Place place{pointer, constants_.add(values)};
    return known_.emplace_back(graph_.add({.kind = Node::kConstant, .place = place}));
  }

  /// The node that holds a term's very bits.
  int nodeOf(const Term& term) {
    const auto filled = [&](Real value) {
      std::array<Real, kLanes> values;
      values.fill(value);
      return constant({}, values);
    };
    if (term.isZero()) return filled(0);
    return term.isNegative() ? bitwise(kXorBits, term.node(), filled(-0.0)) : term.node();
  }

  int bitwise(VexOpcode opcode, int a, int b) {
    return graph_.add({Node::kCommutative, opcode, {a, b, kNoNode}});
  }

  int shuffle(VexOpcode opcode, int a, int b) {
    return graph_.add({Node::kBinary, opcode, {a, b, kNoNode}});
  }

  Pair shuffle(const Shuffles& shuffles, Pair in) {
    return {shuffle(shuffles.low, in[0], in[1]), shuffle(shuffles.high, in[0], in[1])};
  }

  int pick(VexOpcode opcode, int a, int b, int by) {
    return graph_.add({Node::kPick, opcode, {a, b, by}});
  }

  /// AVX-512 takes each lane of two vectors from anywhere in two others, counted through both.
  template <class Source>
  Pair permute(Pair in, Source sourceOf) {
    constexpr VexOpcode kPermute{2, true, kIsDouble, 0x77};
    using Index = std::conditional_t<kIsDouble, uint64_t, uint32_t>;
    Pair out;
    for (uint32_t half : {0, 1}) {
      std::array<Real, kLanes> indices;
      for (uint32_t lane = 0; lane < kLanes; lane++)
        indices[lane] = std::bit_cast<Real>(Index{sourceOf(half, lane)});
      out[half] = pick(kPermute, in[0], in[1], constant({}, indices));
    }
    return out;
  }

  /// From amplitudes as the shard has them to real parts and imaginary parts, and back.
  Pair split(Pair in) {
    if (kIsWide) return permute(in, [](uint32_t part, uint32_t lane) { return 2 * lane + part; });
    return shuffle(kIsDouble ? kUnpackDoubles : kEvenAndOddFloats, shuffle(kHalves, in));
  }

  Pair join(Pair in) {
    if (!kIsWide) return shuffle(kHalves, shuffle(kIsDouble ? kUnpackDoubles : kUnpackFloats, in));
    return permute(in, [](uint32_t half, uint32_t lane) {
      return lane % 2 * kLanes + (half * kLanes + lane) / 2;
    });
  }

  /// Does to the real parts of two cells what it does to their imaginary parts.
  template <class Change>
  void changeBoth(Cell* a, Change change) {
    for (Term Cell::*part : {&Cell::re, &Cell::im}) {
      const Pair changed = change(Pair{nodeOf(a[0].*part), nodeOf(a[1].*part)});
      for (int at : {0, 1}) a[at].*part = {graph_, changed[at]};
    }
  }

  void swapLanes(Cell* a, int mask) {
    changeBoth(a, [&](Pair in) {
      if (kIsWide)
        return Pair{pick(kSelectBits, in[1], in[0], mask), pick(kSelectBits, in[0], in[1], mask)};
      const int difference = bitwise(kAndBits, bitwise(kXorBits, in[0], in[1]), mask);
      return Pair{bitwise(kXorBits, in[0], difference), bitwise(kXorBits, in[1], difference)};
    });
  }

  void trade(uint32_t laneBit, Cell* a) {
    changeBoth(a, [&](Pair in) {
      const size_t bytes = sizeof(Real) << laneBit;
      if (kIsWide && bytes != 8) {
        return permute(in, [&](uint32_t half, uint32_t lane) {
          return (lane >> laneBit & 1) * kLanes + ((lane & ~(1u << laneBit)) | half << laneBit);
        });
      }
      if (bytes > 4) return shuffle(bytes == 16 ? kHalves : kUnpackDoubles, in);
      const int even = shuffle(kRepeatEvenAndOddFloats.low, in[1], in[1]);
      const int low = shuffle(kBlendOddFloats, in[0], even);
      const int odd = shuffle(kRepeatEvenAndOddFloats.high, in[0], in[0]);
      return Pair{low, shuffle(kBlendOddFloats, odd, in[1])};
    });
  }

  static Place placeOf(const CellPlaces& places, int cell, int part) {
    return {places.places[cell].pointer, places.places[cell].offset + part * kVectorBytes};
  }

  Cell load(const CellPlaces& from, int cell) {
    const Address absent = from.isShard ? program_.absent : 0;
    const int threadBits = program_.tileBits - program_.registerBits;
    loads_[cell] = {kNoNode, kNoNode};
    if (combine(cell, program_.load + threadBits, program_.registerBits) & absent) return {};
    Pair parts;
    for (int part : {0, 1}) {
      parts[part] = graph_.add({.kind = Node::kLoad, .place = placeOf(from, cell, part)});
    }
    loads_[cell] = parts;
    if (from.isShard) parts = split(parts);
    if (!present_.isZero()) {
      for (int& part : parts) part = bitwise(kAndBits, part, present_.node());
    }
    return {{graph_, parts[0]}, {graph_, parts[1]}};
  }

  void store(const CellPlaces& to, int cell) {
    Pair parts{nodeOf(cells_[cell].re), nodeOf(cells_[cell].im)};
    if (to.isShard) parts = join(parts);
    for (int part : {0, 1}) {
      graph_.add({Node::kStore,
                  {},
                  {parts[part], kNoNode, kNoNode},
                  placeOf(to, cell, part),
                  loads_[cell][part]});
    }
  }

  const TileProgram& program_;
  const Round& round_;
  Constants& constants_;
  const cpu::LaneTests tests_;
  Graph graph_{kIsDouble, {}};
  Cell cells_[kCells];
  Pair loads_[kCells];
  /// The lanes to keep of what is read from the shard, or zero for all.
  Term present_;
  /// Each op's, from its first task on.
  std::vector<std::vector<Term>> numbers_;
  /// The nodes of the constants so far.
  std::vector<int> known_;
};

}  // namespace

Graph traceRound(const TileProgram& program, const Round& round, Precision precision,
                 VectorUnit unit, const CellPlaces& from, const CellPlaces& to,
                 Constants& constants) {
  const auto trace = [&]<class Real>(Real) {
    return unit.isWide() ? Tracer<Real, 64>(program, round, constants).trace(from, to)
                         : Tracer<Real, 32>(program, round, constants).trace(from, to);
  };
  return precision == Precision::kSingle ? trace(float{}) : trace(double{});
}

}  // namespace qsim::x86
