#include "lowering/StructuredIRBuilder.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace loopgrid {
namespace {

/// Branches to a new loop header, and returns its phis, whose initial values are `starts`.
Values createLoopHeader(StructuredIRBuilder &builder, ValueList starts) {
  BasicBlock *preheader = builder.GetInsertBlock();
  builder.SetInsertPoint(builder.CreateBr(builder.createBlock())->getSuccessor(0));
  Values phis;
  for (Value *start : starts) {
    PHINode *phi = builder.CreatePHI(start->getType(), 2);
    phi->addIncoming(start, preheader);
    phis.push_back(phi);
  }
  return phis;
}

void addLatchValues(const StructuredIRBuilder &builder, ValueList phis, ValueList next) {
  for (auto [phi, value] : zip_equal(phis, next))
    cast<PHINode>(phi)->addIncoming(value, builder.GetInsertBlock());
}

} // namespace

BasicBlock *StructuredIRBuilder::createBlock() const {
  return BasicBlock::Create(getContext(), "", &getFunction());
}

AllocaInst *StructuredIRBuilder::createEntryAlloca(Type *type) const {
  BasicBlock &entry = getFunction().getEntryBlock();
  AllocaInst *variable = IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
  variable->setAlignment(std::max(variable->getAlign(), Align(8)));
  return variable;
}

Values StructuredIRBuilder::createFor(Value *begin, Value *end, Value *step, ValueList carried,
                                      function_ref<Values(Value *, ValueList)> body) {
  const Values phis =
      createLoopHeader(*this, to_vector(concat<Value *const>(ValueList(begin), carried)));
  BasicBlock *header = GetInsertBlock();
  Value *inRange = CreateICmpULT(phis.front(), end);

  BasicBlock *bodyBlock = createBlock();
  SetInsertPoint(bodyBlock);
  Values next = body(phis.front(), ValueList(phis).drop_front());
  next.insert(next.begin(), CreateNUWAdd(phis.front(), step));
  addLatchValues(*this, phis, next);
  lastBackEdge = CreateBr(header);

  BasicBlock *exitBlock = createBlock();
  BranchInst::Create(bodyBlock, exitBlock, inRange, header);
  SetInsertPoint(exitBlock);
  return Values(drop_begin(phis));
}

void StructuredIRBuilder::createFor(Value *begin, Value *end, Value *step,
                                    function_ref<void(Value *)> body) {
  createFor(begin, end, step, {}, [&](Value *index, ValueList) {
    body(index);
    return Values();
  });
}

void StructuredIRBuilder::createWhile(Value *entryCondition, ValueList carried,
                                      function_ref<std::pair<Value *, Values>(ValueList)> body) {
  createIf(entryCondition, [&] {
    const Values phis = createLoopHeader(*this, carried);
    BasicBlock *header = GetInsertBlock();
    const auto [continues, next] = body(phis);
    addLatchValues(*this, phis, next);
    BasicBlock *exitBlock = createBlock();
    lastBackEdge = CreateCondBr(continues, header, exitBlock);
    SetInsertPoint(exitBlock);
  });
}

void StructuredIRBuilder::addLoopHint(StringRef name, Metadata *argument) {
  SmallVector<Metadata *, 2> hint = {MDString::get(getContext(), name)};
  if (argument)
    hint.push_back(argument);
  SmallVector<Metadata *> hints = {nullptr, MDNode::get(getContext(), hint)};
  if (const MDNode *previousHints = lastBackEdge->getMetadata(LLVMContext::MD_loop))
    append_range(hints, drop_begin(previousHints->operands()));
  MDNode *loop = MDNode::getDistinct(getContext(), hints);
  loop->replaceOperandWith(0, loop);
  lastBackEdge->setMetadata(LLVMContext::MD_loop, loop);
}

Values StructuredIRBuilder::createIfElse(Value *condition, function_ref<Values()> emitThen,
                                         function_ref<Values()> emitElse) {
  std::array<BasicBlock *, 2> branches = {createBlock(), createBlock()};
  CreateCondBr(condition, branches[0], branches[1]);
  std::array<Values, 2> results;
  for (const size_t branch : {0, 1}) {
    SetInsertPoint(branches[branch]);
    results[branch] = branch == 0 ? emitThen() : emitElse();
    branches[branch] = GetInsertBlock();
  }
  SetInsertPoint(createBlock());
  for (BasicBlock *branch : branches)
    BranchInst::Create(GetInsertBlock(), branch);
  for (auto [index, result] : enumerate(results[0])) {
    PHINode *phi = CreatePHI(result->getType(), 2);
    phi->addIncoming(result, branches[0]);
    phi->addIncoming(index < results[1].size() ? results[1][index]
                                               : PoisonValue::get(phi->getType()),
                     branches[1]);
    result = phi;
  }
  return results[0];
}

void StructuredIRBuilder::createIf(Value *condition, function_ref<void()> emitThen,
                                   function_ref<void()> emitElse) {
  auto emitBranch = [](function_ref<void()> branch) {
    if (branch)
      branch();
    return Values();
  };
  createIfElse(
      condition, [&] { return emitBranch(emitThen); }, [&] { return emitBranch(emitElse); });
}

CallInst *StructuredIRBuilder::callRuntime(StringRef name, Type *result, ValueList arguments) {
  const auto parameters = map_to_vector(arguments, [](Value *value) { return value->getType(); });
  CallInst *call =
      CreateCall(getFunction().getParent()->getOrInsertFunction(
                     name, FunctionType::get(result ? result : getVoidTy(), parameters, false)),
                 arguments);
  call->setDoesNotThrow();
  for (auto [index, type] : enumerate(parameters))
    if (type->isIntegerTy(1))
      call->addParamAttr(index, Attribute::ZExt);
  return call;
}

Value *StructuredIRBuilder::createAddImm(Value *value, uint64_t amount) {
  return amount == 0 ? value : CreateNUWAdd(value, ConstantInt::get(value->getType(), amount));
}

Value *StructuredIRBuilder::createMulImm(Value *value, uint64_t factor) {
  return factor == 1 ? value : CreateNUWMul(value, ConstantInt::get(value->getType(), factor));
}

Value *StructuredIRBuilder::createUMin(Value *left, Value *right) {
  return CreateBinaryIntrinsic(Intrinsic::umin, left, right);
}

Value *StructuredIRBuilder::createUMax(Value *left, Value *right) {
  return CreateBinaryIntrinsic(Intrinsic::umax, left, right);
}

Value *StructuredIRBuilder::createCeilDiv(Value *dividend, Value *divisor) {
  Value *one = ConstantInt::get(divisor->getType(), 1);
  return CreateUDiv(CreateAdd(dividend, CreateSub(divisor, one)), divisor);
}

Value *StructuredIRBuilder::createAlignTo(Value *value, uint64_t multiple) {
  return createMulImm(createCeilDiv(value, ConstantInt::get(value->getType(), multiple)), multiple);
}

Function *createFunction(const Function &prototype, ArrayRef<Type *> parameters,
                         const Twine &name) {
  Function *function = Function::Create(
      FunctionType::get(Type::getVoidTy(prototype.getContext()), parameters, false),
      GlobalValue::InternalLinkage, name, const_cast<Module *>(prototype.getParent()));
  function->addFnAttrs(AttrBuilder(prototype.getContext(), prototype.getAttributes().getFnAttrs()));
  return function;
}

} // namespace loopgrid
