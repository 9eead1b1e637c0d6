// The verifier accepts a normalized nest, and names the invariant that an edit of its IR violates.
#include "canonicalize/LoopNormalization.h"
#include "nest/Verifier.h"

#include <gmock/gmock.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ValueSymbolTable.h>
#include <llvm/Support/SourceMgr.h>

using namespace llvm;
using testing::HasSubstr;

namespace {

constexpr const char *source = R"(
define void @increment(ptr %a, i64 %n) {
prologue:
  br label %entry
entry:
  br label %header
header:
  %i = phi i64 [0, %entry], [%next, %body]
  %continues = icmp slt i64 %i, %n
  br i1 %continues, label %body, label %exit
body:
  %address = getelementptr inbounds i32, ptr %a, i64 %i
  %old = load i32, ptr %address
  %new = add i32 %old, 1
  store i32 %new, ptr %address
  %next = add nsw i64 %i, 1
  br label %header
exit:
  br label %epilogue
epilogue:
  ret void
})";

struct NestVerifier : testing::Test {
  template <class Type = Instruction>
  Type &getValue(StringRef name) {
    return *cast<Type>(module->getFunction("increment")->getValueSymbolTable()->lookup(name));
  }

  BasicBlock &normalizeEntry() {
    loopgrid::normalizeLoops(getValue<BasicBlock>("entry"));
    return getValue<BasicBlock>("entry");
  }

  const char *getViolation() const { return loopgrid::findViolatedInvariant(nest); }

  LLVMContext context;
  SMDiagnostic error;
  std::unique_ptr<Module> module = parseAssemblyString(source, error, context);
  loopgrid::Nest nest{normalizeEntry(), getValue<BasicBlock>("exit")};
  loopgrid::Loop &loop = nest.loops.front();
};

TEST_F(NestVerifier, AcceptsNormalizedLoop) {
  ASSERT_NE(loop.inductionVariable, nullptr);
  EXPECT_EQ(getViolation(), nullptr);
}

TEST_F(NestVerifier, RejectsStaleBlocks) {
  getValue<BasicBlock>("body").splitBasicBlock(&getValue("new"));
  EXPECT_THAT(getViolation(), HasSubstr("stale"));
}

TEST_F(NestVerifier, RejectsUseBeforeDefinition) {
  getValue("old").moveAfter(&getValue("new"));
  EXPECT_THAT(getViolation(), HasSubstr("does not dominate"));
}

TEST_F(NestVerifier, RejectsNonzeroStart) {
  loop.inductionVariable->setIncomingValueForBlock(nest.entry, loop.tripCount);
  EXPECT_THAT(getViolation(), HasSubstr("starts at 0"));
}

TEST_F(NestVerifier, RejectsVariantTripCount) {
  loop.tripCount = loop.inductionVariable;
  EXPECT_THAT(getViolation(), HasSubstr("not a loop-invariant"));
}

TEST_F(NestVerifier, RejectsOtherExitCondition) {
  cast<BranchInst>(loop.ir->getHeader()->getTerminator())
      ->setCondition(ConstantInt::getTrue(context));
  EXPECT_THAT(getViolation(), HasSubstr("does not exit"));
}

TEST_F(NestVerifier, RejectsCodeInHeader) {
  BinaryOperator::CreateNeg(loop.inductionVariable, "", loop.ir->getHeader()->getFirstNonPHIIt());
  EXPECT_THAT(getViolation(), HasSubstr("contains code"));
}

TEST_F(NestVerifier, RejectsParallelRecurrence) {
  loop.isParallel = true;
  loop.recurrences.push_back(loop.inductionVariable);
  EXPECT_THAT(getViolation(), HasSubstr("has a recurrence"));
}

TEST_F(NestVerifier, RejectsAccessInWrongLoop) {
  nest.accesses.front().loop = nullptr;
  EXPECT_THAT(getViolation(), HasSubstr("another loop"));
}

} // namespace
