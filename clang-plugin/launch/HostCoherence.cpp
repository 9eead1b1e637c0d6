#include "launch/HostCoherence.h"

#include "lowering/StructuredIRBuilder.h"
#include "nest/PseudoOps.h"
#include "support/DeviceFunctions.h"
#include "support/PrintCalls.h"
#include "support/Synchronization.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace loopgrid {
namespace {

struct BuilderBefore : StructuredIRBuilder {
  explicit BuilderBefore(Instruction &insertBefore)
      : StructuredIRBuilder(insertBefore.getParent()) {
    SetInsertPoint(&insertBefore);
  }
  Value *getStoreSize(Type *type) {
    return getInt64(getFunction().getDataLayout().getTypeStoreSize(type));
  }
};

bool isConstantData(const Value *pointer) {
  const auto *global = dyn_cast<GlobalVariable>(getUnderlyingObject(pointer));
  return global && global->isConstant();
}

/// For an `instruction` that must access host memory: reads `source` before, writes `target` after.
void makeCoherentInPlace(Instruction &instruction, Value *construct, Value *source, Value *target,
                         Value *bytes) {
  BuilderBefore builder(instruction);
  bytes = builder.extendToI64(bytes);
  if (source && !isConstantData(source))
    builder.callRuntime("loopgrid_read", nullptr,
                        {construct, source, source, bytes, builder.getFalse()});
  if (target)
    BuilderBefore(*instruction.getNextNode())
        .callRuntime("loopgrid_write", nullptr, {construct, target, target, bytes});
}

void makePrintCoherent(CallBase &call, const PrintCall &print, Value *construct) {
  auto accesses = findPrintAccesses(print);
  erase_if(accesses, [](const PrintAccess &access) { return isConstantData(access.pointer); });
  const bool mayWrite = any_of(accesses, [](const PrintAccess &access) { return access.mayWrite; });
  BuilderBefore builder(call);
  if (accesses.empty())
    builder.callRuntime("loopgrid_await_output", nullptr, {construct});
  else
    builder.callRuntime("loopgrid_flush", nullptr, {construct, builder.getInt1(mayWrite)});
}

void makeCallCoherent(CallBase &call, Value *construct) {
  const StringRef name = call.getCalledOperand()->getName();
  const auto kind = classifyDeviceFunction(call);
  // Calls that take a stream may run the program's code or use its buffer, like any unknown call.
  if (const std::optional<PrintCall> print = matchPrintCall(call); print && !print->stream)
    return makePrintCoherent(call, *print, construct);
  const bool passesData = any_of(call.args(), [](const Value *argument) {
    return argument->getType()->isPointerTy() && !isConstantData(argument);
  });
  const bool isSelfContained =
      (kind && kind != DeviceFunction::Fail) || call.onlyAccessesInaccessibleMemOrArgMem();
  if (call.getIntrinsicID() == Intrinsic::stacksave || name.starts_with("__loopgrid") ||
      call.doesNotAccessMemory() || (isSelfContained && !passesData))
    return;
  BuilderBefore builder(call);
  builder.callRuntime("loopgrid_flush", nullptr,
                      {construct, builder.getInt1(!call.onlyReadsMemory())});
}

void makeCoherent(Instruction &instruction, Value *construct) {
  auto *load = dyn_cast<LoadInst>(&instruction);
  auto *store = dyn_cast<StoreInst>(&instruction);
  if (load && load->isSimple()) {
    if (isConstantData(load->getPointerOperand()))
      return;
    load->replaceAllUsesWith(emitCoherentLoad(*load, construct, load->getPointerOperand(),
                                              load->getType(),
                                              ConstantInt::getFalse(load->getContext())));
    load->eraseFromParent();
  } else if (store && store->isSimple()) {
    emitCoherentStore(*store, construct, store->getPointerOperand(), store->getValueOperand());
    store->eraseFromParent();
  } else if (isSynchronization(instruction)) {
    emitFlush(instruction, construct);
  } else if (load || store || isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) {
    Value *address = instruction.getOperand(store ? 1 : 0);
    Type *type =
        load || store ? getLoadStoreType(&instruction) : instruction.getOperand(1)->getType();
    makeCoherentInPlace(instruction, construct, store ? nullptr : address, load ? nullptr : address,
                        BuilderBefore(instruction).getStoreSize(type));
  } else if (auto *intrinsic = dyn_cast<MemIntrinsic>(&instruction)) {
    auto *copy = dyn_cast<MemTransferInst>(intrinsic);
    makeCoherentInPlace(*intrinsic, construct, copy ? copy->getRawSource() : nullptr,
                        intrinsic->getRawDest(), intrinsic->getLength());
  } else if (instruction.isLifetimeStartOrEnd()) {
    // A variable's device copy may be written back as late as the end of the construct.
    instruction.eraseFromParent();
  } else if (auto *call = dyn_cast<CallBase>(&instruction); call && !isMetaInstruction(*call)) {
    makeCallCoherent(*call, construct);
  }
}

} // namespace

Value *emitCoherentLoad(Instruction &insertBefore, Value *construct, Value *address, Type *type,
                        Value *isSpeculative) {
  BuilderBefore builder(insertBefore);
  Value *copy = builder.createEntryAlloca(type);
  builder.callRuntime("loopgrid_read", nullptr,
                      {construct, copy, address, builder.getStoreSize(type), isSpeculative});
  return builder.CreateLoad(type, copy);
}

void emitCoherentStore(Instruction &insertBefore, Value *construct, Value *address, Value *value) {
  BuilderBefore builder(insertBefore);
  Value *copy = builder.createEntryAlloca(value->getType());
  builder.CreateStore(value, copy);
  builder.callRuntime("loopgrid_write", nullptr,
                      {construct, address, copy, builder.getStoreSize(value->getType())});
}

void emitFlush(Instruction &insertBefore, Value *construct) {
  BuilderBefore builder(insertBefore);
  builder.callRuntime("loopgrid_flush", nullptr, {construct, builder.getTrue()});
}

void makeCoherent(ArrayRef<BasicBlock *> blocks, Value *construct) {
  for (BasicBlock *block : blocks)
    for (Instruction *instruction : to_vector(make_pointer_range(*block)))
      makeCoherent(*instruction, construct);
}

} // namespace loopgrid
