// Pseudo-operations: calls that carry facts through IR transforms and generate no code.
#pragma once

#include "nest/Nest.h"

namespace loopgrid {

enum class PseudoOp : uint8_t {
  /// In a loop, but in none of its children: its `Annotation`.
  Annotation,
  /// In a normalized loop's header: (inductionVariable, tripCount, distance, stride).
  TripCount,
  /// In a loop: (base) of an array in its `reduction` clause.
  ReducedArray,
  /// In the prologue: the value at (address, speculative), read before the launch.
  Read,
  /// In the epilogue: (address, condition, value) is written after the launch if `condition`.
  Write,
  /// In the prologue: (condition) must hold for the trip counts to be valid.
  Precondition,
  /// Delimit the body while LLVM passes still run on the function.
  Begin,
  End,
};

/// `resultType` is the type of a `PseudoOp::Read`, and null for the others.
llvm::CallInst *createPseudoOp(llvm::IRBuilderBase &builder, PseudoOp op,
                               llvm::ArrayRef<llvm::Value *> operands,
                               llvm::Type *resultType = nullptr);
std::optional<PseudoOp> getPseudoOp(const llvm::Value *value);
llvm::CallInst *findPseudoOp(llvm::BasicBlock &block, PseudoOp op);

void addAnnotation(llvm::IRBuilderBase &builder, const Annotation &annotation);
/// Returns the `PseudoOp::Annotation` of `loop`, not of its subloops, or null.
llvm::CallInst *findAnnotationOp(const llvm::Loop &loop, const llvm::LoopInfo &loops);
Annotation getAnnotation(const llvm::Loop &loop, const llvm::LoopInfo &loops);

/// Returns true for pseudo-ops other than `Read`, lifetime markers, assumptions and the like.
bool isMetaInstruction(const llvm::Instruction &instruction);

void erasePseudoOps(llvm::Module &module);

} // namespace loopgrid
