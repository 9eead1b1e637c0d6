#include "launch/Footprints.h"

#include "abi/Launch.h"
#include "analysis/dependence/Speculation.h"
#include "analysis/memory/AccessSpans.h"
#include "analysis/memory/PointsTo.h"
#include "analysis/memory/WriteBox.h"
#include "launch/Inspector.h"
#include "nest/PseudoOps.h"
#include "nest/SourceNames.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace loopgrid {
namespace {

/// The values for one `abi::Footprint`.
struct Entry {
  const Array *array; ///< null for a scalar that the host reads or writes
  AccessSpans spans;
  std::optional<WriteBox> box;
};

bool mayOverlap(const Value *a, const Value *b) {
  a = getUnderlyingObject(a);
  b = getUnderlyingObject(b);
  return a == b || !isa<GlobalVariable>(a) || !isa<GlobalVariable>(b);
}

class FootprintBuilder {
public:
  explicit FootprintBuilder(Nest &nest) : nest(nest), ranges(nest), math(ranges.math) {}

  Footprints computeFootprints(const ParallelizationResult &parallelism, bool analyzeAbnormalExits,
                               KernelArguments &arguments) {
    result.areTripCountsValid = math.getBool(true);
    for (Instruction &instruction : nest.getPrologue())
      if (getPseudoOp(&instruction) == PseudoOp::Precondition)
        result.areTripCountsValid =
            math.createAnd(result.areTripCountsValid, instruction.getOperand(0));
    Value *preconditions =
        math.createAnd(parallelism.transformPreconditions, result.areTripCountsValid);
    DenseMap<const Array *, std::vector<const Access *>> accesses;
    for (const Access &access : nest.accesses)
      accesses[access.array].push_back(&access);
    result.noWrap = math.getBool(true);
    PointeeKind pointeeKind = PointeeKind::Constants;
    for (const Array &array : nest.arrays) {
      Value *noWrap = math.createAnd(preconditions, emitNoWrapChecks(accesses[&array]));
      result.noWrap = math.createAnd(result.noWrap, noWrap);
      footprintAccesses[&array] = collectFootprintAccesses(accesses[&array], nest, ranges);
      if (array.kind == Array::Kind::Direct)
        addArray(array, noWrap,
                 math.createAnd(preconditions, emitZeroTripCheck(footprintAccesses[&array])));
      else if (array.kind == Array::Kind::Indirect || array.kind == Array::Kind::Unknown)
        if (getRootArray(array, nest).kind != Array::Kind::Direct)
          pointeeKind = std::max(pointeeKind, classifyPointees(array, nest));
    }
    if (analyzeAbnormalExits)
      result.abnormalExits = findAbnormalExits(nest, ranges);
    result.isComplete = pointeeKind != PointeeKind::Unknown;
    if (result.isComplete)
      buildInspector(parallelism.runtimeCondition, arguments);
    if (pointeeKind != PointeeKind::Constants)
      result.noWrap = math.getBool(false);
    addHostScalars();
    fillTable();
    return std::move(result);
  }

private:
  Value *emitNoWrapChecks(ArrayRef<const Access *> accesses) {
    Value *noWrap = math.getBool(true);
    for (const Access *access : accesses)
      if (access->offset)
        noWrap = math.createAnd(noWrap, ranges.emitNoWrapCheck(access->offset->conditions,
                                                               access->instruction->getParent()));
    return noWrap;
  }

  /// Returns an `i1`: whether a loop that encloses all `arrayAccesses` has a trip count of zero.
  Value *emitZeroTripCheck(ArrayRef<FootprintAccess> arrayAccesses) {
    Value *isEmpty = math.getBool(false);
    const Loop *loop = nest.root;
    auto isInBody = [&](const FootprintAccess &footprintAccess) {
      return loop->ir->contains(footprintAccess.block) &&
             footprintAccess.block != loop->ir->getHeader();
    };
    while (loop && loop->inductionVariable && nest.isInvariant(loop->tripCount) &&
           (loop == nest.root || all_of(arrayAccesses, isInBody))) {
      isEmpty = math.createOr(isEmpty, math.createEQ(loop->tripCount, math.getInt64(0)));
      loop = loop->children.empty() ? nullptr : loop->children.front();
    }
    return isEmpty;
  }

  SmallVector<const Array *> getIndirectArrays(const Array &root) const {
    SmallVector<const Array *> indirectArrays;
    for (const Array &array : nest.arrays)
      if (&array != &root && &getRootArray(array, nest) == &root)
        indirectArrays.push_back(&array);
    return indirectArrays;
  }

  void addArray(const Array &array, Value *noWrap, Value *isZeroTrip) {
    ArrayRef<FootprintAccess> arrayAccesses = footprintAccesses[&array];
    uint32_t flags = getIndirectArrays(array).empty() ? 0U : abi::HoldsPointers;
    for (const FootprintAccess &footprintAccess : arrayAccesses)
      flags |= (footprintAccess.writes ? abi::Writes : abi::Reads) |
               (isSpeculatedAccess(*footprintAccess.access) ? abi::Speculated : 0U);
    if (getVariableSize(array.base) != 0)
      flags |= abi::IsVariable;
    result.arrays.push_back({array.base, array.name, flags});

    Entry &entry = entries.emplace_back(
        Entry{&array, computeAccessSpans(array, arrayAccesses, noWrap, nest, ranges),
              computeWriteBox(arrayAccesses, nest, ranges)});
    // Any part of an array whose pointer escapes may be accessed.
    if (any_of(arrayAccesses, [](const FootprintAccess &footprintAccess) {
          return !footprintAccess.access->byteCount;
        }))
      entry.spans.isKnown = math.getBool(false);
    // With a zero trip count the formulas may rely on false assumptions, such as n > 0 in i % n.
    for (Value **flag : {&entry.spans.isKnown, &entry.spans.isBounded, &entry.spans.read.isEmpty,
                         &entry.spans.written.isEmpty})
      *flag = math.createOr(*flag, isZeroTrip);
    if (!entry.box)
      return;
    // The spans differ if a run-time check will fail, or an access exceeds a variable's bounds.
    const SymbolicRange &written = entry.spans.written;
    SymbolicRange &span = entry.box->span;
    Value *boundsMatch =
        math.createAnd(math.createEQ(span.min, written.min), math.createEQ(span.max, written.max));
    span.isValid = math.createAnd(math.createAnd(span.isValid, noWrap),
                                  math.createAnd(boundsMatch, math.createNot(span.isEmpty)));
  }

  void buildInspector(Value *conditions, KernelArguments &arguments) {
    auto holdsPointers = [&](size_t index) {
      return result.arrays[index].flags & abi::HoldsPointers;
    };
    Inspector inspector(nest);
    bool coversIndirectArrays = true;
    for (auto [index, entry] : enumerate(entries)) {
      if (entry.spans.needsInspector) {
        bool isAdded = inspector.addProbes(*entry.array, footprintAccesses[entry.array], index);
        coversIndirectArrays &= isAdded || !holdsPointers(index);
      }
      for (const Array *indirect : getIndirectArrays(*entry.array))
        coversIndirectArrays &= inspector.addProbes(*indirect, footprintAccesses[indirect], index);
    }
    result.inspectsAbnormalExits =
        coversIndirectArrays && result.abnormalExits.call && inspector.addCompletionProbe();
    Value *isValid = inspector.requiresIndependence() ? math.createAnd(result.noWrap, conditions)
                                                      : result.noWrap;
    if (coversIndirectArrays) {
      const Inspector::RoundingResult rounding = inspector.matchRounding(nest);
      for (const unsigned index : rounding.deviceDependentArrays)
        result.arrays[index].flags |= abi::DeviceDependent;
      result.enforcesHostRounding = rounding.isEnforced;
      result.inspector = inspector.buildFunction(arguments, isValid);
    }

    for (auto [index, entry] : enumerate(entries)) {
      if (result.inspector)
        result.arrays[index].flags |= inspector.getArrayFlags(*entry.array);
      // The runtime must distinguish a pointer array with no pointees from an uninspected one.
      if (holdsPointers(index))
        entry.spans.isKnown =
            math.createAnd(entry.spans.isKnown, result.inspector ? isValid : math.getBool(false));
    }
  }

  void addHostScalars() {
    struct HostScalar {
      uint64_t bytes = 0;
      bool written = false;
    };
    MapVector<Value *, HostScalar> scalars;
    for (BasicBlock *block : {&nest.getPrologue(), &nest.getEpilogue()})
      for (Instruction &call : *block) {
        std::optional<PseudoOp> pseudoOp = getPseudoOp(&call);
        if (pseudoOp != PseudoOp::Read && pseudoOp != PseudoOp::Write)
          continue;
        HostScalar &scalar = scalars[call.getOperand(0)];
        Type *type = pseudoOp == PseudoOp::Read ? call.getType() : call.getOperand(2)->getType();
        scalar.bytes =
            std::max<uint64_t>(scalar.bytes, call.getDataLayout().getTypeStoreSize(type));
        scalar.written |= pseudoOp == PseudoOp::Write;
      }

    for (const auto &[address, scalar] : scalars) {
      auto mayConflict = [&](const Value *other, bool written) {
        return (written || scalar.written) && mayOverlap(address, other);
      };
      bool hasConflict =
          any_of(nest.arrays,
                 [&](const Array &array) {
                   return array.kind != Array::Kind::Private &&
                          array.kind != Array::Kind::Constant &&
                          mayConflict(array.base, array.isWritten);
                 }) ||
          any_of(scalars, [&](const auto &other) {
            return other.first != address && mayConflict(other.first, other.second.written);
          });
      Value *trueValue = math.getBool(true);
      SymbolicRange read{math.getInt64(0), math.getInt64(scalar.bytes), math.getBool(false),
                         trueValue, true};
      SymbolicRange written = read;
      written.isEmpty = math.getBool(!scalar.written);
      const Entry entry{nullptr, {read, written, trueValue, trueValue, false}, std::nullopt};
      if (!hasConflict) {
        unaliasedScalars.emplace_back(address, entry);
        continue;
      }
      result.arrays.push_back({address, getPointeeName(address),
                               abi::ReadByHost | (scalar.written ? abi::Writes : 0U)});
      entries.push_back(entry);
    }
    result.unaliasedScalarCount = unaliasedScalars.size();
  }

  void fillTable() {
    BasicBlock &prologue = nest.getPrologue();
    IRBuilder<> builder(&prologue, prologue.begin());
    const uint64_t wordCount =
        (entries.size() + unaliasedScalars.size()) * sizeof(abi::Footprint) / sizeof(uint64_t);
    result.table = builder.CreateAlloca(ArrayType::get(builder.getInt64Ty(), wordCount), nullptr,
                                        "footprints");
    builder.SetInsertPoint(prologue.getTerminator());
    for (auto [index, entry] : enumerate(entries))
      fillEntry(builder, index, result.arrays[index].base, entry);
    for (auto [index, scalar] : enumerate(unaliasedScalars))
      fillEntry(builder, entries.size() + index, scalar.first, scalar.second);
  }

  void fillEntry(IRBuilder<> &builder, size_t index, Value *base, const Entry &entry) {
    using abi::Footprint;
    auto storeField = [&](size_t offset, Value *value) {
      if (value->getType()->isIntegerTy(1))
        value = builder.CreateZExt(value, builder.getInt64Ty());
      builder.CreateStore(value, builder.CreateConstGEP1_64(builder.getInt8Ty(), result.table,
                                                            index * sizeof(Footprint) + offset));
    };
    Value *zero = math.getInt64(0);
    auto storeSpan = [&](size_t offset, const SymbolicRange &span) {
      storeField(offset + offsetof(abi::Span, begin),
                 math.createSelect(span.isEmpty, zero, span.min));
      storeField(offset + offsetof(abi::Span, end),
                 math.createSelect(span.isEmpty, zero, span.max));
    };
    storeField(offsetof(Footprint, pointer), base);
    storeField(offsetof(Footprint, isKnown), entry.spans.isKnown);
    storeField(offsetof(Footprint, isBounded), entry.spans.isBounded);
    storeSpan(offsetof(Footprint, read), entry.spans.read);
    storeSpan(offsetof(Footprint, written), entry.spans.written);

    const std::optional<WriteBox> &box = entry.box;
    storeField(offsetof(Footprint, runBytes),
               box ? math.createSelect(box->span.isValid, box->runBytes, zero) : zero);
    for (size_t dimension = 0; dimension < std::tuple_size_v<decltype(Footprint::count)>;
         ++dimension) {
      bool used = box && dimension < box->dimensions.size();
      storeField(offsetof(Footprint, count) + dimension * sizeof(int64_t),
                 used ? box->dimensions[dimension].count : math.getInt64(1));
      storeField(offsetof(Footprint, pitch) + dimension * sizeof(int64_t),
                 used ? box->dimensions[dimension].pitch : zero);
    }
  }

  Nest &nest;
  RangeAnalysis ranges;
  CheckedArithmeticBuilder &math;
  Footprints result;
  std::vector<Entry> entries;                              ///< one for each of `result.arrays`
  std::vector<std::pair<Value *, Entry>> unaliasedScalars; ///< with their addresses
  std::map<const Array *, std::vector<FootprintAccess>> footprintAccesses;
};

} // namespace

Footprints buildFootprints(Nest &nest, const ParallelizationResult &parallelism,
                           bool analyzeAbnormalExits, KernelArguments &arguments) {
  return FootprintBuilder(nest).computeFootprints(parallelism, analyzeAbnormalExits, arguments);
}

} // namespace loopgrid
