#include "targets/sim/Sim.h"

#include "abi/Launch.h"
#include "abi/Simulator.h"
#include "device/Bitcode.h"
#include "targets/LineTables.h"
#include "targets/Passes.h"
#include "targets/SaveTemps.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/MemoryLocation.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace loopgrid {
namespace {

constexpr StringLiteral tableName = "loopgrid.sim.kernels";

/// Inserts a simulator check before each access, unless it is provably to an alloca or a constant.
class AccessInstrumenter {
public:
  void instrumentAccess(Instruction &access) {
    if (auto *intrinsic = dyn_cast<MemIntrinsic>(&access)) {
      emitAccessCheck(access, intrinsic->getRawDest(), intrinsic->getLength(), false);
      if (auto *copy = dyn_cast<MemTransferInst>(intrinsic))
        emitAccessCheck(access, copy->getRawSource(), copy->getLength(), true);
    } else if (isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(access)) {
      const uint64_t bytes = MemoryLocation::get(&access).Size.getValue();
      emitAccessCheck(access, access.getOperand(isa<StoreInst>(access) ? 1 : 0),
                      ConstantInt::get(Type::getInt64Ty(access.getContext()), bytes),
                      !isa<StoreInst>(access));
    }
  }

private:
  static bool isArgumentInRange(ArrayRef<const Value *> objects, unsigned first, unsigned end) {
    return any_of(objects, [&](const Value *object) {
      const auto *argument = dyn_cast<Argument>(object);
      return argument != nullptr && argument->getArgNo() >= first && argument->getArgNo() < end;
    });
  }

  /// Returns the value that a store of at most 8 bytes writes, as an `i64`; otherwise null.
  static Value *emitStoredBits(Instruction &access, IRBuilder<> &builder) {
    Value *value = isa<StoreInst>(access) ? access.getOperand(0) : nullptr;
    if (value == nullptr || value->getType()->isAggregateType() || value->getType()->isVectorTy())
      return nullptr;
    const uint64_t bits = access.getDataLayout().getTypeSizeInBits(value->getType());
    return bits > 64 ? nullptr
                     : builder.CreateZExt(builder.CreateBitOrPointerCast(
                                              builder.CreateFreeze(value), builder.getIntNTy(bits)),
                                          builder.getInt64Ty());
  }

  void emitAccessCheck(Instruction &access, Value *address, Value *bytes, bool isLoad) {
    SmallVector<const Value *> objects;
    getUnderlyingObjects(address, objects, nullptr, /*MaxLookup=*/0);
    if (all_of(objects, IsaPred<AllocaInst, GlobalVariable>))
      return;
    IRBuilder<> builder(&access);
    const std::string text = formatSourceLine(access);
    Constant *&location = locationStrings[text];
    if (location == nullptr)
      location = builder.CreateGlobalString(text, "place");
    const FunctionCallee checker = access.getModule()->getOrInsertFunction(
        "loopgrid_sim_check", builder.getVoidTy(), builder.getPtrTy(), builder.getInt64Ty(),
        builder.getPtrTy(), builder.getInt32Ty(), builder.getInt64Ty());
    Value *stored = emitStoredBits(access, builder);
    const uint32_t flags = (isLoad ? abi::Loads : 0U) |
                           (stored != nullptr ? abi::StoresValue : 0U) |
                           (access.isAtomic() || isArgumentInRange(objects, 0, abi::HeaderSlotCount)
                                ? 0U
                                : abi::MayConflict) |
                           (isArgumentInRange(objects, abi::CountersSlot, abi::CountersSlot + 1)
                                ? abi::CountsFinishedBlocks
                                : 0U) |
                           (all_of(objects, IsaPred<Argument>) ? 0U : abi::Indirect);
    builder.CreateCall(checker,
                       {address, builder.CreateZExt(bytes, builder.getInt64Ty()), location,
                        builder.getInt32(flags), stored != nullptr ? stored : builder.getInt64(0)});
  }

  StringMap<Constant *> locationStrings;
};

void numberActiveMasks(Function &kernel) {
  uint32_t site = 0;
  for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&kernel))
    for (Instruction &instruction : *block)
      if (auto *call = dyn_cast<CallInst>(&instruction);
          call != nullptr && call->getCalledOperand()->getName() == "loopgrid_sim_active_mask")
        call->setArgOperand(0, ConstantInt::get(call->getArgOperand(0)->getType(), ++site));
}

/// Creates the `abi::SimKernel` that loads the arguments, and gives `kernel` internal linkage.
Function *createEntryPoint(Function &kernel) {
  LLVMContext &context = kernel.getContext();
  auto *type = FunctionType::get(Type::getVoidTy(context), PointerType::getUnqual(context), false);
  Function *entry = Function::Create(type, GlobalValue::InternalLinkage, kernel.getName() + ".sim",
                                     kernel.getParent());
  IRBuilder<> builder(BasicBlock::Create(context, "", entry));
  SmallVector<Value *> arguments;
  for (const Argument &argument : kernel.args())
    arguments.push_back(builder.CreateLoad(
        argument.getType(),
        builder.CreateConstGEP1_64(builder.getInt64Ty(), entry->getArg(0), argument.getArgNo())));
  builder.CreateCall(&kernel, arguments);
  builder.CreateRetVoid();

  kernel.setLinkage(GlobalValue::InternalLinkage);
  // The kernel is already optimized, and the checks would block further host optimization.
  kernel.addFnAttr(Attribute::OptimizeNone);
  kernel.addFnAttr(Attribute::NoInline);
  for (Function *function : {&kernel, entry}) {
    // Host sanitizers and profilers do not support fibers.
    function->addFnAttr(Attribute::DisableSanitizerInstrumentation);
    function->addFnAttr(Attribute::NoProfile);
  }
  return entry;
}

} // namespace

GlobalVariable *compileForSimulators(const Module &portable, ArrayRef<std::string> names,
                                     Module &host, const Options &options) {
  std::unique_ptr<Module> module = CloneModule(portable);
  AccessInstrumenter instrumenter;
  for (Function &kernel : make_filter_range(*module, isKernel))
    for (Instruction &instruction : instructions(kernel))
      instrumenter.instrumentAccess(instruction);
  StripDebugInfo(*module);
  if (NamedMDNode *flags = module->getModuleFlagsMetadata())
    module->eraseNamedMetadata(flags);

  linkLibrary(*module, openBitcode(simBitcode, module->getContext()));
  inlineIntoKernels(*module);
  runPasses(*module, "globaldce,function(sroa,early-cse,simplifycfg)");
  SmallVector<Constant *> entries;
  for (const std::string &name : names) {
    Function &kernel = *module->getFunction(name);
    numberActiveMasks(kernel);
    entries.push_back(createEntryPoint(kernel));
  }
  auto *type = ArrayType::get(entries.front()->getType(), entries.size());
  auto *table = cast<GlobalVariable>(module->getOrInsertGlobal(tableName, type));
  table->setInitializer(ConstantArray::get(type, entries));
  table->setConstant(true);
  saveTempModule(*module, "sim", options);

  Linker::linkModules(host, std::move(module));
  table = host.getNamedGlobal(tableName);
  table->setLinkage(GlobalValue::PrivateLinkage);
  return table;
}

} // namespace loopgrid
