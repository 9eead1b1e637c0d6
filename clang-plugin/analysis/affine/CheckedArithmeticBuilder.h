// Emits overflow-checked `i64` and `i1` arithmetic at the end of a nest's prologue.
#pragma once

#include "nest/Polynomial.h"

#include <llvm/Analysis/InstSimplifyFolder.h>
#include <llvm/IR/IRBuilder.h>

#include <map>
#include <tuple>

namespace loopgrid {

/// The code runs at every launch, so constants are folded and equal expressions return the same
/// value. No emitted instruction traps or yields poison.
class CheckedArithmeticBuilder {
public:
  using Value = llvm::Value;

  explicit CheckedArithmeticBuilder(llvm::BasicBlock &prologue);

  Value *getInt64(int64_t value) { return builder.getInt64(value); }
  Value *getBool(bool value) { return builder.getInt1(value); }
  /// All variables of `polynomial` must be invariant.
  Value *emitPolynomial(const Polynomial &polynomial);
  /// Sign-extends `invariant` to `i64`.
  Value *createSExt(Value *invariant);
  /// Returns a polynomial that denotes the integer `invariant`.
  Polynomial getSymbol(Value *invariant);
  /// Replaces the large coefficients of `polynomial` by symbols. The sum or product of two results
  /// cannot wrap at compile time, where no run-time check would detect it.
  Polynomial symbolizeConstants(const Polynomial &polynomial);

  Value *createAdd(Value *a, Value *b) { return createCheckedOp(llvm::Instruction::Add, a, b); }
  Value *createSub(Value *a, Value *b) { return createCheckedOp(llvm::Instruction::Sub, a, b); }
  Value *createMul(Value *a, Value *b) { return createCheckedOp(llvm::Instruction::Mul, a, b); }
  Value *createAbs(Value *a) { return createSMax(a, createSub(getInt64(0), a)); }
  /// A `divisor` less than 1 is treated as 1.
  Value *createFloorDiv(Value *dividend, Value *divisor);
  Value *createSMin(Value *a, Value *b) { return createSelect(createSLT(b, a), b, a); }
  Value *createSMax(Value *a, Value *b) { return createSelect(createSLT(a, b), b, a); }

  Value *createSLT(Value *a, Value *b) { return createICmp(llvm::CmpInst::ICMP_SLT, a, b); }
  Value *createSLE(Value *a, Value *b) { return createNot(createSLT(b, a)); }
  Value *createEQ(Value *a, Value *b) { return createICmp(llvm::CmpInst::ICMP_EQ, a, b); }
  Value *createAnd(Value *a, Value *b) { return createBinOp(llvm::Instruction::And, a, b); }
  Value *createOr(Value *a, Value *b) { return createBinOp(llvm::Instruction::Or, a, b); }
  Value *createNot(Value *a) { return createBinOp(llvm::Instruction::Xor, a, getBool(true)); }
  Value *createSelect(Value *condition, Value *a, Value *b);

  /// An `i1`: no operation that `results` depend on overflowed. Otherwise they are undefined.
  Value *createNoOverflow(llvm::ArrayRef<Value *> results);
  /// An `i1`: `condition` is true, and computing it did not overflow.
  Value *requireNoOverflow(Value *condition) {
    return createAnd(condition, createNoOverflow(condition));
  }

  llvm::IRBuilder<llvm::InstSimplifyFolder> builder;

private:
  /// An opcode or a predicate, and the operands.
  using Key = std::tuple<unsigned, Value *, Value *, Value *>;

  Value *getOrCreateValue(const Key &key, llvm::function_ref<Value *()> createValue);
  Value *createBinOp(llvm::Instruction::BinaryOps opcode, Value *a, Value *b);
  Value *createCheckedOp(llvm::Instruction::BinaryOps opcode, Value *a, Value *b);
  Value *createICmp(llvm::CmpInst::Predicate predicate, Value *a, Value *b);

  std::map<Key, Value *> cache;
  /// Maps each emitted value to its `i1` overflow flag, or to null if it cannot overflow.
  llvm::DenseMap<Value *, Value *> overflowFlags;
  llvm::DenseMap<Value *, unsigned> symbols;
};

} // namespace loopgrid
